#include <algorithm>
#include <cmath>

#include "colour/icc_profile.hpp"

namespace pelwave {

using namespace detail;

namespace {

/// Untrusted bytes, of which every field past the end is empty or 0.
class ProfileBytes {
public:
    explicit ProfileBytes(std::span<const std::uint8_t> bytes = {}) : bytes_(bytes) {}

    [[nodiscard]] std::size_t size() const { return bytes_.size(); }

    [[nodiscard]] std::uint32_t number(std::size_t offset, std::size_t count = 4) const {
        std::uint32_t value = 0;
        for (const std::uint8_t byte : part(offset, count)) value = value << 8 | byte;
        return value;
    }

    [[nodiscard]] std::string signature(std::size_t offset) const {
        const std::span letters = part(offset, 4);
        return {letters.begin(), letters.end()};
    }

    [[nodiscard]] ProfileBytes tag(std::string_view name) const {
        const std::size_t end = std::min(size(), table_start + entry_bytes * number(table_start - 4));
        for (std::size_t entry = table_start; entry < end; entry += entry_bytes) {
            if (signature(entry) == name) return ProfileBytes(part(number(entry + 4), number(entry + 8)));
        }
        return ProfileBytes();
    }

    static constexpr std::size_t table_start = 132;
    static constexpr std::size_t entry_bytes = 12;

private:
    [[nodiscard]] std::span<const std::uint8_t> part(std::size_t offset, std::size_t count) const {
        return offset <= size() && count <= size() - offset ? bytes_.subspan(offset, count) : bytes_.first(0);
    }

    std::span<const std::uint8_t> bytes_;
};

bool is_curve(const ProfileBytes& tag) {
    const std::string type = tag.signature(0);
    return type == "para" ? tag.size() >= 16 : type == "curv" && tag.size() >= 12 + 2 * std::size_t{tag.number(8)};
}

/// They must span a space, and add up to something like white.
bool has_primaries(const ProfileBytes& profile) {
    Matrix3 to_xyz{};
    for (std::size_t column = 0; column < 3; ++column) {
        const ProfileBytes tag = profile.tag(std::array{"rXYZ", "gXYZ", "bXYZ"}[column]);
        for (std::size_t row = 0; row < 3; ++row)
            to_xyz[row][column] = static_cast<std::int32_t>(tag.number(8 + 4 * row)) / 65536.0;
    }
    return std::abs(determinant(to_xyz)) > 1e-3 &&
           std::ranges::all_of(product(to_xyz, Vector3{1, 1, 1}), [](double sum) { return sum > 0.2 && sum < 5; });
}

std::string profile_fault(const ProfileBytes& profile, ColourSpace space, bool has_table) {
    if (profile.signature(36) != "acsp") return "is not one";
    if (profile.size() < std::max<std::size_t>(profile.number(0), ProfileBytes::table_start)) return "is truncated";
    if (has_table || space == ColourSpace::other) return {};
    if (space == ColourSpace::cmyk) return "has no table for its inks";
    if (space == ColourSpace::grey) return is_curve(profile.tag("kTRC")) ? "" : "has no tone curve";
    for (const char* name : {"rTRC", "gTRC", "bTRC"}) {
        if (!is_curve(profile.tag(name))) return "has no tone curves";
    }
    return has_primaries(profile) ? "" : "has no real primaries";
}

}  // namespace

ProfileFacts detail::profile_facts(std::span<const std::uint8_t> bytes) {
    const ProfileBytes profile(bytes);
    const std::string kind = profile.signature(12);
    const std::string data = profile.signature(16);
    const ColourSpace space = data == "RGB "   ? ColourSpace::rgb
                              : data == "GRAY" ? ColourSpace::grey
                              : data == "CMYK" ? ColourSpace::cmyk
                                               : ColourSpace::other;
    const bool has_table = std::ranges::any_of(std::array{"A2B0", "A2B1", "A2B2", "D2B0"},
                                               [&](const char* name) { return profile.tag(name).size() > 0; });
    return {space, profile_fault(profile, space, has_table),
            (kind == "scnr" || kind == "mntr") && (space == ColourSpace::rgb || space == ColourSpace::grey) &&
                profile.signature(20) == "XYZ " && !has_table};
}

std::optional<ColourDescription> description_in(std::span<const std::uint8_t> icc_profile) {
    const ProfileBytes profile(icc_profile);
    if (profile.signature(80) != profile_creator) return std::nullopt;
    const ProfileBytes tag = profile.tag(code_points_signature(profile.signature(16) == "GRAY"));
    if (tag.size() < 12) return std::nullopt;
    return ColourDescription{static_cast<ColourPrimaries>(tag.number(8, 1)),
                             static_cast<TransferCurve>(tag.number(9, 1)), MatrixCoefficients::identity,
                             tag.number(11, 1) != 0};
}

}  // namespace pelwave
