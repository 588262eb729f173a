#pragma once

#include "codestream/byte_writer.hpp"
#include "codestream/header_labels.hpp"
#include "codestream/parameters.hpp"
#include "support/byte_reader.hpp"

// The colour specification box (T.800, I.5.3.3; T.801, M.11.7.2; T.814, D.4).
namespace pelwave::detail {

ColourLabel read_colour_box(ByteReader& content);
ColourLabel enumerated_label(Enumerated space);
ColourLabel profile_label(std::vector<std::uint8_t> icc_profile);

/// The parameters for Lab as ICC codes it, which is what `ColourSpace::lab` stands for.
LabParameters icc_lab_parameters(const std::array<int, 3>& bits);

constexpr std::uint32_t illuminant_d50 = 'D' << 16 | '5' << 8 | '0';
constexpr std::uint32_t illuminant_d65 = 'D' << 16 | '6' << 8 | '5';

/// The boxes that say what the colours are: H.273's code points where they are allowed or needed, and then the nearest
/// that any reader of JP2 knows.
class ColourBoxes {
public:
    /// The picture has components for `space`. The size and the metadata must outlive this.
    ColourBoxes(const ImageSize& size, Container container, ColourSpace space, const Metadata& metadata);

    /// Whether the image header box must mark the colour space as unknown.
    [[nodiscard]] bool is_unknown() const { return is_unknown_; }
    void put(ByteVector& out) const;
    [[nodiscard]] std::vector<std::string> warnings() const;

private:
    void plan_ycbcr(const ColourDescription& colour);
    void plan_rgb(const ColourDescription& colour);
    [[nodiscard]] const ByteVector& profile() const {
        return made_profile_.empty() ? metadata_.icc_profile : made_profile_;
    }

    const ImageSize& size_;
    const Metadata& metadata_;
    bool is_jph_;
    ColourSpace space_;
    std::optional<ColourDescription> colour_;
    bool has_code_points_ = false;
    ByteVector made_profile_;
    /// It counts only without a profile.
    std::optional<Enumerated> enumerated_;
    bool is_approximate_ = false;
    bool is_unknown_ = false;
};

}  // namespace pelwave::detail
