#include "sequence_flags.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "common.hpp"

namespace pelwave::cli {

namespace {

struct RawKind {
    const char* name;
    int components;
    bool is_ycbcr = false;
    Extent chroma_spacing{1, 1};
};

constexpr std::array<RawKind, 7> raw_kinds{{{"grey", 1},
                                            {"gray", 1},
                                            {"rgb", 3},
                                            {"rgba", 4},
                                            {"yuv444", 3, true},
                                            {"yuv422", 3, true, {2, 1}},
                                            {"yuv420", 3, true, {2, 2}}}};

}  // namespace

std::vector<std::string> raw_layout_names() {
    std::vector<std::string> names(raw_kinds.size());
    std::transform(raw_kinds.begin(), raw_kinds.end(), names.begin(), [](const RawKind& kind) { return kind.name; });
    return names;
}

std::optional<FrameLayout> raw_layout(const RawOptions& raw) {
    if (raw == RawOptions()) return std::nullopt;
    const auto* kind =
        std::find_if(raw_kinds.begin(), raw_kinds.end(), [&](const RawKind& k) { return k.name == raw.layout; });
    if (!raw.size || !raw.bits || kind == raw_kinds.end())
        throw UsageError("raw samples need --size, --layout and --bits");
    const FrameLayout layout{.extent = *raw.size,
                             .components = kind->components,
                             .bits = *raw.bits,
                             .is_signed = raw.is_signed,
                             .is_ycbcr = kind->is_ycbcr,
                             .chroma_spacing = kind->chroma_spacing,
                             .interleaved = raw.interleaved,
                             .big_endian = raw.byte_order == "big"};
    as_usage([&] { validate(layout); });
    if (layout.bits > 8 && raw.byte_order.empty()) {
        throw UsageError("raw samples of more than 8 bits need --byte-order little or --byte-order big");
    }
    return layout;
}

std::optional<FrameRange> parse_frame_range(const std::string& text) {
    if (text.empty()) return std::nullopt;
    FrameRange range;
    const char* const end = text.data() + text.size();
    const auto first = std::from_chars(text.data(), end, range.first);
    if (first.ec == std::errc() && first.ptr == end) return FrameRange{range.first, range.first};
    if (first.ec == std::errc() && *first.ptr == '-') {
        const auto last = std::from_chars(first.ptr + 1, end, range.last);
        if (last.ptr == end && last.ec != std::errc::result_out_of_range) return range;
    }
    throw UsageError("--frame-range takes FIRST-LAST, such as 24-47, 24- or 24, not '" + text + "'");
}

Ratio parse_rate(const std::string& text) {
    if (text.empty()) return {};
    if (const std::optional<Ratio> rate = parse_frame_rate(text)) return *rate;
    throw UsageError("--fps takes a rate above 0, such as 25, 29.97 or 30000/1001, not '" + text + "'");
}

}  // namespace pelwave::cli
