#include "io/bit_packing.hpp"

#include <cstring>

// A vector holds 16 samples of one byte or 8 of two, which fill whole bytes at any depth. Neighbouring lanes are joined
// until each half of the vector is one run of bits; unpacking splits them again.
namespace pelwave::detail {

namespace {

using Lanes8 = std::uint8_t __attribute__((vector_size(16)));
using Lanes16 = std::uint16_t __attribute__((vector_size(16)));
using Lanes32 = std::uint32_t __attribute__((vector_size(16)));
using Lanes64 = std::uint64_t __attribute__((vector_size(16)));

constexpr std::size_t vector_bytes = 16;

/// Each lane has a field of `bits` in both halves. That of the lower half comes first, and so goes to the higher bits.
template <typename Lanes, typename Halves>
Lanes joined(Halves halves, int bits) {
    const auto lanes = reinterpret_cast<Lanes>(halves);
    constexpr int half = 4 * sizeof lanes[0];
    return lanes << half >> (half - bits) | lanes >> half;
}

template <typename Halves, typename Lanes>
Halves split(Lanes lanes, int bits) {
    constexpr int half = 4 * sizeof lanes[0];
    return reinterpret_cast<Halves>(lanes >> bits | lanes << (2 * half - bits) >> (half - bits));
}

std::uint64_t load_big_endian(const std::uint8_t* bytes) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes, sizeof word);
    return __builtin_bswap64(word);
}

void store_big_endian(std::uint64_t word, std::uint8_t* bytes) {
    word = __builtin_bswap64(word);
    std::memcpy(bytes, &word, sizeof word);
}

/// How the halves of a vector lie in the stream. The second starts in the middle of a byte at odd depths above 8.
struct PackedVectors {
    PackedVectors(std::size_t unpacked_bytes, int bits) : half_bits(bits * (bits <= 8 ? 8 : 4)), bytes(half_bits / 4) {
        // Loads and stores reach past a vector's own bits, and must stay within the stream.
        const std::size_t stream_bytes = unpacked_bytes / vector_bytes * bytes;
        if (bits <= 16 && stream_bytes >= vector_bytes) count = (stream_bytes - vector_bytes) / bytes + 1;
    }

    int half_bits;
    std::size_t bytes;
    std::size_t count = 0;
};

void pack_vectors(const std::uint8_t* samples, int bits, PackedVectors vectors, std::uint8_t* stream) {
    const int half_bits = vectors.half_bits;
    const auto mask = static_cast<std::uint16_t>(((1U << bits) - 1) * (bits <= 8 ? 0x101 : 1));
    for (std::size_t i = 0; i < vectors.count; ++i, samples += vector_bytes, stream += vectors.bytes) {
        Lanes16 fields;
        std::memcpy(&fields, samples, vector_bytes);
        fields &= mask;
        if (bits <= 8) fields = joined<Lanes16>(fields, bits);
        const Lanes64 halves = joined<Lanes64>(joined<Lanes32>(fields, half_bits / 4), half_bits / 2);
        const int shared_bits = half_bits % 8;
        const std::uint64_t shared = shared_bits == 0 ? 0 : halves[0] << (64 - shared_bits);
        store_big_endian(halves[0] << (64 - half_bits), stream);
        store_big_endian(shared | halves[1] << (64 - half_bits - shared_bits), stream + half_bits / 8);
    }
}

void unpack_vectors(const std::uint8_t* stream, int bits, unsigned sign, PackedVectors vectors, std::uint8_t* samples) {
    const int half_bits = vectors.half_bits;
    const auto byte_sign = static_cast<std::uint8_t>(sign);
    const auto word_sign = static_cast<std::uint16_t>(sign);
    for (std::size_t i = 0; i < vectors.count; ++i, samples += vector_bytes, stream += vectors.bytes) {
        const Lanes64 words{load_big_endian(stream), load_big_endian(stream + half_bits / 8) << half_bits % 8};
        auto fields = split<Lanes16>(split<Lanes32>(words >> (64 - half_bits), half_bits / 2), half_bits / 4);
        fields = bits <= 8 ? reinterpret_cast<Lanes16>((split<Lanes8>(fields, bits) ^ byte_sign) - byte_sign)
                           : (fields ^ word_sign) - word_sign;
        std::memcpy(samples, &fields, vector_bytes);
    }
}

}  // namespace

void unpack_bits(const std::uint8_t* stream, int bits, bool is_signed, WritableBytes samples) {
    const std::uint64_t mask = (std::uint64_t{1} << bits) - 1;
    const std::uint64_t sign = is_signed ? mask / 2 + 1 : 0;
    const PackedVectors vectors(samples.size(), bits);
    unpack_vectors(stream, bits, sign, vectors, samples.data());
    stream += vectors.count * vectors.bytes;
    samples = samples.subspan(vectors.count * vector_bytes);
    visit_word(Format::integer(bits).pixel_bytes(), [&](auto word) {
        std::uint64_t window = 0;
        int held = 0;
        for (std::size_t place = 0; place < samples.size(); place += sizeof word) {
            for (; held < bits; held += 8) window = window << 8 | *stream++;
            held -= bits;
            word = static_cast<decltype(word)>(((window >> held & mask) ^ sign) - sign);
            std::memcpy(&samples[place], &word, sizeof word);
        }
    });
}

void pack_bits(ByteSpan samples, int bits, std::uint8_t* stream) {
    const std::uint64_t mask = (std::uint64_t{1} << bits) - 1;
    const PackedVectors vectors(samples.size(), bits);
    pack_vectors(samples.data(), bits, vectors, stream);
    stream += vectors.count * vectors.bytes;
    samples = samples.subspan(vectors.count * vector_bytes);
    visit_word(Format::integer(bits).pixel_bytes(), [&](auto word) {
        std::uint64_t window = 0;
        int held = 0;
        for (std::size_t place = 0; place < samples.size(); place += sizeof word) {
            std::memcpy(&word, &samples[place], sizeof word);
            window = window << bits | (word & mask);
            for (held += bits; held >= 8; held -= 8) *stream++ = static_cast<std::uint8_t>(window >> (held - 8));
        }
        if (held > 0) *stream = static_cast<std::uint8_t>(window << (8 - held));
    });
}

}  // namespace pelwave::detail
