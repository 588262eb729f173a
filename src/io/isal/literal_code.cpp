#include "io/isal/literal_code.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "support/arithmetic.hpp"

namespace pelwave::detail {

namespace {

/// It divides no pixel's size, so that the sample meets every byte of a pixel.
constexpr std::size_t sample_step = 7;

/// Bits from the lowest of each byte up (RFC 1951, 3.1.1). It stores 8 bytes at a time, so it needs as many to spare.
struct DeflateBits {
    std::uint8_t* next;
    std::uint64_t pending = 0;
    unsigned count = 0;

    /// At most 56 bits.
    void put(std::uint64_t bits, unsigned length) {
        pending |= bits << count;
        count += length;
        std::memcpy(next, &pending, sizeof pending);
        next += count / 8;
        pending >>= count & ~7U;
        count %= 8;
    }
};

}  // namespace

LiteralCode::LiteralCode(ByteSpan bytes) {
    isal_huff_histogram histogram{};
    // ISA-L counts each symbol that is absent once, to give it a code. The weight makes that cost little.
    for (std::size_t i = 0; i < bytes.size(); i += sample_step) histogram.lit_len_histogram[bytes[i]] += sample_step;
    isal_create_hufftables(&tables_, &histogram);
}

double LiteralCode::bits_per_byte(ByteSpan bytes) const {
    std::size_t bits = 0;
    for (std::size_t i = 0; i < bytes.size(); i += sample_step) bits += tables_.lit_table_sizes[bytes[i]];
    return static_cast<double>(bits) / static_cast<double>(divide_up(bytes.size(), sample_step));
}

std::uint8_t* LiteralCode::write_block(ByteSpan bytes, std::uint8_t* target) const {
    constexpr int end_of_block = 256;
    const auto& codes = tables_.lit_table;
    const auto& lengths = tables_.lit_table_sizes;
    DeflateBits out{std::copy_n(tables_.deflate_hdr, tables_.deflate_hdr_count, target)};
    const unsigned last_bits = tables_.deflate_hdr_extra_bits;
    out.put(tables_.deflate_hdr[tables_.deflate_hdr_count] & ((1U << last_bits) - 1), last_bits);
    // ISA-L's header has BFINAL set.
    target[0] &= 0xFE;

    std::size_t i = 0;
    for (; i + 3 <= bytes.size(); i += 3) {
        const std::size_t a = bytes[i];
        const std::size_t b = bytes[i + 1];
        const std::size_t c = bytes[i + 2];
        out.put((std::uint64_t{codes[c]} << lengths[b] | codes[b]) << lengths[a] | codes[a],
                lengths[a] + lengths[b] + lengths[c]);
    }
    for (; i < bytes.size(); ++i) out.put(codes[bytes[i]], lengths[bytes[i]]);
    out.put(codes[end_of_block], lengths[end_of_block]);

    // BFINAL and BTYPE, padding, then LEN and NLEN.
    out.put(0, 3);
    out.put(0, -out.count % 8);
    out.put(0xFFFF0000, 32);
    return out.next;
}

}  // namespace pelwave::detail
