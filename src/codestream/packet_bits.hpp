#pragma once

#include <algorithm>
#include <bit>
#include <cstring>

#include "codestream/byte_writer.hpp"
#include "support/byte_reader.hpp"

// The bits of packet headers (T.800, B.10.1): most significant first, with only seven in a byte after 0xFF.
// A frame has thousands of blocks and only a fraction of a millisecond, and such bytes come at random in every few
// words. So both sides take up to seven bytes at a time, as far as the first 0xFF, without a branch.
namespace pelwave::detail {

static_assert(std::endian::native == std::endian::little);

inline std::uint64_t load_big_endian(const std::uint8_t* bytes) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes, sizeof word);
    return __builtin_bswap64(word);
}

inline void store_big_endian(std::uint8_t* bytes, std::uint64_t word) {
    word = __builtin_bswap64(word);
    std::memcpy(bytes, &word, sizeof word);
}

/// How many bytes of a word, from the highest, reach through its first 0xFF. Above 7 if none of the first seven is one.
constexpr int bytes_through_ones(std::uint64_t word) {
    const std::uint64_t marks = ((word & 0x7F7F7F7F7F7F7F7F) + 0x0101010101010101) & word & 0x8080808080808080;
    return std::countl_zero(marks | 1) / 8 + 1;
}

/// Reads ahead of what it hands out, until `finish`. A local copy stays in registers.
class PacketBitReader {
public:
    explicit PacketBitReader(ByteReader& in) : in_(&in) {}

    /// Makes the next few reads cheap.
    void read_ahead() {
        const ByteSpan next = in_->buffered();
        if (next.size() < 8) return;
        const std::uint64_t word = load_big_endian(next.data());
        const int count = std::min((most_held - held_) >> 3, bytes_through_ones(word));
        const int stuffed = std::min(count, 8 - width_after(recent_));
        const std::uint64_t taken = word & ~(~std::uint64_t{0} >> (8 * count));
        bits_ |= taken << stuffed >> held_;
        held_ += 8 * count - stuffed;
        recent_ = recent_ << (8 * count) | taken >> 1 >> (63 - 8 * count);
        in_->skip_buffered(static_cast<std::size_t>(count));
    }

    /// Up to 32 bits.
    std::uint32_t read(int count) {
        while (held_ < count) [[unlikely]] take_byte();
        const auto value = static_cast<std::uint32_t>(bits_ >> 1 >> (63 - count));
        drop(count);
        return value;
    }

    bool bit() { return read(1) != 0; }

    /// The bits at hand, the next one highest, and then zeros.
    [[nodiscard]] std::uint64_t peek() const { return bits_; }
    [[nodiscard]] int held() const { return held_; }
    void drop(int count) {
        bits_ <<= count;
        held_ -= count;
    }

    /// Counts the bits that equal `value`, up to `most`. If there are fewer, it takes the one that ends them too.
    int run_of(bool value, int most) {
        for (int count = 0;; take_byte()) {
            const int run = std::min(std::countl_zero((value ? ~bits_ : bits_) | 1), most - count);
            const int used = run + (run < most - count ? 1 : 0);
            if (used <= held_) [[likely]] {
                drop(used);
                return count + run;
            }
            count += held_;
            drop(held_);
        }
    }

    /// As `run_of`, and quicker where the run nearly always ends before `most`.
    int zeros_before_one(int most) {
        const int run = std::countl_zero(bits_);
        if (run >= std::min(most, 64)) [[unlikely]]
            return long_run_of(false, most);
        drop(run + 1);
        return run;
    }

    /// As `run_of`, and quicker where the caller branches on whether the run reached `most`.
    int ones_up_to(int most) {
        const int run = std::countl_one(bits_);
        if (run >= most) {
            drop(most);
            return most;
        }
        if (run >= held_) [[unlikely]]
            return long_run_of(true, most);
        drop(run + 1);
        return run;
    }

