#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <pelwave/stream.hpp>

namespace pelwave::detail {

struct ByteRange {
    std::uint64_t begin = 0;
    std::uint64_t end = 0;

    [[nodiscard]] std::uint64_t size() const { return end - begin; }
};

/// What lies past the source's end is zero.
void read_or_zeros(const Source& source, std::uint64_t offset, std::span<std::uint8_t> target);

/// Reads big-endian fields from a range of a source: in place if it is memory, else through a small window.
class ByteReader {
public:
    /// `what` names the range in the error for reading past its end, which is "cut short" only at the source's end.
    ByteReader(const Source& source, ByteRange range, const char* what);
    ByteReader(const ByteReader&) = delete;
    ByteReader& operator=(const ByteReader&) = delete;

    [[nodiscard]] std::uint64_t position() const { return window_end_ - static_cast<std::uint64_t>(limit_ - next_); }
    [[nodiscard]] std::uint64_t left() const { return end_ - position(); }

    std::uint8_t byte() {
        if (next_ == limit_) refill();
        return *next_++;
    }

    std::uint64_t number(int bytes) {
        std::uint64_t value = 0;
        for (int i = 0; i < bytes; ++i) value = value << 8 | byte();
        return value;
    }
    int u16() { return static_cast<int>(number(2)); }
    std::uint32_t u32() { return static_cast<std::uint32_t>(number(4)); }

    /// Passes over the next bytes and says where they are.
    ByteRange take(std::uint64_t count) {
        const std::uint64_t start = position();
        if (count <= buffered().size()) {
            next_ += count;
        } else {
            if (count > left()) fail_past_end();
            seek(start + count);
        }
        return {start, start + count};
    }

    /// Passes over a marker if it comes next.
    bool take_marker(std::uint16_t code);

    std::string text(std::uint64_t count);
    void append_rest_to(std::vector<std::uint8_t>& target);

    /// For a place within the range.
    void seek(std::uint64_t place);

    /// The next bytes, as far as they are at hand.
    [[nodiscard]] ByteSpan buffered() const { return {next_, limit_}; }
    void skip_buffered(std::size_t count) { next_ += count; }

private:
    void refill();
    [[noreturn]] void fail_past_end() const;

    const Source& source_;
    std::uint64_t end_;
    const char* what_;
    std::vector<std::uint8_t> window_;
    std::uint64_t window_end_ = 0;
    const std::uint8_t* first_ = nullptr;
    const std::uint8_t* next_ = nullptr;
    const std::uint8_t* limit_ = nullptr;
};

}  // namespace pelwave::detail
