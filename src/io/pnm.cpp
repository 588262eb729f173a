#include <cctype>

#include "io/formats.hpp"
#include "support/arithmetic.hpp"
#include "support/byte_reader.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

/// The text of a header, or of a plain picture: numbers between white space and comments.
class PnmText {
public:
    explicit PnmText(ByteReader& in) : in_(in) {}

    /// Takes the white space character after the number too.
    std::uint32_t number(const char* name) {
        std::uint64_t value = 0;
        int character = first_digit(name);
        for (; std::isdigit(character) != 0; character = in_.left() > 0 ? in_.byte() : ' ') {
            value = value * 10 + (character - '0');
            if (value > UINT32_MAX) fail(ErrorKind::corrupt, "corrupt PNM: {} is too large", name);
        }
        if (character == '#') character = skip_comment();
        if (std::isspace(character) == 0) fail(ErrorKind::corrupt, "corrupt PNM: {} is not a whole number", name);
        last_space_ = character;
        return static_cast<std::uint32_t>(value);
    }

    int first_digit(const char* name) {
        int character = ' ';
        while (std::isspace(character) != 0) {
            character = in_.byte();
            if (character == '#') character = skip_comment();
        }
        if (std::isdigit(character) == 0) fail(ErrorKind::corrupt, "corrupt PNM: {} is not a whole number", name);
        return character;
    }

    [[nodiscard]] int last_space() const { return last_space_; }

private:
    int skip_comment() {
        int character = '#';
        while (character != '\n' && character != '\r') character = in_.byte();
        return character;
    }

    ByteReader& in_;
    int last_space_ = 0;
};

class PnmReader {
public:
    PnmReader(const Source& source, std::uint64_t first)
        : source_(source), in_(source, {first + 1, source.size()}, "the PNM picture"), text_(in_) {}

    std::optional<StoredFrame> find_frame() {
        const Shape shape = read_header();
        if (maximum_ != shape.format.maximum() || in_.left() != shape.packed_bytes()) return std::nullopt;
        FrameLayout layout = layout_of(shape);
        layout.big_endian = true;
        validate(layout);
        return StoredFrame{layout, in_.position()};
    }

    std::uint64_t binary_length() {
        const Shape shape = read_header();
        return in_.position() + shape.packed_bytes();
    }

    LoadedPicture read() {
        const Shape shape = read_header();
        const Extent& extent = shape.extent;
        const bool is_bitmap = kind_ % 3 == 1;
        const bool is_plain = kind_ <= 3;

        // Checked before anything is allocated. A plain sample takes a byte at least.
        const std::size_t raw_row = is_bitmap ? divide_up(extent.width, 8) : shape.row_bytes();
        const std::size_t least_row = is_plain ? extent.width * shape.components() : raw_row;
        if (in_.left() / least_row < extent.height) {
            fail(ErrorKind::cut_short, "cut short: {} bytes are too few for a picture of {}", in_.left(),
                 to_string(shape));
        }
        LoadedPicture picture{HostImage(shape), {}};
        if (is_plain) {
            read_plain(picture.pixels, is_bitmap);
        } else {
            skip_line_feed(raw_row * extent.height);
            is_bitmap ? read_bitmap(picture.pixels) : read_raw(picture.pixels);
        }
        check_rest(picture);
        return picture;
    }

private:
    Shape read_header() {
        kind_ = in_.byte() - '0';
        const Extent extent{text_.number("the width"), text_.number("the height")};
        maximum_ = kind_ % 3 == 1 ? 1 : text_.number("the largest value");
        if (extent.pixels() == 0)
            fail(ErrorKind::corrupt, "corrupt PNM: the size is {}x{}", extent.width, extent.height);
        if (maximum_ < 1 || maximum_ > 65535) {
            fail(ErrorKind::corrupt, "corrupt PNM: the largest value is {}, but must be 1 to 65535", maximum_);
        }
        return {extent, Format::integer(bit_length(maximum_), false, kind_ % 3 == 0 ? 3 : 1)};
    }

