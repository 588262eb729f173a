#pragma once

#include "support/byte_reader.hpp"
#include "codestream/byte_writer.hpp"

// The bits of packet headers (T.800, B.10.1): most significant first, with only seven in a byte after 0xFF.
namespace pelwave::detail {

class PacketBitReader {
public:
    explicit PacketBitReader(ByteReader& in) : in_(in) {}

    /// Up to 32 bits.
    std::uint32_t read(int count) {
        while (held_ < count) {
            const int width = last_ == 0xFF ? 7 : 8;
            last_ = in_.byte();
            bits_ = bits_ << width | (last_ & ((1U << width) - 1));
            held_ += width;
        }
        held_ -= count;
        return static_cast<std::uint32_t>((bits_ >> held_) & ((std::uint64_t{1} << count) - 1));
    }

    bool bit() { return read(1) != 0; }

    /// A header never ends in 0xFF.
    void finish() {
        if (last_ == 0xFF) in_.byte();
    }

private:
    ByteReader& in_;
    std::uint64_t bits_ = 0;
    int held_ = 0;
    std::uint32_t last_ = 0;
};

class PacketBitWriter {
public:
    explicit PacketBitWriter(ByteVector& out) : out_(out) {}

    /// Up to 32 bits.
    void write(std::uint32_t value, int count) {
        if (held_ > 32) write_whole_bytes();
        bits_ = bits_ << count | value;
        held_ += count;
    }

    void finish() {
        write_whole_bytes();
        if (held_ == 0 && width_ == 8) return;
        write(0, width_ - held_);
        write_whole_bytes();
    }

private:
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
