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
};

/// Finds the frame of a DPX file or of a binary PGM or PPM, which is sure to be whole. Other files give nothing, and
/// are for `read_picture`.
PELWAVE_API std::optional<StoredFrame> find_stored_frame(const Source& source);

/// A file to be written: the header, then the frame in this layout.
struct FrameFile {
    std::string header;
    FrameLayout layout;
};

/// These throw, naming the cause, if the form cannot hold such a frame.
PELWAVE_API FrameFile dpx_file(const FrameLayout& frame, bool big_endian = true, Ratio rate = {});
PELWAVE_API FrameFile pnm_file(const FrameLayout& frame);

}  // namespace pelwave
