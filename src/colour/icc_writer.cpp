#include <algorithm>
#include <cmath>

#include "codestream/put_box.hpp"
#include "colour/icc_profile.hpp"

namespace pelwave {

using namespace detail;

namespace {

/// Every tag starts with its type and four zeros.
ByteVector icc_tag(std::string_view type) {
    ByteVector tag(type.begin(), type.end());
    put_number(tag, 0, 4);
    return tag;
}

void put_fixed_point(ByteVector& out, const Vector3& values) {
    for (const double value : values) put_number(out, static_cast<std::uint32_t>(std::lround(value * 65536)), 4);
}

ByteVector xyz_tag(const Vector3& xyz) {
    ByteVector tag = icc_tag("XYZ ");
    put_fixed_point(tag, xyz);
    return tag;
}

ByteVector text_tag(std::string_view ascii) {
    ByteVector tag = icc_tag("mluc");
    // One record of 12 bytes, whose UTF-16 starts at byte 28.
    for (const int field : {1, 12}) put_number(tag, field, 4);
    put_all(tag, std::string_view("enUS"));
    for (const std::size_t field : {2 * ascii.size(), std::size_t{28}}) put_number(tag, field, 4);
    for (const char letter : ascii) put_number(tag, static_cast<std::uint8_t>(letter), 2);
    return tag;
}

ByteVector curve_tag(const Curve& curve) {
    // Every 8-bit value is a node.
    constexpr int nodes = 256;
    ByteVector tag = icc_tag("curv");
    put_number(tag, nodes, 4);
    for (int node = 0; node < nodes; ++node)
        put_number(tag, std::lround(65535 * std::clamp(curve(node / (nodes - 1.0)), 0.0, 1.0)), 2);
    return tag;
}

ByteVector profile_header(bool is_grey) {
    ByteVector header(8);
    put_number(header, 0x04400000, 4);  // Version 4.4 brought the tag for code points.
    put_all(header, std::string_view(is_grey ? "mntrGRAYXYZ " : "mntrRGB XYZ "));
    // A fixed date keeps files the same from run to run.
    for (const int field : {2024, 1, 1, 0, 0, 0}) put_number(header, field, 2);
    put_all(header, std::string_view("acsp"));
    header.resize(68);
    put_fixed_point(header, d50_white);
    put_all(header, profile_creator);
    header.resize(128);
    return header;
}

using ProfileTags = std::vector<std::pair<std::string_view, ByteVector>>;

/// Neighbours with the same content share it.
ByteVector with_tags(ByteVector profile, const ProfileTags& tags) {
    put_number(profile, tags.size(), 4);
    const std::size_t data_start = profile.size() + 12 * tags.size();
    ByteVector data;
    std::size_t offset = 0;
    for (std::size_t i = 0; i < tags.size(); ++i) {
        const auto& [signature, content] = tags[i];
        if (i == 0 || content != tags[i - 1].second) {
            offset = data_start + data.size();
            put_all(data, content);
            data.resize((data.size() + 3) / 4 * 4);
        }
        put_all(profile, signature);
        put_number(profile, offset, 4);
        put_number(profile, content.size(), 4);
    }
    put_all(profile, data);
    set_number(profile, 0, profile.size(), 4);
    return profile;
}

}  // namespace

ByteVector detail::make_profile(const std::string& name, const std::optional<Gamut>& gamut, const Curve& curve,
                                const std::optional<ColourDescription>& code_points) {
    ProfileTags tags{{"desc", text_tag(name)}, {"cprt", text_tag("No copyright")}, {"wtpt", xyz_tag(d50_white)}};
    // A curve ends at 1, so any headroom goes into the primaries. That of HDR is clipped.
    const bool keeps_headroom = gamut && code_points && !is_hdr(code_points->transfer);
    const double peak = keeps_headroom ? std::max(curve(1), 1.0) : 1;
    const ByteVector sampled = curve_tag([&](double signal) { return curve(signal) / peak; });
    if (gamut) {
        const Matrix3 adapting = adaptation(gamut->white, d50_white);
        ByteVector& adapted = tags.emplace_back("chad", icc_tag("sf32")).second;
        for (const Vector3& row : adapting) put_fixed_point(adapted, row);
        const Matrix3 to_xyz = product(adapting, gamut->to_xyz);
        tags.emplace_back("rXYZ", xyz_tag(product(to_xyz, Vector3{peak, 0, 0})));
        tags.emplace_back("gXYZ", xyz_tag(product(to_xyz, Vector3{0, peak, 0})));
        tags.emplace_back("bXYZ", xyz_tag(product(to_xyz, Vector3{0, 0, peak})));
        for (const char* signature : {"rTRC", "gTRC", "bTRC"}) tags.emplace_back(signature, sampled);
    } else {
        tags.emplace_back("kTRC", sampled);
    }
    if (code_points) {
        ByteVector& tag = tags.emplace_back(code_points_signature(!gamut), icc_tag("cicp")).second;
        tag.push_back(static_cast<std::uint8_t>(code_points->primaries));
        tag.push_back(static_cast<std::uint8_t>(code_points->transfer));
        tag.push_back(static_cast<std::uint8_t>(code_points->matrix));
        tag.push_back(code_points->full_range ? 1 : 0);
    }
    return with_tags(profile_header(!gamut), tags);
}

std::vector<std::uint8_t> icc_profile_for(const ColourDescription& colour, bool is_grey) {
    const std::optional<Gamut> gamut = gamut_of(colour.primaries);
    const Curve curve = display_curve(colour);
    if (!gamut || !curve || colour.matrix != MatrixCoefficients::identity) return {};
    const Curve limited = [&](double signal) { return curve(std::clamp((255 * signal - 16) / 219, 0.0, 1.0)); };
    return make_profile(to_string(colour), is_grey ? std::nullopt : gamut, colour.full_range ? curve : limited, colour);
}

}  // namespace pelwave
