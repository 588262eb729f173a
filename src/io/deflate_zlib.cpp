#ifndef PELWAVE_HAS_ISAL

#include <zlib.h>

#include "io/deflate.hpp"

namespace pelwave::detail {

void append_deflated(ByteSpan bytes, std::vector<std::uint8_t>& stream) {
    // The default level takes several times as long, for a few percent.
    constexpr int level = 2;
    constexpr int memory_level = 8;
    constexpr std::size_t flush_bytes = 16;
    z_stream state{};
    if (deflateInit2(&state, level, Z_DEFLATED, -MAX_WBITS, memory_level, Z_FILTERED) != Z_OK) throw std::bad_alloc();
    const std::unique_ptr<z_stream, decltype(&deflateEnd)> owner(&state, deflateEnd);
    const std::size_t start = stream.size();
    stream.resize(start + deflateBound(&state, bytes.size()) + flush_bytes);
    state.next_in = const_cast<std::uint8_t*>(bytes.data());
    state.avail_in = static_cast<uInt>(bytes.size());
    state.next_out = &stream[start];
    state.avail_out = static_cast<uInt>(stream.size() - start);
    deflate(&state, Z_SYNC_FLUSH);
    stream.resize(start + state.total_out);
}

// zlib takes a null pointer, which an empty span may have, as a call for the starting value.
std::uint32_t crc32_after(std::uint32_t crc, ByteSpan bytes) {
    return bytes.empty() ? crc : crc32_z(crc, bytes.data(), bytes.size());
}

std::uint32_t adler32_after(std::uint32_t adler, ByteSpan bytes) {
    return bytes.empty() ? adler : adler32_z(adler, bytes.data(), bytes.size());
}

struct Inflater::State : z_stream {};

Inflater::Inflater() : state_(std::make_unique<State>()) {
    if (inflateInit(state_.get()) != Z_OK) throw std::bad_alloc();
}

Inflater::~Inflater() {
    inflateEnd(state_.get());
}

Inflater::Status Inflater::inflate(ByteSpan& input, WritableBytes& output) {
    state_->next_in = const_cast<std::uint8_t*>(input.data());
    state_->avail_in = static_cast<uInt>(input.size());
    state_->next_out = output.data();
    state_->avail_out = static_cast<uInt>(output.size());
    const int status = ::inflate(state_.get(), Z_NO_FLUSH);
    input = input.last(state_->avail_in);
    output = output.last(state_->avail_out);
    if (status == Z_STREAM_END) return Status::finished;
    return status == Z_OK || status == Z_BUF_ERROR ? Status::unfinished : Status::corrupt;
}

}  // namespace pelwave::detail

#endif