    /// One character ends the header, but writers in text mode make it CR LF. The size tells which it is.
    void skip_line_feed(std::uint64_t raster_bytes) {
        if (text_.last_space() != '\r' || in_.left() == raster_bytes) return;
        if (ByteReader(source_, {in_.position(), source_.size()}, "").byte() == '\n') in_.byte();
    }

    [[nodiscard]] std::uint32_t checked(std::uint32_t sample, std::size_t index, const Shape& shape) const {
        if (sample > maximum_) {
            const std::size_t pixel = index / shape.components();
            fail(ErrorKind::corrupt, "corrupt PNM: the sample at ({}, {}) is {}, above the stated largest value of {}",
                 pixel % shape.extent.width, pixel / shape.extent.width, sample, maximum_);
        }
        return sample;
    }

    /// Sets every sample to what `next` gives for the bytes that it has now.
    template <typename Next>
    void fill(const HostImage& pixels, Next next) {
        auto* bytes = reinterpret_cast<std::uint8_t*>(pixels.bytes().data());
        const std::size_t step = size_of(pixels.shape().format.type());
        const std::size_t count = pixels.bytes().size() / step;
        for (std::size_t i = 0; i < count; ++i, bytes += step) {
            const std::uint32_t sample = checked(next(bytes), i, pixels.shape());
            bytes[0] = static_cast<std::uint8_t>(sample);
            if (step == 2) bytes[1] = static_cast<std::uint8_t>(sample >> 8);
        }
    }

    // In a bitmap 1 is black; here, as in every other picture, 0 is.
    void read_plain(const HostImage& pixels, bool is_bitmap) {
        fill(pixels, [&](const std::uint8_t*) -> std::uint32_t {
            return is_bitmap ? (text_.first_digit("a sample") - '0') ^ 1 : text_.number("a sample");
        });
    }

    void read_bitmap(const HostImage& pixels) {
        std::size_t x = 0;
        std::uint32_t byte = 0;
        fill(pixels, [&](const std::uint8_t*) {
            byte = x % 8 == 0 ? in_.byte() : byte << 1;
            x = (x + 1) % pixels.shape().extent.width;
            return ~byte >> 7 & 1;
        });
    }

    void read_raw(const HostImage& pixels) {
        const std::span bytes(reinterpret_cast<std::uint8_t*>(pixels.bytes().data()), pixels.bytes().size());
        source_.read(in_.take(bytes.size()).begin, bytes);
        if (maximum_ == 255) return;
        fill(pixels, [&](const std::uint8_t* big_endian) -> std::uint32_t {
            return maximum_ > 255 ? big_endian[0] << 8 | big_endian[1] : big_endian[0];
        });
    }

    void check_rest(LoadedPicture& picture) {
        int character = ' ';
        while (in_.left() > 0 && std::isspace(character) != 0) character = in_.byte();
        if (character == 'P' && in_.left() > 0 && std::isdigit(in_.byte()) != 0) {
            fail(ErrorKind::unsupported, "the PNM file holds more than one picture; split it first (pamsplit)");
        }
        if (std::isspace(character) == 0 && character != '#')
            picture.warnings.emplace_back("data after the picture is ignored");
        const Format& format = picture.pixels.shape().format;
        if (maximum_ != format.maximum()) {
            picture.warnings.push_back(
                fmt::format("the largest value {} is not carried over: the samples are kept as they "
                            "are, as {} bits",
                            maximum_, format.bits()));
        }
    }

    const Source& source_;
    ByteReader in_;
    PnmText text_;
    int kind_ = 0;
    std::uint32_t maximum_ = 0;
};

}  // namespace

LoadedPicture read_pnm(const Source& source, std::uint64_t first) {
    return PnmReader(source, first).read();
}

std::uint64_t binary_pnm_length(const Source& start) {
    return PnmReader(start, 0).binary_length();
}

std::optional<StoredFrame> find_pnm_frame(const Source& source) {
    return PnmReader(source, 0).find_frame();
}

}  // namespace pelwave::detail
