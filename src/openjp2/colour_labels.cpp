#include "openjp2/colour_labels.hpp"

#include "openjp2/image.hpp"

namespace pelwave::openjp2 {

namespace {

// T.800, table I.10, and T.801, table M.25.
constexpr std::uint32_t enumerated_cmyk = 12, enumerated_lab = 14, enumerated_srgb = 16, enumerated_grey = 17,
                        enumerated_sycc = 18, enumerated_eycc = 24;

OPJ_COLOR_SPACE space_of(std::uint32_t enumerated) {
    switch (enumerated) {
        case enumerated_cmyk: return OPJ_CLRSPC_CMYK;
        case enumerated_srgb: return OPJ_CLRSPC_SRGB;
        case enumerated_grey: return OPJ_CLRSPC_GRAY;
        case enumerated_sycc: return OPJ_CLRSPC_SYCC;
        case enumerated_eycc: return OPJ_CLRSPC_EYCC;
        default: return OPJ_CLRSPC_UNKNOWN;
    }
}

/// CIELab travels in a profile of length 0: its number, "DEF" if the box has no parameters, and then those.
void set_lab_parameters(const InputFile& file, std::uint64_t first, std::uint64_t end, opj_image_t& image) {
    constexpr std::uint64_t parameters = 7;
    constexpr std::uint32_t defaults = 0x44454600;
    auto* const words = allocate_zeros<std::uint32_t>(2 + parameters);
    image.icc_profile_buf = reinterpret_cast<OPJ_BYTE*>(words);
    const bool has_parameters = end == first + 4 * parameters;
    words[0] = enumerated_lab;
    words[1] = has_parameters ? 0 : defaults;
    for (std::uint64_t index = 0; has_parameters && index < parameters; ++index)
        words[2 + index] = file.number_at(first + 4 * index, 4);
}

std::uint32_t colour_count_of(PelwaveColourSpace space, std::uint32_t channels) {
    if (space == PELWAVE_SPACE_GREY) return 1;
    if (space == PELWAVE_SPACE_CMYK) return 4;
    return space == PELWAVE_SPACE_UNKNOWN || space == PELWAVE_SPACE_OTHER ? channels - 1 : 3;
}

}  // namespace

void set_colour_space(const InputFile& file, opj_image_t& image) {
    constexpr std::uint32_t enumerated_method = 1, profile_method = 2;
    image.color_space = OPJ_CLRSPC_UNKNOWN;
    const PelwaveBox* const box = file.find_box("colr");
    if (box == nullptr) return;
    const std::uint64_t content = file.content_of(*box);
    const std::uint64_t end = std::min(box->offset + box->length, file.length());
    // After the method, the precedence and the approximation.
    const std::uint64_t value = content + 3;
    if (end < value + 4) return;
    const std::uint32_t method = file.number_at(content, 1);
    const std::uint32_t enumerated = method == enumerated_method ? file.number_at(value, 4) : 0;
    image.color_space = space_of(enumerated);
    if (image.icc_profile_buf != nullptr) return;
    if (enumerated == enumerated_lab) set_lab_parameters(file, value + 4, end, image);
    if (method != profile_method) return;
    image.icc_profile_buf = allocate_zeros<OPJ_BYTE>(end - value);
    image.icc_profile_len = end - value;
    file.read(value, {image.icc_profile_buf, image.icc_profile_len});
}

void mark_alpha(const InputFile& file, opj_image_t& image) {
    const PelwaveInfo& info = file.info();
    const std::uint32_t colours = colour_count_of(info.colour_space, image.numcomps);
    // Both count as the box does.
    if (colours < image.numcomps && file.find_box("cdef") != nullptr) image.comps[colours].alpha = info.alpha;
}

void set_labels(const opj_image_t& image, PelwaveEncodeJob& job) {
    const bool has_colours = image.numcomps >= 3;
    job.colour_space = has_colours && image.color_space != OPJ_CLRSPC_GRAY ? PELWAVE_SPACE_RGB : PELWAVE_SPACE_GREY;
    if (has_colours && image.color_space == OPJ_CLRSPC_SYCC) job.colour_space = PELWAVE_SPACE_SYCC;
    if (image.numcomps >= 4 && image.color_space == OPJ_CLRSPC_CMYK) job.colour_space = PELWAVE_SPACE_CMYK;
    if (image.color_space == OPJ_CLRSPC_EYCC) fail(ErrorKind::unsupported, "a JP2 file cannot be labelled e-sYCC");
    const std::uint32_t colours = colour_count_of(job.colour_space, image.numcomps);
    if (colours < image.numcomps && image.comps[colours].alpha != 0) job.alpha = PELWAVE_ALPHA_STRAIGHT;
    job.icc_profile = image.icc_profile_buf;
    job.icc_profile_length = image.icc_profile_len;
}

}  // namespace pelwave::openjp2
