#include <pelwave/colour_description.hpp>

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "colour/colorimetry.hpp"
#include "support/fail.hpp"

namespace pelwave {

using namespace detail;

namespace {

template <typename Code>
std::string code_name(Code code, const std::map<int, const char*>& names, const char* what) {
    const auto found = names.find(static_cast<int>(code));
    if (found == names.end()) return fmt::format("{} {} of H.273", what, static_cast<int>(code));
    return fmt::format("{} {}", found->second, what);
}

/// What one word of a name says.
struct NameWord {
    std::vector<std::string_view> spellings;
    /// With its own transfer, and the matrix of its Y'CbCr.
    std::optional<ColourDescription> standard = std::nullopt;
    std::optional<TransferCurve> transfer = std::nullopt;
    std::optional<bool> full_range = std::nullopt;
};

const std::vector<NameWord>& name_words() {
    using P = ColourPrimaries;
    using T = TransferCurve;
    using M = MatrixCoefficients;
    using D = ColourDescription;
    static const std::vector<NameWord> words{
        {{"srgb"}, sycc_colour},
        {{"709", "1886"}, D{P::bt709, T::bt709, M::bt709}},
        {{"601", "601525", "601ntsc", "ntsc", "170m"}, D{P::bt601_525, T::bt601, M::bt601}},
        {{"601625", "601pal", "pal", "470bg"}, D{P::bt601_625, T::bt601, M::bt601}},
        {{"2020", "2020nc", "2020ncl"}, D{P::bt2020, T::bt709, M::bt2020}},
        {{"2100"}, D{P::bt2020, T::unspecified, M::bt2020}},
        {{"p3d65", "dcip3d65"}, D{P::p3_d65, T::dci, M::bt709}},
        {{"displayp3"}, D{P::p3_d65, T::srgb, M::bt709}},
        {{"dcip3", "p3dci"}, D{P::dci_p3, T::dci, M::bt709}},
        {{"xyz", "dcixyz", "ciexyz", "dcdm"}, D{P::xyz, T::dci, M::bt709}},
        {.spellings = {"linear", "lin"}, .transfer = T::linear},
        {.spellings = {"pq", "2084", "hdr10"}, .transfer = T::pq},
        {.spellings = {"hlg", "aribstdb67"}, .transfer = T::hlg},
        {.spellings = {"gamma22"}, .transfer = T::gamma22},
        {.spellings = {"gamma26"}, .transfer = T::dci},
        {.spellings = {"gamma28"}, .transfer = T::gamma28},
        {.spellings = {"full", "pc"}, .full_range = true},
        {.spellings = {"limited", "video", "tv", "legal", "narrow"}, .full_range = false},
        {{"itu", "itur", "rec", "bt", "smpte", "st", "range"}},
    };
    return words;
}

std::string letters_and_digits(std::string_view text) {
    std::string kept;
    for (const char letter : text) {
        if (letter >= 'A' && letter <= 'Z') kept += static_cast<char>(letter - 'A' + 'a');
        if ((letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9')) kept += letter;
    }
    return kept;
}

/// All that the words say together. Nothing if one is unknown, or two say the same kind of thing.
std::optional<NameWord> read_name(std::string_view rest) {
    NameWord said;
    const auto take = [](auto& into, const auto& from) { return !from || (!into && (into = from).has_value()); };
    while (!rest.empty()) {
        const NameWord* word = nullptr;
        std::size_t length = 0;
        for (const NameWord& candidate : name_words()) {
            for (const std::string_view spelling : candidate.spellings) {
                if (spelling.size() > length && rest.starts_with(spelling))
                    std::tie(word, length) = std::pair(&candidate, spelling.size());
            }
        }
        if (word == nullptr || !take(said.standard, word->standard) || !take(said.transfer, word->transfer) ||
            !take(said.full_range, word->full_range)) {
            return std::nullopt;
        }
        rest.remove_prefix(length);
    }
    return said.standard || said.transfer ? std::optional(said) : std::nullopt;
}

}  // namespace

std::string to_string(const ColourDescription& colour) {
    static const std::map<int, const char*> primaries{{1, "BT.709"},     {2, "unspecified"}, {5, "BT.601-625"},
                                                      {6, "BT.601-525"}, {9, "BT.2020"},     {10, "XYZ"},
                                                      {11, "DCI-P3"},    {12, "P3-D65"}};
    static const std::map<int, const char*> transfers{
        {1, "BT.709"},       {2, "unspecified"}, {4, "gamma 2.2"},  {5, "gamma 2.8"}, {6, "BT.601"},
        {8, "linear"},       {9, "logarithmic"}, {13, "sRGB"},      {14, "BT.2020"},  {15, "BT.2020"},
        {10, "logarithmic"}, {16, "PQ"},         {17, "gamma 2.6"}, {18, "HLG"}};
    static const std::map<int, const char*> matrices{{1, "BT.709"}, {2, "unspecified"}, {5, "BT.601"}, {6, "BT.601"},
                                                     {8, "YCgCo"},  {9, "BT.2020"},     {14, "ICtCp"}};
    const bool is_rgb = colour.matrix == MatrixCoefficients::identity;
    return fmt::format("{}, {}, {}{} range", code_name(colour.primaries, primaries, "primaries"),
                       code_name(colour.transfer, transfers, "transfer"),
                       is_rgb ? "" : code_name(colour.matrix, matrices, "matrix") + ", ",
                       colour.full_range ? "full" : "limited");
}

std::vector<std::string> colour_names() {
    return {"srgb",        "rec709",     "rec601", "rec601-625", "rec2020", "rec2100-pq",
            "rec2100-hlg", "display-p3", "p3-d65", "dci-p3",     "xyz",     "linear"};
}

ColourDescription named_colour(std::string_view name, bool is_ycbcr, std::optional<bool> full_range) {
    const std::optional<NameWord> said = read_name(letters_and_digits(name));
    ColourDescription colour;
    if (said) {
        const bool is_hdr_alone = !said->standard && is_hdr(said->transfer.value_or(TransferCurve::unspecified));
        constexpr ColourDescription bt2100{ColourPrimaries::bt2020, TransferCurve::pq, MatrixCoefficients::bt2020};
        colour = said->standard.value_or(is_hdr_alone ? bt2100 : sycc_colour);
        colour.transfer = said->transfer.value_or(colour.transfer);
    }
    if (!said || colour.transfer == TransferCurve::unspecified) {
        fail(ErrorKind::argument,
             "there is no colour '{}'; the choices are {}, to which -linear, -pq, -hlg, -full or -limited may be added",
             name, fmt::join(colour_names(), ", "));
    }
    const bool is_video =
        colour.transfer == TransferCurve::bt709 || colour.transfer == TransferCurve::bt601 || is_hdr(colour.transfer);
    colour.full_range = said->full_range.value_or(!is_video || full_range.value_or(!is_ycbcr));
    if (!is_ycbcr) colour.matrix = MatrixCoefficients::identity;
    return colour;
}

}  // namespace pelwave
