#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <pelwave/host_view.hpp>
#include <pelwave/stream.hpp>

// These functions are in the library pelwave::io.
namespace pelwave {

enum class PictureForm { png, pgm, ppm, pnm, pgx };

/// The form that a file name's extension stands for, in any case. Throws if there is none.
PictureForm picture_form(const std::filesystem::path& path);

/// With its dot.
std::string lower_case_extension(const std::filesystem::path& path);

struct LoadedPicture {
    HostImage pixels;
    /// What the file held that the pixels do not.
    std::vector<std::string> warnings;
};

/// Reads PNG, PNM or DPX, told by content. Samples are never rescaled; a palette and a transparent colour are expanded.
LoadedPicture read_picture(const Source& source);

/// The length of the next picture in a stream, or 0 if none starts here. PNG, DPX or binary PGM and PPM files may
/// follow each other; the last picture takes all that is left.
std::uint64_t next_picture_length(InputStream& stream);

/// Throws, naming the cause, if the form cannot hold such a picture. Returns warnings if it holds it imperfectly.
std::vector<std::string> check_writable(const Shape& shape, PictureForm form);

/// Samples are never rescaled.
void write_picture(const HostView& picture, PictureForm form, Sink& sink);

}  // namespace pelwave
