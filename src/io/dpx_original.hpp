#pragma once

#include <pelwave/frame_file.hpp>

// `Metadata::dpx`, which is all that a DPX file holds besides its samples. It has
//
//     1 byte       its version, 1
//     3 x 8 bytes  the lengths of the header, the frame and the trailer, big-endian
//     the header, which is all before the frame, and the trailer, which is all after it
//     unless they are all 0, the frame's unused bits: a zlib stream of the frame with its samples set to 0
namespace pelwave::detail::dpx {

/// Fills in the frame's `Metadata::dpx`, and takes back the warnings of what would have been lost. A header or a
/// trailer of over 16 MiB is not kept.
void keep_original(const Source& file, StoredFrame& frame);

class Original {
public:
    /// Throws if it is damaged.
    explicit Original(ByteSpan kept);

    /// With the warnings of what only the header holds.
    [[nodiscard]] const StoredFrame& frame() const { return frame_; }
    /// Takes the frame's bytes, and writes the whole file. The original must outlive it.
    [[nodiscard]] std::unique_ptr<Sink> restoring(Sink& file) const;

private:
    class Restoring;

    std::string header_;
    std::string trailer_;
    std::vector<std::uint8_t> unused_bits_;
    StoredFrame frame_;
};

}  // namespace pelwave::detail::dpx
