#pragma once

#include <openjpeg.h>

#include <cstdint>
#include <span>
#include <vector>

namespace pelwave::openjp2 {

/// What an `opj_stream_t*` points to: the caller's callbacks.
struct Stream {
    static Stream& of(opj_stream_t* handle);

    /// From the position on, up to any stated length.
    [[nodiscard]] std::vector<std::uint8_t> read_rest() const;
    // These return whether they moved all the bytes.
    [[nodiscard]] bool read_at(std::uint64_t offset, std::span<std::uint8_t> target) const;
    [[nodiscard]] bool write_all(std::span<const std::uint8_t> bytes) const;

    bool is_input;
    std::size_t buffer_bytes;
    opj_stream_read_fn read = nullptr;
    opj_stream_write_fn write = nullptr;
    opj_stream_seek_fn seek = nullptr;
    void* user = nullptr;
    opj_stream_free_user_data_fn free_user = nullptr;
    /// 0 if it is unknown.
    std::uint64_t length = 0;

private:
    /// Fewer only at the end.
    [[nodiscard]] std::size_t read_some(std::span<std::uint8_t> target) const;
};

}  // namespace pelwave::openjp2
