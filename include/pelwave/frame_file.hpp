#pragma once

#include <optional>
#include <string>
#include <vector>

#include <pelwave/export.hpp>
#include <pelwave/picture_file.hpp>
#include <pelwave/y4m.hpp>

// Files that are a header and then a frame's bytes, which can go between the disk and the codec untouched.
// These functions are in the library pelwave::io.
namespace pelwave {

struct StoredFrame {
    FrameLayout layout;
    std::uint64_t offset = 0;
    std::vector<std::string> warnings{};
    /// Only TIFF and DPX have any.
    Metadata metadata{};
    /// Frames a second, where a DPX file states them.
    Ratio rate{};
};

/// Finds the frame of a DPX file or of a binary PGM or PPM, which is sure to be whole. Other files give nothing, and
/// are for `read_picture`.
PELWAVE_API std::optional<StoredFrame> find_stored_frame(const Source& source);

/// The same for a page of a TIFF whose samples need no work: integers of 8 or 16 bits without compression, in strips
/// that follow each other, and either in planes or with up to four components. The samples, metadata, warnings and
/// errors are those of `read_picture`. Other pages and other files give nothing.
PELWAVE_API std::optional<StoredFrame> find_stored_tiff(const Source& source, std::size_t page = 0);

/// A file to be written: the header, then the frame in this layout.
struct FrameFile {
    std::string header;
    FrameLayout layout;
    /// What a DPX file does not carry of its metadata.
    std::vector<std::string> warnings{};
};

/// These throw, naming the cause, if the form cannot hold such a frame.
PELWAVE_API FrameFile dpx_file(const FrameLayout& frame, bool big_endian = true, Ratio rate = {},
                               const Metadata& metadata = {});
PELWAVE_API FrameFile pnm_file(const FrameLayout& frame);

/// The file that `write_picture` would write, with the losses that `check_writable` names. The layout is plain and
/// interleaved. Gives nothing for subsampled chroma, more than four components, samples that TIFF packs, or
/// CIELab, whose a* and b* it stores signed.
PELWAVE_API std::optional<FrameFile> tiff_file(const FrameLayout& frame, const Metadata& metadata = {},
                                               const PictureWriteOptions& options = {});

}  // namespace pelwave
