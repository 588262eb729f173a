#include "codestream/label_choice.hpp"

#include <cmath>

#include <fmt/core.h>

#include "codestream/colour_boxes.hpp"
#include "colour/colour_tags.hpp"
#include "colour/icc_profile.hpp"

namespace pelwave::detail {

namespace {

bool is_any_of(const ColourLabel& label, std::initializer_list<Enumerated> spaces) {
    return label.enumerated && std::ranges::count(spaces, *label.enumerated) > 0;
}

/// These say no more than a file without a label is taken for.
bool is_plain(const ColourLabel& label) {
    return is_any_of(label, {Enumerated::srgb, Enumerated::grey, Enumerated::sycc});
}

class LabelChoice {
public:
    LabelChoice(Channels& channels, int defined_colours, const Headers& headers)
        : channels_(channels),
          label_(channels.label),
          headers_(headers),
          count_(static_cast<int>(channels.infos.size())),
          defined_colours_(defined_colours),
          has_colour_transform_(headers.parameters.defaults.colour_transform),
          is_subsampled_(is_chroma_subsampled(channels.infos)) {}

    void choose(const std::vector<ColourLabel>& labels) {
        std::vector<const ColourLabel*> ranked;
        ranked.reserve(labels.size());
        for (const ColourLabel& label : labels) ranked.push_back(&label);
        // A space that nothing here can apply comes last.
        std::ranges::stable_sort(ranked, {}, [](const ColourLabel* label) {
            return std::tuple(label->space == ColourSpace::other, -label->precedence, label->approximation);
        });
        const ColourLabel* overruled = !ranked.empty() && !fault_of(*ranked[0]).empty() ? ranked[0] : nullptr;
        std::erase_if(ranked, [&](const ColourLabel* label) { return !fault_of(*label).empty(); });
        if (!ranked.empty()) {
            label_ = *ranked[0];
            for (const ColourLabel* other : std::span(ranked).subspan(1)) take_from(*other);
        } else if (overruled != nullptr) {
            const bool is_inks = overruled->space == ColourSpace::cmyk && count_ >= 4;
            label_ = enumerated_label(is_inks ? Enumerated::cmyk : shown_space());
        }
        if (label_.colour && label_.space == ColourSpace::unknown) set_space(is_ycbcr(*label_.colour));
        const bool is_labelled = !ranked.empty();
        take_comment();
        if (label_.space == ColourSpace::rgb && is_subsampled_) {
            if (is_labelled)
                channels_.warnings.emplace_back(
                    "the file says RGB, but is taken for YCbCr since its chroma is subsampled");
            set_space(true);
        }
        take_cinema_profile();
        label_.colour = normalised(label_.colour, label_.space == ColourSpace::sycc);
        if (label_.colour)
            label_.name = (label_.icc_profile.empty() ? "" : "ICC profile; ") + to_string(*label_.colour);
        channels_.may_end_in_alpha |= !is_labelled && defined_colours_ == 0;
        if (overruled == nullptr) return;
        const std::string what = overruled->enumerated || overruled->name != "ICC profile"
                                     ? "the colour space (" + overruled->name + ")"
                                     : "the ICC profile";
        channels_.warnings.push_back(
            fmt::format("{} {}, so the picture is taken for {}", what, fault_of(*overruled), label_.name));
    }

private:
    /// Three bands of a map or a microscope are rightly marked as grey, but they seldom have 8 bits and no definitions.
    [[nodiscard]] bool shows_colour() const {
        if (count_ < 3 || defined_colours_ > 0) return count_ >= 3 && defined_colours_ == 3;
        return (count_ <= 4 && (has_colour_transform_ || is_subsampled_)) ||
               (count_ == 3 && channels_.infos[0].bits <= 8);
    }

    [[nodiscard]] Enumerated shown_space() const {
        return count_ < 3 || defined_colours_ == 1 ? Enumerated::grey : Enumerated::srgb;
    }

    [[nodiscard]] std::string fault_of(const ColourLabel& label) const {
        if (!label.fault.empty()) return label.fault;
        if (label.colours > count_) return fmt::format("is for {} channels and the file has {}", label.colours, count_);
        if (label.colours == 1 && shows_colour()) return "is for one channel and the file has three colours";
        const int bits = channels_.infos[0].bits;
        if (is_any_of(label, {Enumerated::bi_level, Enumerated::bi_level2}) && bits != 1)
            return fmt::format("is for 1 bit and the file has {}", bits);
        return {};
    }

    [[nodiscard]] bool is_ycbcr(const ColourDescription& colour) const {
        return colour.matrix == MatrixCoefficients::unspecified ? is_subsampled_
                                                                : colour.matrix != MatrixCoefficients::identity;
    }

    /// For a label of grey or RGB, or of nothing.
    void set_space(bool as_ycbcr) {
        const ColourLabel plain =
            enumerated_label(as_ycbcr && shown_space() != Enumerated::grey ? Enumerated::sycc : shown_space());
        label_.space = plain.space;
        label_.colours = plain.colours;
        label_.enumerated = plain.enumerated;
        if (label_.icc_profile.empty()) label_.name = plain.name;
    }

