#pragma once

#include <pelwave/frame_file.hpp>

namespace pelwave::detail {

/// A binary PNM is P5 or P6, and a marked one starts with a byte order mark.
enum class PictureKind { none, png, dpx, binary_pnm, other_pnm, marked_pnm };

PictureKind picture_kind(std::string_view start);
PictureKind picture_kind(const Source& source);

LoadedPicture read_png(const Source& source);
/// `first` is the place of the letter P.
LoadedPicture read_pnm(const Source& source, std::uint64_t first);

/// Only for a binary PGM or PPM that needs no word said about it.
std::optional<StoredFrame> find_pnm_frame(const Source& source);
/// By its header, which is all that `start` need hold.
std::uint64_t binary_pnm_length(const Source& start);
StoredFrame find_dpx_frame(const Source& source);

/// The depth of the PNG that holds such a picture.
int png_depth(const Shape& shape);

/// These take a picture that `check_writable` has passed.
void write_png(const HostView& picture, Sink& sink);
void write_pnm(const HostView& picture, int channels, Sink& sink);
void write_pgx(const HostView& picture, Sink& sink);

/// One row as these formats store it: interleaved and big-endian, in one byte a sample up to 8 bits and else two.
/// A grey picture is repeated to fill `channels`.
void pack_row(const HostView& picture, std::size_t y, int channels, std::vector<std::uint8_t>& row);

}  // namespace pelwave::detail
