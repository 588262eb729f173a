#include "codestream/tiff_container.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>

#include "geo/geotiff.hpp"
#include "support/arithmetic.hpp"
#include "support/fail.hpp"
#include "support/tiff_directory.hpp"
#include "support/tiff_exif.hpp"
#include "support/tiff_tags.hpp"

namespace pelwave::detail {

namespace {

constexpr std::size_t most_pyramid_levels = 64;

Extent extent_in(const TiffDirectory& directory) {
    return {directory.number(tiff::image_width), directory.number(tiff::image_length)};
}

int planes_in(const TiffDirectory& directory) {
    if (directory.number(tiff::planar_configuration) != 2) return 1;
    return static_cast<int>(std::clamp<std::uint64_t>(directory.number(tiff::samples_per_pixel), 1, UINT16_MAX));
}

/// Whether it shows the same picture at a lower resolution, and not a label or a view of the whole glass.
bool is_reduction(const Extent& small, const Extent& large) {
    if (small.width > large.width || small.height > large.height || small == large) return false;
    const auto real = [](std::size_t side) { return static_cast<double>(side); };
    // Each side may be rounded by a pixel or two.
    return std::abs(real(small.width) * real(large.height) - real(small.height) * real(large.width)) <=
           2 * (real(large.width) + real(large.height));
}

PyramidLevel read_level(const std::shared_ptr<const Source>& source, const TiffDirectory& directory, int planes) {
    const bool has_tiles = directory.find(tiff::tile_width) != nullptr;
    const Extent extent = extent_in(directory);
    const Extent tile =
        has_tiles ? Extent{directory.number(tiff::tile_width), directory.number(tiff::tile_length)}
                  : Extent{extent.width,
                           std::min<std::size_t>(directory.number(tiff::rows_per_strip, extent.height), extent.height)};
    if (const auto [least, most] = std::minmax({extent.width, extent.height, tile.width, tile.height});
        least == 0 || most > INT32_MAX) {
        fail(ErrorKind::corrupt, "corrupt TIFF: a picture of {}x{} in tiles of {}x{}", extent.width, extent.height,
             tile.width, tile.height);
    }
    if (directory.number(tiff::image_depth, 1) != 1)
        fail(ErrorKind::unsupported, "TIFF of several slices in one page is not supported");
    const std::uint64_t tiles = divide_up(extent.width, tile.width) * divide_up(extent.height, tile.height);
    auto offsets = directory.numbers(has_tiles ? tiff::tile_offsets : tiff::strip_offsets);
    auto lengths = directory.numbers(has_tiles ? tiff::tile_byte_counts : tiff::strip_byte_counts);
    if (std::min(offsets.size(), lengths.size()) / planes < tiles || planes_in(directory) != planes) {
        fail(ErrorKind::corrupt,
             "corrupt TIFF: {}x{} takes {} tiles a plane, but the tables have {} offsets and {} sizes", extent.width,
             extent.height, tiles, offsets.size(), lengths.size());
    }
    const auto table = std::make_shared<const std::array<std::vector<std::uint64_t>, 2>>(
        std::array{std::move(offsets), std::move(lengths)});
    const auto read_tile = [source, table](std::size_t index) {
        const std::uint64_t offset = (*table)[0][index];
        const std::uint64_t length = (*table)[1][index];
        if (length == 0) return std::vector<std::uint8_t>();
        if (offset > source->size() || length > source->size() - offset) {
            fail(ErrorKind::cut_short, "cut short: its {} bytes start at byte {}, and the file has {}", length, offset,
                 source->size());
        }
        std::vector<std::uint8_t> bytes(length);
        source->read(offset, bytes);
        return bytes;
    };
    return {extent, tile, read_tile};
}

ColourSpace stated_colour_space(const TiffDirectory& directory) {
    constexpr std::uint64_t black_is_zero = 1, rgb = 2, separated = 5, ycbcr = 6;
    const std::uint64_t samples = directory.number(tiff::samples_per_pixel, 1);
    const std::uint64_t photometric = directory.number(tiff::photometric, samples < 3 ? black_is_zero : rgb);
    const std::uint64_t compression = directory.number(tiff::compression);
    if (samples >= 3 && (photometric == ycbcr || compression == tiff::aperio_ycbcr)) return ColourSpace::sycc;
    // libvips calls its Y'CbCr RGB.
    if (samples == 3 && compression == tiff::libvips_jpeg2000) return ColourSpace::sycc;
    if (photometric == rgb && samples >= 3) return ColourSpace::rgb;
    if (photometric == separated && samples >= 4) return ColourSpace::cmyk;
    if (photometric != black_is_zero) return ColourSpace::other;
    return samples <= 2 ? ColourSpace::grey : ColourSpace::unknown;
}

std::optional<Resolution> stated_resolution(const TiffDirectory& directory, const std::string& description) {
    // Aperio gives micrometres per pixel.
    constexpr std::string_view key = "|MPP = ";
    double microns = 0;
    if (const std::size_t start = description.find(key); start != description.npos)
        std::from_chars(&description[start + key.size()], description.data() + description.size(), microns);
    if (microns > 1e-6 && microns < 1e6) return Resolution{1e6 / microns, 1e6 / microns};
    constexpr std::uint64_t inch = 2, centimetre = 3;
    const std::uint64_t unit = directory.number(tiff::resolution_unit, inch);
    const auto per_metre = [&](std::uint16_t tag) {
        const std::vector<std::uint64_t> ratio = directory.numbers(tag);
        if (ratio.size() != 2 || ratio[1] == 0) return 0.0;
        return static_cast<double>(ratio[0]) / static_cast<double>(ratio[1]) / (unit == inch ? 0.0254 : 0.01);
    };
    const Resolution resolution{per_metre(tiff::x_resolution), per_metre(tiff::y_resolution)};
    const bool is_known = (unit == inch || unit == centimetre) && resolution.x > 0 && resolution.y > 0;
    return is_known ? std::optional(resolution) : std::nullopt;
}

void read_tags(const TiffDirectory& directory, TiledPicture& picture) {
    const std::string description = directory.text(tiff::image_description);
    if (!description.empty()) picture.comments = {description};
    const std::vector<std::uint8_t> xmp = directory.bytes(tiff::xmp);
    const std::optional<GeoTiff> geotiff = read_geotiff(directory);
    if (!geotiff) picture.warnings.emplace_back("the GeoTIFF tags are damaged, and are passed over");
    const auto exif = exif_of(directory);
    if (!exif) picture.warnings.emplace_back("the descriptive tags or Exif are damaged, and are passed over");
    picture.metadata = {.colour_space = stated_colour_space(directory),
                        .icc_profile = directory.bytes(tiff::icc_profile),
                        .resolution = stated_resolution(directory, description),
                        .xmp = {xmp.begin(), std::ranges::find(xmp, 0)},
                        .exif = exif.value_or(std::vector<std::uint8_t>()),
                        .geotiff = write_geotiff(geotiff.value_or(GeoTiff()))};
    if (picture.metadata.colour_space == ColourSpace::other) {
        picture.metadata.colour_space = ColourSpace::unknown;
        picture.warnings.push_back(
            fmt::format("the samples are as they are stored, without the photometric "
                        "interpretation ({}) that TIFF gives them",
                        directory.number(tiff::photometric)));
    }
    constexpr std::uint64_t associated = 1, unassociated = 2;
    const std::uint64_t extra = directory.number(tiff::extra_samples);
    picture.metadata.alpha = extra == associated     ? Alpha::premultiplied
                             : extra == unassociated ? Alpha::straight
                                                     : Alpha::none;
    if (const std::uint64_t orientation = directory.number(tiff::orientation, 1); orientation != 1) {
        picture.warnings.push_back(
            fmt::format("the orientation ({}) is not applied, so the picture shows turned or mirrored", orientation));
    }
}

}  // namespace

/// A level follows its page in the chain of directories, or hangs from it as a SubIFD.
class TiffContainer::DirectoryWalk {
public:
    explicit DirectoryWalk(TiffContainer& file) : file_(file), source_(*file.source_), bytes_left_(source_.size()) {}

