#include "flag_advice.hpp"

#include <string_view>

namespace pelwave::cli {

namespace {

struct Advice {
    std::string_view library;
    std::string_view command;
    /// Whether a picture's description follows. All other advice ends its message.
    bool precedes_picture = false;
};

constexpr Advice all_advice[] = {
    {"(limits.samples)", "(--max-samples)"},
    {"(limits.tiles)", "(--max-tiles)"},
    {"(limits.components)", "(--max-components)"},
    {"(limits.resolutions)", "(--max-resolutions)"},
    {"(limits.precincts)", "(--max-precincts)"},
    {"(limits.blocks)", "(--max-blocks)"},
    {"(limits.packets)", "(--max-packets)"},
    {"(limits.boxes)", "(--max-boxes)"},
    {"(limits.box_depth)", "(--max-box-depth)"},
    {"decode without colours=srgb", "decode without --srgb"},
    {"or finished (colours=srgb)", "or finished (--srgb)"},
    {"colours=srgb makes RGB of them", "--srgb makes RGB of them"},
    {"colours=srgb makes RGB of it), and the picture is ", "--srgb makes RGB of it), and the picture is ", true},
    {"the option partial decodes what there is", "--partial decodes what there is"},
    {"colours=srgb converts it", "--srgb converts it"},
    {"the option input_colour says otherwise", "--input-colour says otherwise"},
    {"the option input_colour does", "--input-colour does"},
    {"the option rate says otherwise", "--fps says otherwise"},
    {"raw, interleaved and byte_order do not apply to transcoding, and the option rate is only for .mxf",
     "when transcoding, --fps is only for .mxf"},
    {"the option unpacked stores them unscaled in whole bytes", "--unpacked stores them unscaled in whole bytes"},
    {"the option recursive takes them", "--recursive takes them"},
    {"jobs=1 needs the least", "--jobs 1 needs the least"},
    {"the option skip_existing needs files as its output, not a pipe",
     "--skip-existing needs files as its output, not a pipe"},
    {"the option 'to' asks for; a folder's name can end in /", "--to asks for; a folder's name can end in /"},
    {"the option cloud_optimised is for .tif", "--cog is for .tif"},
    {"the option size needs a width and a height above 0", "--resize needs a width and a height above 0"},
    {"filter=nearest does not", "--filter nearest does not"},
    {"bpp caps each tile", "--bpp caps each tile"},
    {"the option interleaved is for .raw and .yuv", "--interleaved is for .raw and .yuv"},
    {"the option byte_order is for .raw, .yuv and .dpx", "--byte-order is for .raw, .yuv and .dpx"},
    {"give their layout in the option raw", "give their --size, --layout and --bits"},
    {"this format has a header, and the option raw does not apply",
     "this form has a header, and the flags of raw samples do not apply"},
};

/// As in "2x2, YCbCr 4:2:0, 8-bit unsigned". What follows a file's name has a ": ", or ends otherwise.
bool is_picture(std::string_view text) {
    return text.ends_with("signed") && text.find(": ") == text.npos;
}

}  // namespace

// Advice counts only at the end of a message, where no file's name is, so that a name that reads like it stays as it
// is.
std::string with_flags(std::string message) {
    for (const Advice& advice : all_advice) {
        const std::size_t start = message.rfind(advice.library);
        if (start == message.npos) continue;
        const std::string_view rest = std::string_view(message).substr(start + advice.library.size());
        if (advice.precedes_picture ? is_picture(rest) : rest.empty())
            return message.replace(start, advice.library.size(), advice.command);
    }
    return message;
}

}  // namespace pelwave::cli
