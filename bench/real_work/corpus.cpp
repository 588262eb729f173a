#include "corpus.hpp"

#include <algorithm>

#include "disk.hpp"
#include "report.hpp"

namespace real_work {

using namespace pelwave;

namespace {

constexpr std::size_t variant_count = 3;
/// Far below any of these encodings, and far above another picture.
constexpr double least_lossy_psnr = 20;

/// What OpenJPEG makes of one precinct size: it halves for each lower resolution.
std::vector<Extent> halving_precincts(std::size_t top, int levels) {
    std::vector<Extent> precincts;
    for (int level = levels; level >= 0; --level) precincts.push_back({top >> level, top >> level});
    return precincts;
}

/// Part 1 is laid out as OpenJPEG writes it, and HTJ2K as OpenJPH does.
std::vector<FileKind> file_kinds() {
    const MosaicSpec tile{.extent = {256, 256}};
    // An MR slice takes little of its range, and has about 200 KB without loss.
    const MosaicSpec slice{.extent = {512, 512}, .channels = 1, .bits = 12, .grain = 4, .exposure = 0.14F};
    const MosaicSpec uhd{.extent = {3840, 2160}};
    const EncodeOptions part1{.coder = BlockCoder::mq, .order = Progression::lrcp};
    const EncodeOptions tile_coding{.coder = BlockCoder::mq, .bpp = {2}, .order = Progression::lrcp};
    const EncodeOptions band_coding{.coder = BlockCoder::mq,
                                    .levels = 4,
                                    .tile = Extent{1024, 1024},
                                    .precincts = halving_precincts(256, 4),
                                    .order = Progression::lrcp,
                                    .container = Container::jp2,
                                    .plt = true};
    const EncodeOptions page_coding{.coder = BlockCoder::mq,
                                    .bpp = {0.15, 0.3, 0.6, 1.2, 2.4, lossless_bpp},
                                    .levels = 6,
                                    .tile = Extent{1024, 1024},
                                    .precincts = halving_precincts(256, 6),
                                    .container = Container::jp2,
                                    .sop = true,
                                    .eph = true};
    return {{"slide-tile.j2k", tile, tile_coding, true},
            {"mr-slice.j2k", slice, part1, true},
            {"mammogram.j2k", {.extent = {3328, 4096}, .channels = 1, .bits = 12, .grain = 4}, part1},
            {"satellite-band.jp2", {.extent = {5490, 5490}, .channels = 1, .bits = 12, .grain = 4}, band_coding},
            {"dci-2k.j2c", {.extent = {2048, 1080}, .bits = 12, .grain = 16}, profile_options("dci-2k")},
            {"dci-4k.j2c", {.extent = {4096, 2160}, .bits = 12, .grain = 16}, profile_options("dci-4k")},
            {"library-page.jp2", {.extent = {4000, 6000}}, page_coding},
            {"ht-slide-tile.j2c", tile, {.step = 0.02}, true},
            {"ht-mr-slice.j2c", slice, {}, true},
            {"ht-hd.j2c", {.extent = {1920, 1080}}, {.step = 0.0195}},
            {"ht-uhd.j2c", uhd, {.step = 0.0195}},
            {"ht-uhd-lossless.j2c", uhd, {}}};
}

Extent shrunk(Extent extent) {
    return {std::max<std::size_t>(extent.width / 16, 64), std::max<std::size_t>(extent.height / 16, 64)};
}

}  // namespace

bool has_rate_control(const EncodeOptions& encoding) {
    return !encoding.bpp.empty() || !encoding.profile.empty();
}

Corpus::Corpus(Device device, const Options& options)
    : device_(std::move(device)), given_files_(options.files), photographs_(options.photographs), kinds_(file_kinds()) {
    if (!options.small) return;
    for (FileKind& kind : kinds_) {
        kind.picture.extent = shrunk(kind.picture.extent);
        if (kind.encoding.tile) kind.encoding.tile = Extent{128, 128};
    }
}

const FileKind& Corpus::kind(const std::string& name) const {
    const auto found = std::ranges::find(kinds_, name, &FileKind::name);
    require(found != kinds_.end(), "there is no kind of file named " + name);
    return *found;
}

const Variants& Corpus::variants(const FileKind& kind) {
    if (made_.contains(kind.name)) return made_.at(kind.name);
    Variants made;
    Decoder decoder(device_);
    if (!given_files_.empty() && fs::exists(given_files_ / kind.name)) {
        read_file(given_files_ / kind.name, made.files.emplace_back());
        made.decoded.push_back(download(decoder.decode(ByteSpan(made.files[0]))));
        made.sources = made.decoded;
        return made_[kind.name] = std::move(made);
    }
    Encoder encoder(device_, kind.encoding);
    for (std::size_t variant = 0; variant < variant_count; ++variant) {
        const HostImage source = made.sources.emplace_back(photographs_.mosaic(kind.picture, variant));
        const Codestream file = encoder.encode(source.view());
        made.files.emplace_back(file.data(), file.data() + file.size());
        const HostImage decoded = download(decoder.decode(file.bytes()));
        const bool is_lossless = inspect(MemorySource(file.bytes())).reversible;
        require(is_lossless ? same_samples(source.view(), decoded.view())
                            : psnr(source.view(), decoded.view()) >= least_lossy_psnr,
                "the file does not decode to the picture that it was made from");
        made.decoded.push_back(is_lossless ? source : decoded);
    }
    return made_[kind.name] = std::move(made);
}

}  // namespace real_work
