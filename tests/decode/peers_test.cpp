#include "decoding.hpp"

namespace pelwave::test {
namespace {

class PeersOfTheDecoder : public InFolder {
protected:
    /// Lets a peer encode a drawn picture with drawn options, and compares the decodes. Returns whether they agree.
    bool sweep_once(const std::string& peer, Random& random) const {
        const bool is_grok = peer == "grk";
        const int components = std::array{1, 3, 3, 2, 4}[random.size(0, 4)];
        const Format format = Format::integer(std::array{8, 8, 12, 16, 5, 1}[random.size(0, 5)], random.one_in(5));
        const bool subsampled = components == 2 && !is_grok;
        const Extent extent{random.size(10, 75) * 2, random.size(10, 45) * 2};
        const HostImage picture =
            make_picture({extent, format, components}, static_cast<Content>(random.small(0, 2)), random);
        write_file(folder_ / "in.rawl",
                   {reinterpret_cast<const std::uint8_t*>(picture.bytes().data()), picture.bytes().size()});

        const int levels = random.small(0, 3);
        const bool is_lossy = random.one_in(3);
        std::string flags = fmt::format("-F {},{},{},{},{}{} -n {} -p {}", extent.width, extent.height, components,
                                        format.bits(), format.is_signed() ? 's' : 'u', subsampled ? "@1x1:2x2" : "",
                                        levels + 1, to_string(static_cast<Progression>(random.small(0, 4))));
        const auto maybe = [&](int one_in, const std::string& flag) {
            flags += random.one_in(one_in) ? " " + flag : "";
        };
        if (is_lossy) flags += " -I";
        const int across = random.small(2, 8);
        maybe(2, fmt::format("-b {},{}", 1 << across, 1 << random.small(2, std::min(12 - across, 8))));
        const int style = random.one_in(2) ? random.small(0, 63) : 0;
        flags += fmt::format(" -M {}", style);
        maybe(3, fmt::format("-c [{},{}]", 16 << random.small(0, 2), 16 << random.small(0, 2)));
        const int x = subsampled ? 0 : random.small(0, 9);
        const int y = subsampled ? 0 : random.small(0, 9);
        const bool is_tiled = random.one_in(2);
        if (is_tiled) flags += fmt::format(" -t {},{}", random.small(20, 70), random.small(20, 70));
        maybe(3, fmt::format("-d {},{}", x, y) + (is_tiled ? fmt::format(" -T {},{}", x / 2, y / 3) : ""));
        const int layers = random.small(1, 3);
        if (layers > 1) flags += fmt::format(" -r {}{}", layers == 3 ? "20,8," : "12,", random.one_in(2) ? 1 : 3);
        maybe(3, is_grok ? "-S" : "-SOP");
        maybe(3, is_grok ? "-E" : "-EPH");
        maybe(3, fmt::format("{} {}", is_grok ? "-u" : "-TP", "RLC"[random.size(0, 2)]));
        const bool is_plain = random.one_in(4);
        if (is_plain) flags += is_grok ? " -Y 0" : " -mct 0";
        if (!is_grok || layers == 1) maybe(3, is_grok ? "-L" : "-PLT");
        maybe(3, is_grok ? "-X" : "-TLM");
        // Under an ROI shift, OpenJPEG's decoder starts the raw passes in the wrong plane.
        if (!is_grok && !is_lossy && style % 2 == 0) maybe(6, fmt::format("-ROI c=0,U={}", random.small(1, 8)));
        if (!is_grok && !is_tiled && levels > 0) {
            maybe(4, fmt::format("-POC T1=0,0,{0},1,{1},CPRL/T1=1,0,{0},{2},{1},RLCP", layers, components, levels + 1));
        }
        SCOPED_TRACE(peer + "_compress " + flags);
        // In boxes they would call such raw samples sYCC, and their decoders would convert them.
        const std::string name = random.one_in(2) || is_plain ? "a.j2k" : "a.jp2";
        if (type(fmt::format("set -f; {}_compress -i in.rawl -o {} {}", peer, name, flags)).status != 0) return false;

        const DecodeOptions options{.reduce = random.one_in(3) ? random.small(0, levels) : 0,
                                    .layers = random.one_in(3) ? random.small(1, layers) : layers};
        const std::string wanted = fmt::format("-r {} -l {}", options.reduce, options.layers.value_or(0));
        SCOPED_TRACE(wanted);
        const Planes theirs = peer_planes(peer + "_decompress", folder_ / name, wanted);
        if (theirs.empty()) return false;
        Planes ours;
        EXPECT_NO_THROW(ours = decode_planes(FileSource(folder_ / name), options));
        const testing::AssertionResult agrees = all_agree(theirs, ours, is_lossy ? 1 : 0);
        // Grok's decoder gets some of its own files wrong, and then OpenJPEG decides.
        EXPECT_TRUE(agrees || !is_grok
                        ? agrees
                        : all_agree(peer_planes("opj_decompress", folder_ / name, wanted), ours, is_lossy ? 1 : 0));
        return agrees;
    }

