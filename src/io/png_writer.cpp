#include <array>
#include <cmath>

#include "io/buffered_output.hpp"
#include "io/formats.hpp"
#include "io/png_bands.hpp"
#include "io/png_colour.hpp"
#include "io/png_session.hpp"
#include "io/rows.hpp"

namespace pelwave::detail {

namespace {

void set_png_header(png_structp png, png_infop info, const Shape& shape, ByteSpan profile) {
    constexpr std::array colour_types{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA, PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGBA};
    png_set_IHDR(png, info, static_cast<png_uint_32>(shape.extent.width), static_cast<png_uint_32>(shape.extent.height),
                 png_depth(shape), colour_types.at(shape.components() - 1), PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    // A profile that libpng finds unfit is then left out, and one that is only unusual is taken.
    png_set_benign_errors(png, 1);
    if (profile.empty()) return;
    png_set_iCCP(png, info, "ICC profile", PNG_COMPRESSION_TYPE_BASE, profile.data(),
                 static_cast<png_uint_32>(profile.size()));
}

void set_png_metadata(png_structp png, png_infop info, const Metadata& metadata) {
    if (const auto& resolution = metadata.resolution) {
        png_set_pHYs(png, info, std::lround(resolution->x), std::lround(resolution->y), PNG_RESOLUTION_METER);
    }
    // libpng copies these, and changes neither.
    if (!metadata.exif.empty()) {
        png_set_eXIf_1(png, info, static_cast<png_uint_32>(metadata.exif.size()),
                       const_cast<png_bytep>(metadata.exif.data()));
    }
    if (!metadata.xmp.empty()) {
        png_text text{};
        text.compression = PNG_ITXT_COMPRESSION_NONE;
        text.key = const_cast<png_charp>(png_xmp_keyword);
        text.text = const_cast<png_charp>(metadata.xmp.c_str());
        png_set_text(png, info, &text, 1);
    }
}

/// libpng writes the chunks before the pixels.
class PngWriter final : public PictureWriter {
public:
    PngWriter(const Shape& shape, Sink& sink, const Metadata& metadata)
        : PictureWriter(shape), output_(sink, false), bands_(shape, output_) {
        const PngColourChunks colour_chunks =
            metadata.colour ? png_colour_chunks(*metadata.colour, !metadata.icc_profile.empty()) : PngColourChunks();
        session_.guard([&](png_structp png, png_infop info) {
            png_set_write_fn(png, &output_, on_write, [](png_structp) {});
            set_png_header(png, info, shape, metadata.icc_profile);
            set_png_metadata(png, info, metadata);
            png_write_info(png, info);
            for (const auto& [type, content] : colour_chunks)
                png_write_chunk(png, as_byte_span(type).data(), content.data(), content.size());
        });
    }

private:
    static void on_write(png_structp png, png_bytep bytes, std::size_t count) {
        PngSession::callback(png, [&] { static_cast<BufferedOutput*>(png_get_io_ptr(png))->write({bytes, count}); });
    }

    void write_row(std::size_t /*y*/, ByteSpan row) override { bands_.write(row); }
    void write_run(std::size_t /*y*/, ByteSpan rows) override { bands_.write(rows); }
    void write_end() override { output_.flush(); }

    BufferedOutput output_;
    PngSession session_{PngSession::Work::writing};
    PngBandWriter bands_;
};

}  // namespace

int png_depth(const Shape& shape) {
    const int bits = shape.format.bits();
    if (shape.components() == 1 && (bits == 1 || bits == 2 || bits == 4)) return bits;
    return bits <= 8 ? 8 : 16;
}

bool png_takes_profile(const Shape& shape, ByteSpan profile) {
    bool is_taken = false;
    PngSession(PngSession::Work::writing).guard([&](png_structp png, png_infop info) {
        set_png_header(png, info, shape, profile);
        is_taken = png_get_valid(png, info, PNG_INFO_iCCP) != 0;
    });
    return is_taken;
}

std::unique_ptr<PictureWriter> create_png(const Shape& shape, Sink& sink, const Metadata& metadata) {
    return std::make_unique<PngWriter>(shape, sink, metadata);
}

}  // namespace pelwave::detail
