#pragma once

#include <algorithm>
#include <bit>

#include "codestream/byte_writer.hpp"
#include "support/byte_reader.hpp"

// The bits of packet headers (T.800, B.10.1): most significant first, with only seven in a byte after 0xFF.
// A frame has thousands of blocks and only a fraction of a millisecond, so both sides work a word at a time.
namespace pelwave::detail {

constexpr bool has_byte_of_ones(std::uint32_t word) {
    return (((word & 0x7F7F7F7F) + 0x01010101) & word & 0x80808080) != 0;
}

/// Reads ahead of what it hands out, until `finish`.
class PacketBitReader {
public:
    explicit PacketBitReader(ByteReader& in) : in_(in) {}

    /// Up to 32 bits.
    std::uint32_t read(int count) {
        if (held_ < count) refill(count);
        const auto value = static_cast<std::uint32_t>(bits_ >> 1 >> (63 - count));
        drop(count);
        return value;
    }

    bool bit() { return read(1) != 0; }

    /// Counts the bits that equal `value`, up to `most`. If there are fewer, it takes the one that ends them too.
    int run_of(bool value, int most) {
        for (int count = 0;; refill(1)) {
            const int run = std::min(std::countl_zero((value ? ~bits_ : bits_) | 1), held_);
            if (count + run >= most) {
                drop(most - count);
                return most;
            }
            count += run;
            const bool ended = run < held_;
            drop(ended ? run + 1 : run);
            if (ended) return count;
        }
    }

    /// Gives back the bytes that were not touched. A header never ends in 0xFF.
    void finish() {
        for (; held_ >= width_after(recent_ >> 8); recent_ >>= 8) {
            held_ -= width_after(recent_ >> 8);
            in_.seek(in_.position() - 1);
        }
        if (width_after(recent_) == 7) in_.byte();
    }

private:
    static int width_after(std::uint64_t byte) { return (byte & 0xFF) == 0xFF ? 7 : 8; }

    void drop(int count) {
        bits_ <<= count;
        held_ -= count;
    }

    void append(std::uint32_t bytes, int count, int width) {
        held_ += width;
        bits_ |= (bytes & ((std::uint64_t{1} << width) - 1)) << (64 - held_);
        recent_ = recent_ << (8 * count) | bytes;
    }

    /// For fewer than 32 held bits.
    void refill(int needed) {
        if (const ByteSpan next = in_.buffered(); next.size() >= 4 && width_after(recent_) == 8) {
            const std::uint32_t word = std::uint32_t{next[0]} << 24 | next[1] << 16 | next[2] << 8 | next[3];
            if (!has_byte_of_ones(word)) {
                in_.skip_buffered(4);
                return append(word, 4, 32);
            }
        }
        while (held_ < needed) append(in_.byte(), 1, width_after(recent_));
    }

    ByteReader& in_;
    /// The next bit is the highest.
    std::uint64_t bits_ = 0;
    int held_ = 0;
    /// The last eight bytes as they came.
    std::uint64_t recent_ = 0;
};

class PacketBitWriter {
public:
    explicit PacketBitWriter(ByteVector& out) : out_(out) {}

    /// Up to 32 bits.
    void write(std::uint32_t value, int count) {
        bits_ = bits_ << count | value;
        held_ += count;
        if (held_ >= 32) write_word();
    }

    /// Any number of zeros, and then a one if `ended`.
    void write_zeros(int count, bool ended) {
        for (; count > 31; count -= 31) write(0, 31);
        write(ended ? 1 : 0, count + (ended ? 1 : 0));
    }

    void finish() {
        write_whole_bytes();
        if (held_ == 0 && width_ == 8) return;
        write(0, width_ - held_);
        write_whole_bytes();
    }

private:
    void write_word() {
        const auto word = static_cast<std::uint32_t>(bits_ >> (held_ - 32));
        if (width_ != 8 || has_byte_of_ones(word)) return write_whole_bytes();
        held_ -= 32;
        for (const int shift : {24, 16, 8, 0}) out_.push_back(static_cast<std::uint8_t>(word >> shift));
    }

    void write_whole_bytes() {
        while (held_ >= width_) {
            held_ -= width_;
            const auto byte = static_cast<std::uint8_t>((bits_ >> held_) & ((1U << width_) - 1));
            out_.push_back(byte);
            width_ = byte == 0xFF ? 7 : 8;
        }
    }

    ByteVector& out_;
    std::uint64_t bits_ = 0;
    int held_ = 0;
    int width_ = 8;
};

}  // namespace pelwave::detail
