#include <algorithm>
#include <bit>
#include <cctype>
#include <cmath>

#include <fmt/core.h>

#include "io/colour_tags.hpp"
#include "io/dpx_header.hpp"
#include "io/rows.hpp"
#include "support/lost_names.hpp"

namespace pelwave::detail::dpx {

namespace {

/// The transfer characteristic and the colorimetric specification share their codes.
struct ColourCode {
    std::uint32_t code;
    std::optional<TransferCurve> transfer;
    std::optional<ColourPrimaries> primaries = ColourPrimaries::unspecified;
};

constexpr std::uint32_t printing_density = 1, linear = 2, adx = 13;

/// Writing takes the first that fits. Those from 14 on are of ST 268-2, and mean one thing in each field.
constexpr auto colour_codes = std::to_array<ColourCode>({
    {0, TransferCurve::unspecified},
    {4, TransferCurve::unspecified},
    {255, TransferCurve::unspecified},
    {linear, TransferCurve::linear},
    {3, TransferCurve::logarithmic},
    {printing_density, TransferCurve::logarithmic},
    {adx, TransferCurve::logarithmic},
    {6, TransferCurve::bt709, ColourPrimaries::bt709},
    {5, TransferCurve::bt709, ColourPrimaries::bt709},
    {7, TransferCurve::bt601, ColourPrimaries::bt601_625},
    {8, TransferCurve::bt601, ColourPrimaries::bt601_525},
    {9, TransferCurve::bt601, ColourPrimaries::bt601_525},
    {10, TransferCurve::gamma28, ColourPrimaries::bt601_625},
    {14, TransferCurve::bt709, ColourPrimaries::bt2020},
    {15, TransferCurve::bt709, ColourPrimaries::p3_d65},
    {16, std::nullopt, ColourPrimaries::dci_p3},
    {17, TransferCurve::pq, std::nullopt},
    {19, TransferCurve::hlg, std::nullopt},
    {21, TransferCurve::dci, std::nullopt},
    {22, TransferCurve::srgb, std::nullopt},
});

enum class Content { numbers, bytes, text, no_loss };

struct FieldRun {
    std::size_t offset;
    Content content;
    const char* name = "a reserved field";
};

/// Each run goes up to the next, so that no byte of the header is overlooked. Those that are no loss are read
/// elsewhere, or tell only how, when and by what program the file was written.
constexpr auto field_runs = std::to_array<FieldRun>({
    {0, Content::no_loss},
    {32, Content::numbers, "the user data"},
    {36, Content::no_loss},
    {260, Content::text, "the project"},
    {460, Content::text, "the copyright"},
    {660, Content::numbers, "the encryption key"},
    {664, Content::numbers},
    {768, Content::no_loss},
    {820, Content::text, "the description"},
    {852, Content::no_loss},
    {1356, Content::numbers},
    {1408, Content::numbers, "the place in the original"},
    {1424, Content::no_loss},
    {1432, Content::text, "the source's name and date"},
    {1556, Content::text, "the input device"},
    {1620, Content::numbers, "the eroded border"},
    {1628, Content::no_loss},
    {1636, Content::numbers, "the scanned size"},
    {1644, Content::numbers},
    {1664, Content::text, "the keycode"},
    {1680, Content::text, "the film format"},
    {1712, Content::numbers, "the frame's position in its sequence"},
    {1724, Content::no_loss},
    {1728, Content::numbers, "the shutter angle"},
    {1732, Content::text, "the frame's identification"},
    {1764, Content::text, "the slate"},
    {1864, Content::numbers},
    {1920, Content::numbers, "the time code"},
    {1924, Content::numbers, "the user bits"},
    {1928, Content::bytes, "the interlacing"},
    {1930, Content::bytes, "the video standard"},
    {1932, Content::numbers, "the sampling rates"},
    {1940, Content::no_loss},
    {1944, Content::numbers, "the time from sync to the first pixel"},
    {1948, Content::numbers, "the gamma"},
    {1952, Content::numbers, "the video levels"},
    {1968, Content::numbers, "the integration time"},
    {1972, Content::numbers},
    {header_bytes, Content::no_loss},
});

/// The standard leaves a number undefined with all ones, many writers with zeros, and OpenImageIO with a quiet NaN.
bool is_stated(const Header& header, Field field) {
    constexpr std::uint32_t quiet_nan = 0x7FC00000;
    return header[field] != 0 && header[field] != quiet_nan && header[field] != undefined >> (32 - 8 * field.bytes);
}

void name_stated_fields(const Header& header, LostNames& lost) {
    for (std::size_t index = 0; index + 1 < field_runs.size(); ++index) {
        const auto& [start, content, name] = field_runs[index];
        const std::size_t step = content == Content::numbers ? 4 : 1;
        for (std::size_t at = start; content != Content::no_loss && at < field_runs[index + 1].offset; at += step) {
            if (is_stated(header, {at, step}) && (content != Content::text || std::isspace(header.bytes[at]) == 0))
                lost.add(name);
        }
    }
    constexpr Field original_width{1424, 4}, original_height{1428, 4}, aspect_across{1628, 4}, aspect_down{1632, 4};
    const auto differs = [&](Field a, Field b) { return is_stated(header, a) && header[a] != header[b]; };
    if (differs(original_width, field::width) || differs(original_height, field::height))
        lost.add("the original's size");
    if (is_stated(header, aspect_down) && differs(aspect_across, aspect_down)) lost.add("the pixels' aspect ratio");
}

std::optional<ColourDescription> read_colour(const Header& header, int bits, LostNames& lost) {
    const auto read = [&](Field field, const char* name, auto ColourCode::*column, auto& meaning) {
        const std::uint32_t code = header[field];
        if (code == printing_density || code == adx) lost.add("that the logarithmic samples are printing densities");
        const auto* found = std::ranges::find(colour_codes, code, &ColourCode::code);
        const auto stated = found != colour_codes.end() ? found->*column : std::nullopt;
        if (!stated) return lost.add(fmt::format("the {} ({})", name, code));
        meaning = *stated;
    };
    ColourDescription colour;
    read(field::colorimetric, "colorimetric specification", &ColourCode::primaries, colour.primaries);
    read(field::transfer, "transfer characteristic", &ColourCode::transfer, colour.transfer);
    // No colorimetry is "linear". FFmpeg writes that pair into every file, whatever its samples are.
    if (header[field::transfer] == linear && header[field::colorimetric] == linear) colour = {};

    const std::uint32_t most = (1U << bits) - 1;
    const std::pair levels{is_stated(header, field::lowest_code) ? header[field::lowest_code] : 0,
                           is_stated(header, field::highest_code) ? header[field::highest_code] : most};
    colour.full_range = levels != video_levels(bits);
    if (colour.full_range && levels != std::pair{0U, most})
        lost.add(fmt::format("the reference range ({} to {})", levels.first, levels.second));
    // The standard's defaults are densities of 0 to 2.047 or 2.048, and 0 to 700 mV.
    constexpr Field lowest_quantity{788, 4}, highest_quantity{796, 4};
    const float highest = std::bit_cast<float>(header[highest_quantity]);
    if (is_stated(header, lowest_quantity) ||
        (is_stated(header, highest_quantity) && std::abs(highest - 2.047) > 0.0015 && highest != 700)) {
        lost.add("the reference quantities");
    }
    return colour == ColourDescription() ? std::nullopt : std::optional(colour);
}

Ratio read_rate(const Header& header, LostNames& lost) {
    const bool is_film = is_stated(header, field::film_rate);
    if (is_film && is_stated(header, field::television_rate) &&
        header[field::film_rate] != header[field::television_rate])
        lost.add("the television frame rate");
    const double rate = std::bit_cast<float>(header[is_film ? field::film_rate : field::television_rate]);
    if (!(rate >= 0.001 && rate <= 1e6)) return {};
    const auto whole = static_cast<std::uint32_t>(std::lround(rate));
    if (std::abs(rate / whole - 1) < 1e-5) return {whole, 1};
    if (std::abs(rate * 1.001 / whole - 1) < 2e-4) return {whole * 1000, 1001};
    return {static_cast<std::uint32_t>(std::lround(rate * 1000)), 1000};
}

}  // namespace

void read_metadata(const Header& header, StoredFrame& frame) {
    LostNames lost;
    frame.metadata = usual_meaning(frame.layout.components);
    frame.metadata.colour = read_colour(header, frame.layout.bits, lost);
    frame.rate = read_rate(header, lost);
    name_stated_fields(header, lost);
    lost.warn(frame.warnings);
}

std::vector<std::string> write_metadata(Header& header, const FrameLayout& layout, Metadata metadata) {
    if (layout.components == 4 && metadata.alpha == Alpha::straight) metadata.alpha = Alpha::none;
    if (const auto colour = metadata.colour;
        colour && colour != srgb_description &&
        (layout.components == 1 || colour->matrix == MatrixCoefficients::identity)) {
        const auto* transfer = std::ranges::find(colour_codes, colour->transfer, &ColourCode::transfer);
        const auto* primaries = std::ranges::find(colour_codes, colour->primaries, &ColourCode::primaries);
        if (transfer != colour_codes.end()) header.set(field::transfer, transfer->code);
        if (primaries != colour_codes.end()) header.set(field::colorimetric, primaries->code);
        if (!colour->full_range) {
            header.set(field::lowest_code, video_levels(layout.bits).first);
            header.set(field::highest_code, video_levels(layout.bits).second);
        }
        if (transfer != colour_codes.end() && primaries != colour_codes.end()) metadata.colour.reset();
    }
    const std::string lost = to_string(metadata);
    return lost.empty() ? std::vector<std::string>() : std::vector{"the DPX file does not carry " + lost};
}

}  // namespace pelwave::detail::dpx