    /// Boxes say the same in several ways, and the metadata holds both a profile and a description.
    void take_from(const ColourLabel& other) {
        if (other.approximation > 2 || other.icc_profile.empty() || other.icc_profile == label_.icc_profile) {
            if (!label_.icc_profile.empty() && !label_.colour && other.space == ColourSpace::unknown) {
                label_.colour = other.colour;
                if (other.colour && label_.space == ColourSpace::rgb) set_space(is_ycbcr(*other.colour));
            }
            return;
        }
        const bool is_of_code_points = label_.space == ColourSpace::unknown && other.space != ColourSpace::cmyk;
        if (label_.icc_profile.empty() &&
            (is_of_code_points || is_any_of(label_, {Enumerated::romm, Enumerated::esrgb}))) {
            label_.icc_profile = other.icc_profile;
            label_.name = other.name;
            label_.enumerated.reset();
        } else if (channels_.unread.empty()) {
            channels_.unread.emplace_back("a second colour box's ICC profile");
        }
    }

    /// The comment says what a raw codestream, or a box that is only near, cannot.
    void take_comment() {
        const auto comment = std::ranges::find_if(
            headers_.comments, [](const std::string& text) { return text.starts_with(video_comment_start); });
        if (comment == headers_.comments.end()) return;
        const TaggedColour tagged = tagged_colour(*comment);
        channels_.may_end_in_alpha = tagged.has_alpha;
        const bool is_unknown = label_.space == ColourSpace::unknown;
        const bool has_room = is_unknown || is_plain(label_) ||
                              (!label_.icc_profile.empty() && (label_.colours == 1 || label_.colours == 3));
        const bool has_chroma = label_.space != ColourSpace::grey && count_ >= 3;
        const bool contradicts =
            tagged.is_ycbcr ? has_chroma && has_colour_transform_ : label_.space == ColourSpace::sycc;
        if (label_.colour || !has_room || contradicts || (!tagged.colour && !tagged.is_ycbcr)) return;
        label_.colour = tagged.colour;
        if (is_unknown || (tagged.is_ycbcr && has_chroma)) set_space(tagged.is_ycbcr);
    }

    /// Most writers, the first pelwave among them, put a cinema frame into boxes that say sRGB.
    void take_cinema_profile() {
        if (!is_cinema_profile(headers_.parameters.size.rsiz) || label_.enumerated != Enumerated::srgb ||
            label_.colour || !label_.icc_profile.empty()) {
            return;
        }
        label_.colour = cinema_colour;
        channels_.warnings.emplace_back("the file says sRGB, but is taken for X'Y'Z' since it has a cinema profile");
    }

    Channels& channels_;
    ColourLabel& label_;
    const Headers& headers_;
    int count_;
    int defined_colours_;
    bool has_colour_transform_;
    bool is_subsampled_;
};

/// ISO 22028-2.
std::vector<std::uint8_t> romm_profile() {
    return make_profile("ROMM-RGB", gamut_of({0.7347, 0.2653, 0.1596, 0.8404, 0.0366, 0.0001}, d50_white),
                        [](double signal) { return signal < 1 / 32.0 ? signal / 16 : std::pow(signal, 1.8); });
}

/// PIMA 7667 puts sRGB's black at 384 of 10 bits, and its white at 894.
std::vector<std::uint8_t> esrgb_profile(int bits) {
    return make_profile("e-sRGB within sRGB", gamut_of(ColourPrimaries::bt709), [bits](double signal) {
        return srgb_light((signal * (1024 - std::ldexp(1, 10 - bits)) - 384) / 510);
    });
}

}  // namespace

void choose_label(Channels& channels, const std::vector<ColourLabel>& labels, int defined_colours,
                  const Headers& headers) {
    LabelChoice(channels, defined_colours, headers).choose(labels);
}

void complete_label(Channels& channels) {
    ColourLabel& label = channels.label;
    const std::vector<ComponentInfo>& infos = channels.infos;
    if (label.enumerated == Enumerated::romm) label.icc_profile = romm_profile();
    if (label.enumerated == Enumerated::esrgb) label.icc_profile = esrgb_profile(infos[0].bits);
    if ((label.space == ColourSpace::other && label.icc_profile.empty()) ||
        is_any_of(label, {Enumerated::romm, Enumerated::esrgb, Enumerated::esycc})) {
        channels.unread.push_back(fmt::format("the name of the colour space ({})", label.name));
    }
    if (label.space == ColourSpace::lab && !label.lab) {
        // The defaults of T.801, M.11.7.4.1.
        const auto share = [&](std::size_t channel, double part) {
            const ComponentInfo& info = infos[channel];
            return info.is_signed ? 0 : static_cast<std::uint32_t>(std::ldexp(part, std::min(info.bits, 32)));
        };
        label.lab = {100, 0, 170, share(1, 0.5), 200, share(2, 0.375), illuminant_d50};
    }
}

}  // namespace pelwave::detail
