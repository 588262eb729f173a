#pragma once

#include <pelwave/picture_file.hpp>

namespace pelwave::detail::files {

/// Takes a packed picture's bytes in chunks of any size, and writes them as a picture file. The last byte finishes it.
class PictureSink final : public Sink {
public:
    PictureSink(const Shape& shape, std::unique_ptr<PictureWriter> writer)
        : shape_(shape), writer_(std::move(writer)), rows_left_(shape.extent.height) {}

    void write(ByteSpan bytes) override {
        // The rows of planes are whole only at the end.
        const std::size_t unit = shape_.planes > 1 ? shape_.packed_bytes() : shape_.row_bytes();
        if (!partial_.empty() || bytes.size() < unit) {
            const ByteSpan rest = bytes.first(std::min(unit - partial_.size(), bytes.size()));
            partial_.insert(partial_.end(), rest.begin(), rest.end());
            bytes = bytes.subspan(rest.size());
            if (partial_.size() < unit) return;
            write_rows(partial_);
        }
        const std::size_t whole = bytes.size() / unit * unit;
        if (whole > 0) write_rows(bytes.first(whole));
        partial_.assign(bytes.data() + whole, bytes.data() + bytes.size());
    }

private:
    void write_rows(ByteSpan bytes) {
        Shape rows = shape_;
        rows.extent.height = bytes.size() / (shape_.row_bytes() * shape_.planes);
        writer_->write_rows({std::as_bytes(bytes), rows});
        rows_left_ -= rows.extent.height;
        if (rows_left_ == 0) writer_->finish();
    }

    Shape shape_;
    std::unique_ptr<PictureWriter> writer_;
    std::size_t rows_left_;
    std::vector<std::uint8_t> partial_;
};

}  // namespace pelwave::detail::files
