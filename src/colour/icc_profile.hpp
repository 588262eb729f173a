#pragma once

#include <string>
#include <vector>

#include <pelwave/metadata.hpp>

#include "colour/colorimetry.hpp"

// ICC profiles (ICC.1), as far as the boxes need them. Applying one is Little CMS's work.
namespace pelwave::detail {

/// What a profile's header and tags show.
struct ProfileFacts {
    ColourSpace space = ColourSpace::other;
    /// Why it cannot be true, as in "is truncated"; or empty.
    std::string fault{};
    /// JP2 allows only input and display profiles that are made of curves and a matrix.
    bool is_restricted = false;
};

ProfileFacts profile_facts(std::span<const std::uint8_t> bytes);

/// A display profile with one curve for all colours. Without a gamut it is for grey.
std::vector<std::uint8_t> make_profile(const std::string& name, const std::optional<Gamut>& gamut, const Curve& curve,
                                       const std::optional<ColourDescription>& code_points = std::nullopt);

/// Marks the profiles that `make_profile` makes, in the header's field for their creator.
constexpr std::string_view profile_creator = "pelw";

/// ICC allows its tag for code points in no grey profile, so those get a private one of the same type.
constexpr std::string_view code_points_signature(bool is_grey) {
    return is_grey ? profile_creator : "cicp";
}

}  // namespace pelwave::detail