    /// Gives back the bytes that were not touched. A header never ends in 0xFF.
    void finish() {
        for (; held_ >= width_after(recent_ >> 8); recent_ >>= 8) {
            held_ -= width_after(recent_ >> 8);
            in_->seek(in_->position() - 1);
        }
        if (width_after(recent_) == 7) in_->byte();
    }

private:
    /// No more than seven whole bytes, so that `recent_` has the one before them too.
    static constexpr int most_held = 55;

    static int width_after(std::uint64_t byte) { return (byte & 0xFF) == 0xFF ? 7 : 8; }

    /// Out of line and on a copy, so that the reader stays in registers.
    int long_run_of(bool value, int most) {
        PacketBitReader copy = *this;
        const int run = copy.run_out_of_line(value, most);
        *this = copy;
        return run;
    }
    [[gnu::noinline, gnu::cold]] int run_out_of_line(bool value, int most) { return run_of(value, most); }

    void take_byte() {
        const std::uint64_t byte = in_->byte();
        const int width = width_after(recent_);
        bits_ |= byte << (64 - width) >> held_;
        held_ += width;
        recent_ = recent_ << 8 | byte;
    }

    ByteReader* in_;
    std::uint64_t bits_ = 0;
    int held_ = 0;
    /// The last eight bytes as they came.
    std::uint64_t recent_ = 0;
};

/// Collects plain bits, and stuffs them at the end. A local copy stays in registers.
class PacketBitWriter {
public:
    explicit PacketBitWriter(ByteVector& scratch) : scratch_(&scratch) { make_room(0); }

    /// 1 to 56 bits.
    void write(std::uint64_t value, int count) {
        bits_ = bits_ << count | value;
        held_ += count;
        store_big_endian(next_, bits_ << (64 - held_));
        next_ += held_ >> 3;
        held_ &= 7;
        if (next_ > limit_) [[unlikely]]
            make_room(static_cast<std::size_t>(next_ - scratch_->data()));
    }

    /// Some zeros, and then a one if `ended`: one bit at least.
    void write_zeros(int count, bool ended) {
        for (; count > 55; count -= 55) [[unlikely]] write(0, 55);
        write(ended ? 1 : 0, count + (ended ? 1 : 0));
    }

    /// Appends the header to `out`.
    void finish(ByteVector& out) {
        store_big_endian(next_ + (held_ > 0 ? 1 : 0), 0);
        stuff(scratch_->data(), 8 * (next_ - scratch_->data()) + held_, out);
    }

private:
    static constexpr std::size_t slack = 16;

    void make_room(std::size_t used) {
        if (scratch_->size() < used + slack) scratch_->resize(2 * used + 256);
        next_ = scratch_->data() + used;
        limit_ = scratch_->data() + scratch_->size() - slack;
    }

    static void stuff(const std::uint8_t* plain, std::ptrdiff_t bits, ByteVector& out) {
        const std::size_t start = out.size();
        out.resize(start + static_cast<std::size_t>(bits) / 7 + slack);
        std::uint8_t* next = out.data() + start;
        std::ptrdiff_t place = 0;
        for (int stuffed = 0; place < bits + stuffed;) {
            const std::uint64_t word = load_big_endian(plain + (place >> 3)) << (place & 7) >> stuffed;
            const int through_ones = bytes_through_ones(word);
            const std::ptrdiff_t count = std::min(through_ones, 7);
            store_big_endian(next, word);
            next += count;
            place += 8 * count - stuffed;
            stuffed = through_ones <= 7 ? 1 : 0;
        }
        out.resize(static_cast<std::size_t>(next - out.data() - (place - bits) / 8));
    }

    ByteVector* scratch_;
    std::uint8_t* next_ = nullptr;
    const std::uint8_t* limit_ = nullptr;
    std::uint64_t bits_ = 0;
    int held_ = 0;
};

}  // namespace pelwave::detail
