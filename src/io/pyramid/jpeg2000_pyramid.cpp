#include <pelwave/filter.hpp>
#include <pelwave/pyramid.hpp>

#include "image/shape.hpp"
#include "io/pyramid/pyramid_bands.hpp"
#include "support/arithmetic.hpp"
#include "support/fail.hpp"
#include "support/tiff_tags.hpp"

namespace pelwave {

using namespace detail;

namespace {

bool suits_svs(const Shape& shape) {
    return shape.components() == 3 && shape.format.bits() == 8 && !shape.format.is_signed();
}

void check_picture(const Shape& shape, const Metadata& metadata, bool as_svs) {
    if (shape.format.is_float() || metadata.colour_space == ColourSpace::sycc) {
        fail(ErrorKind::unsupported, "JPEG 2000 in TIFF holds no floats or YCbCr for other programs (.jph does)");
    }
    if (as_svs && !suits_svs(shape))
        fail(ErrorKind::unsupported, "SVS holds 8-bit RGB (.tif holds more), and the picture is {}", to_string(shape));
}

std::string svs_description(const Shape& shape, const Metadata& metadata, Extent tile) {
    std::string text = fmt::format("Aperio format, written by pelwave\n{}x{} ({}x{}) J2K", shape.extent.width,
                                   shape.extent.height, tile.width, tile.height);
    if (metadata.resolution) text += fmt::format("|MPP = {:.6g}", 1e6 / metadata.resolution->x);
    return text;
}

HostImage thumbnail_of(const Device& device, const HostView& picture) {
    constexpr std::size_t longest_side = 256;
    const Extent& extent = picture.shape().extent;
    const std::size_t factor = divide_up(std::max(extent.width, extent.height), longest_side);
    const Extent small{divide_up(extent.width, factor), divide_up(extent.height, factor)};
    HostImage reduced(resized(picture.shape(), small));
    resample(device, picture, reduced.view(), Filter::area);
    HostImage interleaved({small, Format(SampleType::u8, 3)});
    copy(device, reduced.view(), interleaved.view());
    return interleaved;
}

}  // namespace

void validate(const PyramidOptions& pyramid, const EncodeOptions& encoding) {
    constexpr std::size_t step = 16, largest = 8192;
    const Extent& tile = pyramid.tile;
    if (tile.pixels() == 0 || tile.width % step != 0 || tile.height % step != 0 ||
        std::max(tile.width, tile.height) > largest) {
        fail(ErrorKind::argument, "the sides of a TIFF's tiles are multiples of {} up to {}, not {}x{}", step, largest,
             tile.width, tile.height);
    }
    if (encoding.container != Container::bare || encoding.tile)
        fail(ErrorKind::argument, "a TIFF's tiles are raw codestreams of one tile each");
    if (encoding.bytes || !encoding.profile.empty() || !encoding.input_colour.empty())
        fail(ErrorKind::argument, "a pyramid takes no profile, input colour or cap of bytes; bpp caps each tile");
}

EncodeReport encode_pyramid(Encoder& encoder, const Shape& shape, const RowReader& read, Sink& sink,
                            const Metadata& metadata, const PyramidOptions& options) {
    validate(options, encoder.options());
    check_picture(shape, metadata, options.as_svs);
    EncodeReport report{.warnings = check_writable(shape, PictureForm::tiff, metadata, {.unpacked = true})};
    TiledTiff file(shape, metadata, options.tile);
    // libvips's TIFF reader takes any three channels under Aperio's numbers for Y'CbCr. So 8-bit RGB becomes an SVS,
    // which it hands to OpenSlide, and deeper RGB gets a number that it refuses.
    const bool is_svs = suits_svs(shape);
    file.tags.set(tiff::compression, TiffType::u16,
                  {is_svs || shape.components() != 3 ? tiff::aperio_rgb : tiff::jpeg2000});
    if (is_svs && file.tags.has(tiff::image_description))
        report.warnings.emplace_back("not carried over: ImageDescription, since a slide has its own");
    if (is_svs) file.tags.set_text(tiff::image_description, svs_description(shape, metadata, options.tile));
    // The tags say what the colours are. The encoder need only know whether they take a colour transform.
    const bool is_rgb = metadata.colour_space == ColourSpace::rgb ||
                        (metadata.colour_space == ColourSpace::unknown && shape.format.channels() >= 3);
    const Metadata colours{is_rgb ? ColourSpace::rgb : ColourSpace::other};
    const auto code_tiles = [&](std::size_t level, std::span<const HostView> tiles) {
        for (const Codestream& tile : encoder.encode_batch(tiles, colours)) {
            file.add_tile(level, tile.bytes());
            if (const auto psnr = tile.report.psnr) report.psnr = std::min(report.psnr.value_or(*psnr), *psnr);
        }
        if (is_svs && level + 1 == file.level_count())
            file.svs_thumbnail = thumbnail_of(encoder.device(), tiles[0].crop(Box::at({0, 0}, file.extent_of(level))));
    };
    PyramidBands bands(encoder.device(), shape, metadata, file, code_tiles);
    for (std::size_t top = 0; top < shape.extent.height; top += options.tile.height) {
        const WritableView rows = bands.free_rows();
        read(top, rows);
        bands.add_rows(rows.shape().extent.height);
    }
    report.bytes = file.write(sink);
    return report;
}

}  // namespace pelwave