    [[nodiscard]] testing::AssertionResult conforms(const std::string& kind, int cases,
                                                    const std::string& flags) const {
        return ends(
            0, fmt::format("cases {0}/{0}", cases),
            fmt::format("python3 {} -v --kind {} --cmd 'pelwave decode {{in}} {{out}}.pgx --reduce {{reduce}} {}'",
                        shared("bench/conformance.py").string(), kind, flags));
    }
};

TEST_F(PeersOfTheDecoder, EveryConformanceCodestreamIsWithinItsLimits) {
    NEEDS_SHARED();
    EXPECT_TRUE(conforms("part1", 19, ""));
    EXPECT_TRUE(conforms("ht", 23, ""));
}

TEST_F(PeersOfTheDecoder, EveryConformanceFileIsFinishedWithinItsLimits) {
    NEEDS_SHARED();
    NEEDS_LITTLE_CMS();
    EXPECT_TRUE(conforms("jp2", 6, "--srgb"));
}

TEST_F(PeersOfTheDecoder, ASweepOfOpenJpegsOptionsDecodesAsThere) {
    NEEDS_PROGRAM("opj_compress");
    Random random(31);
    int compared = 0;
    for (int round = 0; round < 150; ++round) compared += sweep_once("opj", random) ? 1 : 0;
    EXPECT_GE(compared, 120);
}

TEST_F(PeersOfTheDecoder, ASweepOfGroksOptionsDecodesAsThere) {
    NEEDS_PROGRAM("grk_compress");
    Random random(32);
    int compared = 0;
    for (int round = 0; round < 100; ++round) compared += sweep_once("grk", random) ? 1 : 0;
    EXPECT_GE(compared, 60);
}

TEST_F(PeersOfTheDecoder, LinesOfOneSampleInCutBlocksAreRoundedAsInOpenJpeg) {
    NEEDS_PROGRAM("opj_compress");
    // The last tiles are one column or row at an odd place.
    write_file(folder_ / "a.j2k", openjpeg_stream(drawn({64, 64}, 1, Content::noise).view(), "-n 2 -t 63,63 -q 42"));
    const Planes theirs = peer_planes("opj_decompress", folder_ / "a.j2k");
    for (const Device& on : every_teamwork())
        EXPECT_TRUE(all_agree(theirs, decode_planes(FileSource(folder_ / "a.j2k"), {}, on)));
}

TEST_F(PeersOfTheDecoder, OtherMakersFilesDecodeAsInOpenJpeg) {
    NEEDS_SHARED();
    NEEDS_PROGRAM("opj_decompress");
    const auto paths = files_in(shared("data/formats/jpeg2000"), {".j2c", ".jp2"});
    ASSERT_GE(paths.size(), 16U);
    for (const fs::path& path : paths) {
        SCOPED_TRACE(path);
        const FileSource source(path);
        const FileInfo file = inspect(source);
        // The largest would take most of the time.
        const int reduce = file.extent.pixels() > 2'000'000 ? 1 : 0;
        const Planes theirs = peer_planes("opj_decompress", path, fmt::format("-r {}", reduce));
        const Planes ours = decode_planes(source, {.reduce = reduce});
        if (file.reversible || file.palette_entries == 0) {
            EXPECT_TRUE(all_agree(theirs, ours, file.reversible ? 0 : 1));
            continue;
        }
        // A lossy index that rounds the other way is another colour.
        for (std::size_t c = 0; c < ours.size(); ++c) EXPECT_GT(psnr(theirs.at(c).view(), ours[c].view()), 55);
    }
}

TEST_F(PeersOfTheDecoder, FloatsAndDeepSamplesFromOpenJphAreExact) {
    NEEDS_PROGRAM("ojph_compress");
    Random random(33);
    std::vector<float> floats(3 * 37 * 21);
    for (float& value : floats)
        value = std::ldexp(static_cast<float>(random.between(-999'999, 999'999)), random.small(-40, 40));
    save(view(floats, {37, 21}, 3), folder_ / "in.pfm");
    ASSERT_TRUE(works("ojph_compress -i in.pfm -o f.j2c -reversible true -num_decomps 2 -bit_depth 32"));
    const HostImage result = download(Decoder(device()).decode(FileSource(folder_ / "f.j2c")));
    EXPECT_EQ(result.shape().format, rgb32f);
    EXPECT_TRUE(agree(view(floats, {37, 21}, 3), result.view()));

    for (const int bits : {27, 31}) {
        const HostImage deep = make_picture({{37, 21}, Format::integer(bits)}, Content::noise, random);
        write_file(folder_ / "in.raw",
                   {reinterpret_cast<const std::uint8_t*>(deep.bytes().data()), deep.bytes().size()});
        ASSERT_TRUE(
            works(fmt::format("ojph_compress -i in.raw -o d.j2c -reversible true -num_decomps 2 -dims '{{37,21}}' "
                              "-num_comps 1 -signed false -bit_depth {} -downsamp '{{1,1}}'",
                              bits)));
        EXPECT_TRUE(all_agree({deep}, decode_planes(FileSource(folder_ / "d.j2c"))));
    }
}

}  // namespace
}  // namespace pelwave::test
