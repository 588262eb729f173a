#include <algorithm>
#include <cmath>

#include "codestream/box_types.hpp"
#include "codestream/boxes.hpp"
#include "codestream/colour_boxes.hpp"
#include "codestream/put_box.hpp"

namespace pelwave::detail {

namespace {

/// The colours as the boxes give them.
struct BoxedColours {
    BoxedColours(const ImageSize& size, const Metadata& metadata)
        : space(metadata.colour_space), alpha(metadata.alpha) {
        const int components = static_cast<int>(size.components.size());
        if (colour_count(space) == 0 || colour_count(space) > components) {
            is_guess = space != ColourSpace::unknown || components > 4;
            space = components < 3 ? ColourSpace::grey : ColourSpace::rgb;
            if (!is_guess && alpha == Alpha::none && components == colour_count(space) + 1) alpha = Alpha::straight;
            // Without a count of colours alpha is the last component, and readers would move it behind the guessed
            // ones.
            if (components != colour_count(space) + 1) alpha = Alpha::none;
        }
        if (components == colour_count(space)) alpha = Alpha::none;
    }

    ColourSpace space;
    Alpha alpha;
    bool is_guess = false;
};

bool has_one_depth(const ImageSize& size) {
    return std::ranges::all_of(size.components,
                               [&](const auto& c) { return c.depth_code() == size.components[0].depth_code(); });
}

void put_image_header(ByteVector& out, const ImageSize& size, bool is_guess) {
    put_box(out, "ihdr", [&] {
        put_number(out, size.area.height(), 4);
        put_number(out, size.area.width(), 4);
        put_number(out, size.components.size(), 2);
        put_number(out, has_one_depth(size) ? size.components[0].depth_code() : 255, 1);
        out.push_back(7);  // The only compression type.
        out.push_back(is_guess ? 1 : 0);
        out.push_back(0);  // No rights box.
    });
    if (has_one_depth(size)) return;
    put_box(out, "bpcc", [&] {
        for (const ComponentSize& component : size.components) put_number(out, component.depth_code(), 1);
    });
}

void put_definitions(ByteVector& out, int components, const BoxedColours& boxed) {
    const int colours = colour_count(boxed.space);
    if (components == colours) return;
    const int alpha = boxed.alpha == Alpha::straight ? channel_type::alpha : channel_type::premultiplied_alpha;
    put_box(out, "cdef", [&] {
        put_number(out, components, 2);
        for (int channel = 0; channel < components; ++channel) {
            const bool is_alpha = channel == colours && boxed.alpha != Alpha::none;
            put_number(out, channel, 2);
            put_number(out, channel < colours ? channel_type::colour : is_alpha ? alpha : channel_type::unspecified, 2);
            put_number(out, channel < colours ? channel + 1 : is_alpha ? 0 : channel_type::unspecified, 2);
        }
    });
}

/// Numerator, denominator and power of ten. Whole dots per inch and per centimetre come out exactly.
std::array<int, 3> as_fraction(double value) {
    std::array<int, 3> best{};
    double least_error = value;
    for (const int denominator : {1, 254, 127 * 257}) {
        // Pillow takes the exponent for unsigned, so only the coarsest resolutions get a negative one.
        const int exponent = std::clamp(static_cast<int>(std::ceil(std::log10(value * denominator / 65535))),
                                        value < 100 ? -128 : 0, 127);
        const double unit = std::pow(10.0, exponent) / denominator;
        const double numerator = std::clamp(std::round(value / unit), 1.0, 65535.0);
        if (const double error = std::abs(numerator * unit - value);
            best[0] == 0 || error < least_error - 1e-9 * value) {
            best = {static_cast<int>(numerator), denominator, exponent};
            least_error = error;
        }
    }
    return best;
}

void put_resolution(ByteVector& out, const Resolution& resolution) {
    if (!std::isnormal(resolution.x) || !std::isnormal(resolution.y) || resolution.x < 0 || resolution.y < 0) return;
    const std::array<int, 3> down = as_fraction(resolution.y);
    const std::array<int, 3> across = as_fraction(resolution.x);
    put_box(out, "res ", [&] {
        // The profiles of national libraries ask for that of the capture, for that of display, or for both.
        for (const char* type : {"resc", "resd"}) {
            put_box(out, type, [&] {
                for (const int field : {down[0], down[1], across[0], across[1]}) put_number(out, field, 2);
                for (const int exponent : {down[2], across[2]}) put_number(out, exponent, 1);
            });
        }
    });
}

}  // namespace

void put_header_box(ByteVector& out, const ImageSize& size, Container container, const Metadata& metadata) {
    const BoxedColours boxed(size, metadata);
    const ColourBoxes colours(size, container, boxed.space, metadata);
    put_box(out, "jp2h", [&] {
        put_image_header(out, size, boxed.is_guess || colours.is_unknown());
        colours.put(out);
        put_definitions(out, static_cast<int>(size.components.size()), boxed);
        if (metadata.resolution) put_resolution(out, *metadata.resolution);
    });
}

std::vector<std::string> header_box_warnings(const ImageSize& size, Container container, const Metadata& metadata) {
    const BoxedColours boxed(size, metadata);
    std::vector<std::string> warnings = ColourBoxes(size, container, boxed.space, metadata).warnings();
    if (metadata.icc_profile.empty() && metadata.colour_space == ColourSpace::other) {
        warnings.emplace_back("the colour space has no name in JP2 and JPH, and is marked as unknown");
    }
    if (metadata.alpha != Alpha::none && boxed.alpha == Alpha::none) {
        warnings.emplace_back(
            "the mark of alpha is dropped, since it does not follow the colours; its samples are kept");
    }
    return warnings;
}

}  // namespace pelwave::detail
