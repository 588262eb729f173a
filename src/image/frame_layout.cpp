#include "image/frame_layout.hpp"

#include "codestream/parameters.hpp"
#include "image/shape.hpp"
#include "support/fail.hpp"

namespace pelwave {

using namespace detail;

namespace {

bool has_threes(const FrameLayout& layout) {
    return layout.packing == Packing::three_high || layout.packing == Packing::three_low;
}

std::uint32_t sample_bytes(const FrameLayout& layout) {
    return layout.bits > 8 ? 2 : 1;
}

std::uint32_t word_bytes(const FrameLayout& layout) {
    return has_threes(layout) || layout.packing == Packing::continuous ? 4 : sample_bytes(layout);
}

std::size_t samples_before(const FrameLayout& layout, int component) {
    const int chroma_planes = std::clamp(component - 1, 0, 2);
    return layout.extent.pixels() * (component - chroma_planes) + layout.extent_of(1).pixels() * chroma_planes;
}

void check_storage(const FrameLayout& layout) {
    if (layout.interleaved && (layout.components > 4 || layout.is_subsampled())) {
        fail(ErrorKind::argument, "only up to four components of one size can be interleaved");
    }
    if (!layout.interleaved && (layout.packing != Packing::low_bits || layout.row_padding != 0 || layout.bottom_up)) {
        fail(ErrorKind::argument, "packed, padded or bottom-up rows must be interleaved");
    }
    if (layout.packing != Packing::low_bits &&
        (layout.is_signed || layout.bits <= 8 || (has_threes(layout) && layout.bits != 10))) {
        fail(ErrorKind::argument, "the packing does not suit {}", to_string(layout));
    }
    if (layout.row_padding % word_bytes(layout) != 0 || layout.row_padding > 65536) {
        fail(ErrorKind::argument, "the padding of a row must be whole words and at most 65536 bytes, not {}",
             layout.row_padding);
    }
}

}  // namespace

Extent FrameLayout::spacing_of(int component) const {
    return component == 1 || component == 2 ? chroma_spacing : Extent{1, 1};
}

Extent FrameLayout::extent_of(int component) const {
    const Extent spacing = spacing_of(component);
    return {divide_up(extent.width, spacing.width), divide_up(extent.height, spacing.height)};
}

std::size_t FrameLayout::row_bytes() const {
    const std::size_t samples = extent.width * (interleaved ? components : 1);
    const std::size_t words =
        packing == Packing::continuous ? divide_up(samples * bits, 32) : divide_up(samples, has_threes(*this) ? 3 : 1);
    return words * word_bytes(*this) + row_padding;
}

std::size_t FrameLayout::bytes() const {
    return interleaved ? row_bytes() * extent.height : samples_before(*this, components) * sample_bytes(*this);
}

FrameLayout FrameLayout::plain() const {
    return {extent, components, bits, is_signed, is_ycbcr, chroma_spacing, interleaved};
}

bool FrameLayout::is_plain() const {
    return packing == Packing::low_bits && row_padding == 0 && !bottom_up && (!big_endian || bits <= 8);
}

HostView FrameLayout::plane(ByteSpan frame, int index) const {
    check_frame(*this, frame.size());
    if (!is_plain()) fail(ErrorKind::argument, "only a plain frame can be viewed; unpack it first");
    if (index < 0 || index >= (interleaved ? 1 : components)) {
        fail(ErrorKind::argument, "the frame has no plane {}", index);
    }
    return {std::as_bytes(frame).subspan(samples_before(*this, index) * sample_bytes(*this)),
            {extent_of(index), Format::integer(bits, is_signed, interleaved ? components : 1)}};
}

void validate(const FrameLayout& layout) {
    if (layout.bits < 1 || layout.bits > 16) {
        fail(ErrorKind::argument, "a frame's samples have 1 to 16 bits, not {}", layout.bits);
    }
    if (layout.components < (layout.is_ycbcr ? 3 : 1) || layout.components > max_components) {
        fail(ErrorKind::argument, "a frame has 1 to {} components, and YCbCr at least 3, not {}", max_components,
             layout.components);
    }
    const Shape planes{layout.extent, Format::integer(layout.bits), layout.components, Dimensions::d2};
    check_shape(planes);
    if (layout.extent.pixels() == 0) {
        fail(ErrorKind::argument, "a frame cannot be {}x{}", layout.extent.width, layout.extent.height);
    }
    const Extent& spacing = layout.chroma_spacing;
    if (layout.is_subsampled() &&
        (!layout.is_ycbcr || spacing.pixels() == 0 || std::max(spacing.width, spacing.height) > 255)) {
        fail(ErrorKind::argument, "only the chroma of YCbCr can be subsampled, and by 1 to 255");
    }
    check_storage(layout);
}

FrameLayout layout_of(const Shape& shape) {
    return {.extent = shape.extent,
            .components = shape.components(),
            .bits = shape.format.bits(),
            .is_signed = shape.format.is_signed(),
            .interleaved = shape.planes == 1};
}

void unpack(const FrameLayout& layout, ByteSpan frame, std::span<std::uint8_t> plain) {
    check_frame(layout, frame.size());
    check_frame(layout.plain(), plain.size());
    const PackingJob job = packing_job(layout);
    auto target = plain.begin();
    for (std::uint64_t row = 0; row < job.rows; ++row) {
        for (std::uint64_t column = 0; column < job.row_samples; ++column) {
            const std::uint32_t sample = stored_sample(job, frame.data(), row, column);
            *target++ = static_cast<std::uint8_t>(sample);
            if (job.sample_bytes == 2) *target++ = static_cast<std::uint8_t>(sample >> 8);
        }
    }
}

std::string to_string(const FrameLayout& layout) {
    std::string components = fmt::format("{} channel{}", layout.components, layout.components == 1 ? "" : "s");
    if (layout.is_ycbcr) {
        const auto [across, down, _] = layout.chroma_spacing;
        components = (across == 1 || across == 2 || across == 4) && down <= 2
                         ? fmt::format("YCbCr 4:{}:{}", 4 / across, down == 1 ? 4 / across : 0)
                         : fmt::format("YCbCr with chroma at {}x{}", across, down);
        if (layout.components > 3) components += fmt::format(" and {} more", layout.components - 3);
    }
    return fmt::format("{}x{}, {}, {}", layout.extent.width, layout.extent.height, components,
                       to_string(Format::integer(layout.bits, layout.is_signed)));
}

PackingJob detail::packing_job(const FrameLayout& layout) {
    PackingJob job{};
    job.sample_bytes = sample_bytes(layout);
    job.word_bytes = word_bytes(layout);
    // Planes have no padding, so they count as one long row.
    job.rows = layout.interleaved ? layout.extent.height : 1;
    job.row_samples = samples_before(layout, layout.components) / job.rows;
    job.row_words = layout.bytes() / job.rows / job.word_bytes;
    job.big_endian = layout.big_endian ? 1 : 0;
    job.bottom_up = layout.bottom_up ? 1 : 0;
    // A whole word keeps its sign, and any stray bits for the encoder to refuse.
    job.field_bits = layout.packing == Packing::low_bits ? 8 * job.sample_bytes : layout.bits;
    job.fields_per_word = layout.packing == Packing::continuous ? 0 : 1;
    if (layout.packing == Packing::high_bits) job.first_shift = 16 - layout.bits;
    if (has_threes(layout)) {
        job.fields_per_word = 3;
        job.shift_step = layout.components == 1 ? 10 : -10;
        job.first_shift = (layout.packing == Packing::three_high ? 2 : 0) + (layout.components == 1 ? 0 : 20);
    }
    return job;
}

}  // namespace pelwave
