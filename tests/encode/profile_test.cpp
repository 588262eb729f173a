#include "encoding.hpp"

namespace pelwave::test {
namespace {

const Format cinema_samples = Format::integer(12, false, 3);

FileInfo described(const ByteString& bytes) {
    return inspect(MemorySource(bytes));
}

/// The lengths that the SOT segments give.
std::vector<std::size_t> tile_part_lengths(const ByteString& bytes) {
    const auto number = [&](std::size_t place) { return std::size_t{bytes.at(place)} << 8 | bytes.at(place + 1); };
    std::size_t place = 2;
    while (number(place) != 0xFF90) place += 2 + number(place + 2);
    std::vector<std::size_t> lengths;
    for (; number(place) == 0xFF90; place += lengths.back())
        lengths.push_back(number(place + 6) << 16 | number(place + 8));
    return lengths;
}

bool has_bytes(const ByteString& bytes, const std::string& hex) {
    return !std::ranges::search(bytes, from_hex(hex)).empty();
}

class Profiles : public InFolder {};

TEST_F(Profiles, AGrainyCinemaFrameStaysWithinItsCapWithNoWarning) {
    NEEDS_PROGRAM("opj_decompress");
    const HostImage frame = grainy_picture({{2048, 1080}, cinema_samples}, 1, 0.02);
    save(frame.view(), folder_ / "in.ppm");
    const Outcome outcome =
        type("pelwave encode in.ppm a.j2c --profile dci-2k --verify && opj_decompress -i a.j2c -o a.ppm");
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(outcome.err.find("warning"), std::string::npos) << outcome.err;
    EXPECT_NE(outcome.out.find("verified: PSNR 42."), std::string::npos) << outcome.out;
    const ByteString bytes = read_file(folder_ / "a.j2c");
    EXPECT_TRUE(fills(1'197'916, bytes.size()));
    EXPECT_EQ(tile_part_lengths(bytes).size(), 3U);
    EXPECT_EQ(described(bytes).capabilities, 3);
    // COD, the start of QCD with one guard bit, and of TLM.
    EXPECT_TRUE(has_bytes(bytes,
                          "ff520012010400010105030300007788888888"
                          "88ff5c002322"));
    EXPECT_TRUE(has_bytes(bytes, "ff5500130050"));
}

TEST_F(Profiles, TheFrameRateAndBytesLowerTheCapsOfFrameAndComponent) {
    // Grey noise is all luma, so the component's cap is met first.
    Random random(1);
    double grey = 0;
    const HostImage frame = make_picture(
        {{720, 540}, cinema_samples}, [&](auto, auto, int c) { return c == 0 ? grey = random.small(0, 4095) : grey; });
    EncodeOptions options = profile_options("dci-2k");
    options.fps = 48;
    EXPECT_TRUE(fills(520'833, tile_part_lengths(encoded(frame.view(), options)).at(0)));
    options.bytes = 100'000;
    EXPECT_TRUE(fills(100'000, encoded(frame.view(), options).size()));
    options.bytes = std::nullopt;
    options.psnr = 90;
    const Codestream capped = Encoder(device(), options).encode(frame.view());
    EXPECT_LT(capped.size(), 522'000U);
    EXPECT_TRUE(mention(capped.report.warnings, "the PSNR reaches only"));
}

TEST_F(Profiles, Cinema4kPutsTheTopResolutionLast) {
    NEEDS_PROGRAM("opj_decompress");
    const HostImage frame = grainy_picture({{300, 160}, cinema_samples});
    const ByteString bytes = encoded(frame.view(), profile_options("dci-4k"));
    EXPECT_EQ(tile_part_lengths(bytes).size(), 6U);
    EXPECT_TRUE(has_bytes(bytes,
                          "ff5f0010"
                          "00000001060304"
                          "06000001070304"));
    EXPECT_TRUE(has_bytes(bytes, "ff5c002942"));
    write_file(folder_ / "a.j2c", bytes);
    ASSERT_TRUE(works("opj_decompress -i a.j2c -o a.ppm"));
    EXPECT_TRUE(agree(frame.view(), load(folder_ / "a.ppm").view(), 4));
}

TEST_F(Profiles, ImfLevelsFollowTheRatesOfSamplesAndBits) {
    const HostImage frame = grainy_picture({{1100, 40}, rgb_bytes});
    const auto info = [&](const char* name, std::optional<double> fps, std::optional<std::uint64_t> bytes = {}) {
        EncodeOptions options = profile_options(name);
        options.fps = fps;
        options.bytes = bytes;
        return described(encoded(frame.view(), options));
    };
    // Without a rate, 24 frames a second are assumed: IMF's checkers refuse an unspecified level.
    EXPECT_EQ(info("imf-4k", {}).capabilities, 0x511);
    // 132 million samples a second, with at most 200 Mbit/s; or twice that, which needs main level 4.
    const FileInfo capped = info("imf-2k", 1000);
    EXPECT_EQ(capped.capabilities, 0x413);
    EXPECT_TRUE(fills(25'000, capped.bytes));
    EXPECT_EQ(info("imf-2k", 1000, 25'001).capabilities, 0x424);
    const FileInfo lossless = info("imf-8k-lossless", 24);
    EXPECT_EQ(lossless.capabilities, 0x901);
    EXPECT_TRUE(lossless.reversible);
    EXPECT_EQ(lossless.levels, 4);
}

TEST_F(Profiles, OfHospitalsArchivesAndViewersSetWhatTheyPromise) {
    save(grainy_picture({{1100, 130}, rgb_bytes}).view(), folder_ / "in.ppm");
    const auto info = [&](const std::string& output, const std::string& rest) {
        EXPECT_TRUE(ends(0, "exact", fmt::format("pelwave encode in.ppm {} --verify --profile {}", output, rest)));
        return inspect(FileSource(folder_ / (output.ends_with('/') ? output + "in.jhc" : output)));
    };
    const FileInfo dicom = info("folder/", "dicom-rpcl");
    EXPECT_TRUE(dicom.container == Container::bare && dicom.order == Progression::rpcl && dicom.tlm);
    EXPECT_EQ(dicom.levels, 5);
    EXPECT_EQ(dicom.tile_parts, 6U);
    const ByteString small = encoded(grainy_picture({{64, 64}, rgb_bytes}).view(), profile_options("dicom-rpcl"));
    EXPECT_EQ(inspect(MemorySource(small)).levels, 5);
    EXPECT_EQ(info("a.j2k", "dicom-lossless").coder, BlockCoder::mq);

    const FileInfo archive = info("a.jp2", "archive");
    EXPECT_TRUE(archive.order == Progression::rpcl && archive.sop && archive.eph && archive.plt);
    EXPECT_EQ(archive.layers, 6);
    EXPECT_EQ(archive.block_style, 0x20);
    EXPECT_EQ(info("a.jp2", "archive --layers 3 --precincts 128x128").precincts.at(5), (Extent{128, 128}));

    const FileInfo iiif = info("a.jph", "iiif");
    EXPECT_TRUE(iiif.order == Progression::rpcl && iiif.tlm && iiif.plt);
    EXPECT_EQ(iiif.tile, (Extent{1024, 1024}));
    EXPECT_EQ(iiif.precincts.at(0), (Extent{256, 256}));
    EXPECT_EQ(iiif.levels, 4);
}

TEST_F(Profiles, NameWhatIsOff) {
    save(grainy_picture({{2148, 2}, cinema_samples}).view(), folder_ / "wide.ppm");
    save(grainy_picture({{200, 2}, rgb_bytes}).view(), folder_ / "8.ppm");
    for (const auto& [status, words, rest] : std::vector<std::tuple<int, const char*, const char*>>{
             {1, "dci-2k needs a picture of at most 2048x1080, not 2148x2", "wide.ppm a.j2c --profile dci-2k"},
             {1, "needs X'Y'Z' of 12 bits", "8.ppm a.j2c --profile dci-4k"},
             {1, "2 levels or more", "8.ppm a.jhc --profile dicom-rpcl --levels 1"},
             {2, "needs Part 1", "8.ppm a.jph --profile dci-2k"},
             {2, "blocks of 32x32, not 64x64", "8.ppm a.j2c --block 64x64 --profile dci-2k"},
             {2, "at most 30 frames a second", "8.ppm a.j2c --profile dci-4k --fps 48"},
             {2, "1 to 5 levels, not 6", "8.ppm a.j2c --profile imf-2k --levels 6"},
             {2, "a single tile", "8.ppm a.j2c --profile imf-2k --tile 1024x1024"},
             {2, "from 1024 to 2048", "8.ppm a.j2c --profile imf-4k-lossless --tile 4096x4096"},
             {2, "a bare codestream", "8.ppm a.jph --profile dicom-lossless"},
             {2, "lossless coding", "8.ppm a.jp2 --profile archive --quality 90"},
             {2, "the order RPCL, not LRCP", "8.ppm a.jp2 --profile iiif --order LRCP"},
             {2, "dci-2k", "8.ppm a.jp2 --profile cinema"}}) {
        EXPECT_TRUE(ends(status, words, std::string("pelwave encode ") + rest));
    }
    EXPECT_EQ(listing("."), "8.ppm wide.ppm");
}

}  // namespace
}  // namespace pelwave::test
