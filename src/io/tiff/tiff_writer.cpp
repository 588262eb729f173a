#include "io/bit_packing.hpp"
#include "io/buffered_output.hpp"
#include "io/formats.hpp"
#include "io/tiff/tiff_colour.hpp"
#include "io/tiff/tiff_header.hpp"

namespace pelwave::detail {

namespace {

class TiffWriter final : public PictureWriter {
public:
    TiffWriter(const Shape& shape, Sink& sink, const Metadata& metadata)
        : PictureWriter(shape),
          output_(sink, false),
          depth_(tiff_depth(shape.format)),
          is_lab_(metadata.colour_space == ColourSpace::lab) {
        output_.write(as_byte_span(tiff_header(shape, metadata)));
    }

private:
    void write_run(std::size_t y, ByteSpan rows) override {
        const bool is_as_stored = !is_lab_ && depth_ == static_cast<int>(8 * size_of(shape_.format.type()));
        is_as_stored ? output_.write(rows) : PictureWriter::write_run(y, rows);
    }

    void write_row(std::size_t /*y*/, ByteSpan row) override {
        if (is_lab_) {
            flipped_.assign(row.begin(), row.end());
            flip_lab_signs(flipped_, shape_);
            row = flipped_;
        }
        row = narrowed(row, shape_.format, narrow_);
        if (depth_ != 8 && depth_ != 16 && depth_ != 32) {
            packed_.resize(tiff_row_bytes(shape_));
            pack_bits(row, depth_, packed_.data());
            row = packed_;
        }
        output_.write(row);
    }

    void write_end() override { output_.flush(); }

    BufferedOutput output_;
    int depth_;
    bool is_lab_;
    std::vector<std::uint8_t> flipped_;
    std::vector<std::uint8_t> narrow_;
    std::vector<std::uint8_t> packed_;
};

}  // namespace

std::unique_ptr<PictureWriter> create_tiff(const Shape& shape, Sink& sink, const Metadata& metadata) {
    return std::make_unique<TiffWriter>(shape, sink, metadata);
}

}  // namespace pelwave::detail
