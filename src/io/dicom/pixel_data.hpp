#pragma once

#include <string>
#include <vector>

#include "support/byte_reader.hpp"

// The Pixel Data element (PS3.5, 8.2 and A.4). It is read and written here and not by DCMTK, so that a file of many
// gigabytes is never held whole.
namespace pelwave::detail::dicom {

struct PixelData {
    /// The one value of uncompressed pixels, or else the fragments.
    std::vector<ByteRange> ranges;
    bool is_encapsulated = false;
    /// Whether its VR is OW, whose bytes a big-endian file swaps.
    bool is_in_words = false;
    /// Of encapsulated frames: the first fragment of each, and then the count of fragments.
    std::vector<std::size_t> frame_starts{};
    /// Where the next element starts.
    std::uint64_t end = 0;
    std::vector<std::string> warnings{};
};

/// No ranges if another element starts at `offset`, or none. With `partial` a truncated file gives what it has.
PixelData read_pixel_data(const Source& file, std::uint64_t offset, std::string_view transfer_syntax,
                          std::size_t frames, bool partial);

/// Writes a file's bytes from its start to the end of its Pixel Data, in Explicit VR Little Endian.
class PixelDataWriter {
public:
    /// `frame_bytes` are those of a frame without compression.
    PixelDataWriter(Sink& sink, std::string head, bool is_encapsulated, std::size_t frames, std::uint64_t frame_bytes,
                    int sample_bits);

    void add_frame(ByteSpan bytes);
    void finish(const std::string& tail);

private:
    void put_header(std::uint32_t tag, std::string_view vr, std::uint64_t length);
    void put_number(std::uint64_t value, std::size_t bytes);
    /// Returns where it starts.
    std::uint64_t put_zeros(std::size_t bytes);
    void flush();

    Sink& sink_;
    /// Small fields wait for the next frame.
    std::string waiting_;
    std::uint64_t written_ = 0;
    bool is_encapsulated_;
    /// 4 for the Basic Offset Table, 8 for the extended one, or 0 where the sink cannot go back to fill one in.
    std::size_t offset_bytes_ = 0;
    std::uint64_t offsets_start_ = 0;
    std::uint64_t lengths_start_ = 0;
    std::uint64_t first_fragment_ = 0;
    std::vector<std::uint64_t> offsets_;
    std::vector<std::uint64_t> lengths_;
};

}  // namespace pelwave::detail::dicom
