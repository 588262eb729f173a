#include <algorithm>
#include <array>
#include <bit>

#include "io/damage.hpp"
#include "io/dpx_header.hpp"
#include "io/formats.hpp"
#include "io/rows.hpp"
#include "support/arithmetic.hpp"
#include "support/fail.hpp"

// SMPTE ST 268.
namespace pelwave {

namespace detail::dpx {
namespace {

/// The runs of numbers that a written header leaves undefined, which is all ones.
constexpr std::array<Field, 7> unset_numbers{
    {field::encryption_key, {788, 4}, {796, 4}, {1408, 24}, {1620, 24}, {1712, 20}, {1920, 52}}};

constexpr std::uint32_t magic_number = 0x53445058;
constexpr std::uint32_t luma = 6, rgb = 50, rgba = 51;
constexpr std::uint32_t top_down = 0, bottom_up = 2;
constexpr std::uint32_t packed = 0, filled_a = 1, filled_b = 2;

bool is_dpx_depth(int bits) {
    return bits == 8 || bits == 10 || bits == 12 || bits == 16;
}

Packing packing_of(int bits, std::uint32_t method) {
    if (bits == 8 || bits == 16) return Packing::low_bits;
    if (method == packed) return Packing::continuous;
    if (method == filled_a) return bits == 10 ? Packing::three_high : Packing::high_bits;
    if (method == filled_b) return bits == 10 ? Packing::three_low : Packing::low_bits;
    fail(ErrorKind::unsupported, "the DPX packing {} is not 0, 1 or 2", method);
}

/// Every row starts on a word of 32 bits.
std::size_t aligning_padding(const FrameLayout& unpadded, std::size_t least = 0) {
    return round_up(unpadded.row_bytes() + least, 4) - unpadded.row_bytes();
}

void check_supported(const Header& header) {
    const auto refuse = [](const std::string& what) { fail(ErrorKind::unsupported, "DPX {} is not supported", what); };
    const std::uint32_t descriptor = header[field::descriptor];
    const std::uint32_t orientation = header[field::orientation];
    if (header[field::elements] > 1) refuse(fmt::format("with {} image elements", header[field::elements]));
    if (descriptor != luma && descriptor != rgb && descriptor != rgba) {
        refuse(fmt::format("of other than grey, RGB or RGBA (descriptor {})", descriptor));
    }
    if (!is_dpx_depth(static_cast<int>(header[field::bits]))) refuse(fmt::format("of {} bits", header[field::bits]));
    if (header[field::is_signed] == 1) refuse("with signed samples");
    if (header[field::encoding] == 1) refuse("with run-length coding");
    if (orientation != top_down && orientation != bottom_up && orientation != UINT16_MAX) {
        refuse(fmt::format("that is mirrored or transposed (orientation {})", orientation));
    }
}

StoredFrame find_frame(const Source& source, const PictureReadOptions& options) {
    if (source.size() < generic_bytes) fail(ErrorKind::cut_short, "cut short: the DPX file ends in its header");
    Header header;
    source.read(0, std::span(header.bytes).first(generic_bytes));
    header.big_endian = header[field::magic] == magic_number;
    check_supported(header);

    const std::uint32_t descriptor = header[field::descriptor];
    const auto bits = static_cast<int>(header[field::bits]);
    StoredFrame frame{{.extent = {header[field::width], header[field::height]},
                       .components = descriptor == luma  ? 1
                                     : descriptor == rgb ? 3
                                                         : 4,
                       .bits = bits,
                       .interleaved = true,
                       .big_endian = header.big_endian,
                       .packing = packing_of(bits, header[field::packing]),
                       .bottom_up = header[field::orientation] == bottom_up},
                      header[field::data_offset]};
    FrameLayout& layout = frame.layout;
    validate(layout);
    if (frame.offset < generic_bytes) {
        fail(ErrorKind::corrupt, "corrupt DPX: the samples start at byte {}, inside the header", frame.offset);
    }
    const std::uint64_t held = source.size() - std::min(source.size(), frame.offset);
    // Some writers do not align their rows, and the size tells.
    if (held != layout.bytes()) {
        const std::uint32_t stated = header[field::row_padding];
        layout.row_padding = aligning_padding(layout, stated == undefined ? 0 : stated);
        validate(layout);
    }
    if (held < layout.bytes()) {
        Damage(options, frame.warnings)
            .note(ErrorKind::cut_short,
                  fmt::format("cut short: {} bytes are too few for a picture of {}", held, to_string(layout)));
    }
    // Files are often filled up to whole blocks of this size.
    if (held >= layout.bytes() + 8192) frame.warnings.emplace_back("data after the picture is ignored");
    // The fields for film and television are optional.
    if (frame.offset >= header_bytes)
        read_or_zeros(source, generic_bytes, std::span(header.bytes).subspan(generic_bytes));
    read_metadata(header, frame);
    return frame;
}

class DpxReader final : public PictureReader {
public:
    DpxReader(const Source& source, const PictureReadOptions& options)
        : source_(source), frame_(find_frame(source, options)) {
        const FrameLayout& layout = frame_.layout;
        shape_ = {layout.extent, Format::integer(layout.bits, false, layout.components)};
        metadata_ = frame_.metadata;
        warnings_ = frame_.warnings;
    }

private:
    void read_row(std::size_t y, WritableBytes row) override {
        FrameLayout one_row = frame_.layout;
        one_row.extent.height = 1;
        stored_.resize(one_row.bytes());
        read_or_zeros(source_, frame_.offset + (one_row.bottom_up ? shape_.extent.height - 1 - y : y) * stored_.size(),
                      stored_);
        unpack(one_row, stored_, row);
    }