    void run() {
        for (std::uint64_t offset = TiffDirectory(source_).offset(); offset != 0;) {
            const TiffDirectory directory = visit(offset);
            if (seen_.size() == 1) name_format(directory.text(tiff::image_description));
            offset = directory.next();
            if (!is_coded(directory)) continue;
            const bool is_marked = (directory.number(tiff::new_subfile_type) & tiff::reduced_resolution) != 0;
            if (!file_.pages_.empty() && (is_marked || file_.file_format_ == "SVS")) {
                add_level(directory);
                continue;
            }
            file_.pages_.push_back({directory.offset()});
            page_extent_ = extent_in(directory);
            for (const std::uint64_t level : directory.numbers(tiff::sub_ifds)) {
                if (const TiffDirectory below = visit(level); is_coded(below)) add_level(below);
            }
        }
    }

private:
    static bool is_coded(const TiffDirectory& directory) {
        return tiff::is_jpeg2000(directory.number(tiff::compression)) &&
               (directory.number(tiff::new_subfile_type) & tiff::transparency_mask) == 0;
    }

    void name_format(const std::string& description) const {
        if (description.starts_with("Aperio")) file_.file_format_ = "SVS";
        if (description.find("<OME") != description.npos) file_.file_format_ = "OME-TIFF";
    }

