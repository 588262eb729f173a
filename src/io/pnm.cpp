#include <cctype>
#include <cstring>

#include "io/bit_packing.hpp"
#include "io/damage.hpp"
#include "io/formats.hpp"
#include "io/raster_header.hpp"
#include "io/rows.hpp"
#include "support/fail.hpp"

// The samples of PNM, and of PAM, PFM and PGX, which differ from it only in their headers.
namespace pelwave::detail {

namespace {

class RasterReader final : public PictureReader {
public:
    RasterReader(const Source& source, const PictureReadOptions& options)
        : source_(source),
          header_(read_raster_header(source)),
          in_(source, {header_.end, source.size()}, "the picture"),
          text_(in_, header_.form) {
        const Extent& extent = header_.extent;
        warnings_ = header_.warnings;
        const bool is_truncated = in_.left() / header_.stored_row_bytes() < extent.height;
        if (is_truncated) {
            const std::string cause = fmt::format(
                "cut short: {} bytes are too few for a picture of {}x{}, {} of {}", in_.left(), extent.width,
                extent.height, header_.components == 1 ? "1 channel" : fmt::format("{} channels", header_.components),
                to_string(header_.sample));
            if (header_.is_text) throw Error(ErrorKind::cut_short, cause);
            Damage(options, warnings_).note(ErrorKind::cut_short, cause);
        }
        shape_ = picture_shape(extent, header_.sample, header_.components);
        metadata_ = header_.metadata;
        first_row_ = header_.end;
        if (header_.is_text || is_truncated) return;
        const std::uint64_t raster_bytes = header_.stored_row_bytes() * extent.height;
        skip_line_end(raster_bytes);
        first_row_ = in_.take(raster_bytes).begin;
        check_rest();
    }

private:
    /// One character ends the header, but some writers make it CR LF, or end the line with spaces. The size tells.
    void skip_line_end(std::uint64_t raster_bytes) {
        const std::uint64_t start = in_.position();
        int character = header_.last_space;
        while ((character == ' ' || character == '\t') && header_.form != std::string_view("PNM") &&
               in_.left() > raster_bytes)
            character = in_.byte();
        if (character == '\r' && in_.left() > raster_bytes) character = in_.byte();
        if (character != '\n') in_.seek(start);
    }

    void check_rest() {
        int character = ' ';
        while (in_.left() > 0 && std::isspace(character) != 0) character = in_.byte();
        if (character == 'P' && in_.left() > 0 &&
            std::string_view("1234567FfG").find(static_cast<char>(in_.byte())) != std::string_view::npos) {
            fail(ErrorKind::unsupported, "the {} file holds more than one picture; split it first", header_.form);
        }
        if (std::isspace(character) == 0 && character != '#')
            warnings_.emplace_back("data after the picture is ignored");
    }

    void read_row(std::size_t y, WritableBytes row) override {
        header_.is_text ? read_text(y, row) : read_binary(y, row);
        // In a bitmap 1 is black; here, as in every other picture, 0 is.
        if (header_.is_bitmap) {
            for (std::uint8_t& sample : row) sample ^= 1;
        }
    }

    void read_text(std::size_t y, WritableBytes row) {
        const std::size_t sample_bytes = header_.sample.pixel_bytes();
        for (std::size_t i = 0; i < row.size() / sample_bytes; ++i) {
            const std::uint32_t sample = header_.is_bitmap ? bitmap_digit() : text_.number("a sample");
            check_sample(sample, i, y);
            std::memcpy(&row[i * sample_bytes], &sample, sample_bytes);
        }
        if (y + 1 == shape_.extent.height) check_rest();
    }

    std::uint32_t bitmap_digit() {
        const int character = text_.next_mark();
        if (std::isdigit(character) == 0) fail(ErrorKind::corrupt, "corrupt PNM: a sample is not a whole number");
        return character - '0';
    }

    void read_binary(std::size_t y, WritableBytes row) {
        const std::uint64_t place =
            first_row_ + (header_.bottom_up ? shape_.extent.height - 1 - y : y) * header_.stored_row_bytes();
        if (header_.is_bitmap) {
            packed_.resize(header_.stored_row_bytes());
            read_or_zeros(source_, place, packed_);
            return unpack_bits(packed_.data(), 1, false, row);
        }
        const Format& format = header_.sample;
        read_or_zeros(source_, place, row);
        if (header_.big_endian) swap_bytes(row, format.pixel_bytes());
        if (format.is_float() || header_.maximum == Format(format.type()).maximum()) return;
        visit_sample_type(format.type(), [&](auto sample) {
            if constexpr (std::is_integral_v<decltype(sample)>) {
                for (std::size_t i = 0; i < row.size() / sizeof sample; ++i) {
                    std::memcpy(&sample, &row[i * sizeof sample], sizeof sample);
                    check_sample(sample, i, y);
                }
            }
        });
    }

    void check_sample(std::int64_t sample, std::size_t index, std::size_t y) const {
        if (sample > header_.maximum || sample < -header_.maximum - 1) refuse_sample(sample, index, y);
    }

    [[noreturn]] void refuse_sample(std::int64_t sample, std::size_t index, std::size_t y) const {
        fail(ErrorKind::corrupt, "corrupt {}: the sample at ({}, {}) is {}, outside the stated range of {} to {}",
             header_.form, index / header_.components, y, sample, header_.sample.minimum(), header_.maximum);
    }

    const Source& source_;
    RasterHeader header_;
    ByteReader in_;
    RasterText text_;
    std::uint64_t first_row_ = 0;
    std::vector<std::uint8_t> packed_;
};

}  // namespace

std::unique_ptr<PictureReader> open_raster(const Source& source, const PictureReadOptions& options) {
    return std::make_unique<RasterReader>(source, options);
}

std::optional<StoredFrame> find_pnm_frame(const Source& source) {
    const RasterHeader header = read_raster_header(source);
    const std::uint64_t held = source.size() - header.end;
    if (header.form != std::string_view("PNM") || header.is_text || header.is_bitmap || !header.warnings.empty() ||
        held % header.stored_row_bytes() != 0 || held / header.stored_row_bytes() != header.extent.height) {
        return std::nullopt;
    }
    FrameLayout layout = layout_of(picture_shape(header.extent, header.sample, header.components));
    layout.big_endian = true;
    return StoredFrame{layout, header.end};
}

}  // namespace pelwave::detail