    const Source& source_;
    StoredFrame frame_;
    std::vector<std::uint8_t> stored_;
};

}  // namespace
}  // namespace detail::dpx

std::unique_ptr<PictureReader> detail::open_dpx(const Source& source, const PictureReadOptions& options) {
    return std::make_unique<dpx::DpxReader>(source, options);
}

StoredFrame detail::find_dpx_frame(const Source& source) {
    return dpx::find_frame(source, {});
}

FrameFile dpx_file(const FrameLayout& frame, bool big_endian, Ratio rate, const Metadata& metadata) {
    using namespace detail;
    using namespace detail::dpx;
    if (frame.is_ycbcr || frame.is_signed || !is_dpx_depth(frame.bits) || frame.components == 2 ||
        frame.components > 4) {
        fail(ErrorKind::unsupported,
             "DPX holds grey, RGB or RGBA of 8, 10, 12 or 16 unsigned bits, and the picture is {}", to_string(frame));
    }
    FrameLayout layout = frame.plain();
    layout.interleaved = true;
    layout.big_endian = big_endian;
    layout.packing = packing_of(frame.bits, filled_a);
    layout.row_padding = aligning_padding(layout);
    const std::uint64_t file_bytes = header_bytes + layout.bytes();
    if (file_bytes >= undefined) fail(ErrorKind::limit, "a DPX file has less than 4 GiB, not {} bytes", file_bytes);

    Header header{.big_endian = big_endian};
    for (const Field run : unset_numbers) std::fill_n(header.bytes.begin() + run.offset, run.bytes, 0xFF);
    header.set(field::magic, magic_number);
    std::copy_n("V2.0", 4, header.bytes.begin() + 8);
    header.set(field::data_offset, header_bytes);
    header.set(field::element_offset, header_bytes);
    header.set(field::file_size, file_bytes);
    header.set(field::is_new_frame, 1);
    header.set(field::generic_size, generic_bytes);
    header.set(field::industry_size, header_bytes - generic_bytes);
    header.set(field::elements, 1);
    header.set(field::width, frame.extent.width);
    header.set(field::height, frame.extent.height);
    header.set(field::highest_code, (1U << frame.bits) - 1);
    header.set(field::descriptor, frame.components == 1 ? luma : frame.components == 3 ? rgb : rgba);
    header.set(field::bits, frame.bits);
    header.set(field::packing, frame.bits % 8 == 0 ? packed : filled_a);
    header.set(field::row_padding, layout.row_padding);
    for (const Field place : {field::film_rate, field::television_rate}) {
        if (rate.is_known()) header.set(place, std::bit_cast<std::uint32_t>(static_cast<float>(rate.value())));
    }
    std::vector<std::string> warnings = write_metadata(header, layout, metadata);
    return {{header.bytes.begin(), header.bytes.end()}, layout, std::move(warnings)};
}

}  // namespace pelwave