    TiffDirectory visit(std::uint64_t offset) {
        constexpr std::size_t least_entry_bytes = 12;
        TiffDirectory directory(source_, offset);
        if (!directory.is_whole()) {
            fail(ErrorKind::cut_short, "cut short: the TIFF directory at byte {} reaches past the file's {} bytes",
                 offset, source_.size());
        }
        const std::uint64_t bytes = (directory.entries().size() + 1) * least_entry_bytes / 2;
        if (!seen_.insert(directory.offset()).second || bytes > bytes_left_)
            fail(ErrorKind::corrupt, "corrupt TIFF: the directory at byte {} comes twice, or lies in another", offset);
        bytes_left_ -= bytes;
        return directory;
    }

    void add_level(const TiffDirectory& directory) const {
        std::vector<std::uint64_t>& levels = file_.pages_.back();
        if (levels.size() < most_pyramid_levels && is_reduction(extent_in(directory), page_extent_))
            levels.push_back(directory.offset());
    }

    TiffContainer& file_;
    const Source& source_;
    /// Directories that overlap would take far longer to read than the file.
    std::uint64_t bytes_left_;
    std::set<std::uint64_t> seen_;
    Extent page_extent_;
};

TiffContainer::TiffContainer(std::shared_ptr<const Source> source, bool partial) : source_(std::move(source)) {
    try {
        DirectoryWalk(*this).run();
    } catch (const Error& error) {
        if (pages_.empty() || error.kind() == ErrorKind::file) throw;
        if (!partial) fail(error.kind(), "{}; the option partial decodes what there is", error.what());
        warnings_.push_back(fmt::format("{}, so later pages and levels are lost", error.what()));
    }
    if (!pages_.empty()) return;
    fail(ErrorKind::unsupported, "not JPEG 2000: it is a TIFF with compression {}",
         TiffDirectory(*source_).number(tiff::compression, 1));
}

TiledPicture TiffContainer::page(std::size_t index) const {
    const TiffDirectory first(*source_, pages_[index][0]);
    TiledPicture picture{.levels = {},
                         .planes = planes_in(first),
                         .file_format = file_format_,
                         .bytes = source_->size(),
                         .warnings = warnings_};
    for (const std::uint64_t offset : pages_[index])
        picture.levels.push_back(read_level(source_, TiffDirectory(*source_, offset), picture.planes));
    std::ranges::stable_sort(picture.levels, std::greater(),
                             [](const PyramidLevel& level) { return level.extent.pixels(); });
    read_tags(first, picture);
    return picture;
}

}  // namespace pelwave::detail

bool pelwave::is_jpeg2000_tiff(const Source& source) {
    using namespace detail;
    return is_tiff(source) && tiff::is_jpeg2000(TiffDirectory(source).short_value(tiff::compression).value_or(0));
}
