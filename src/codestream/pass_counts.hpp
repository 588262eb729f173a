#pragma once

#include <array>

#include "codestream/packet_bits.hpp"

// The codewords for the number of coding passes (T.800, table B.4). Tables spare branches that cannot be predicted.
namespace pelwave::detail {

/// By the number of passes: the codeword and its length.
inline constexpr auto pass_count_codes = [] {
    std::array<std::pair<std::uint16_t, std::uint8_t>, 165> codes{{{0, 0}, {0b0, 1}, {0b10, 2}}};
    for (int passes = 3; passes < std::ssize(codes); ++passes) {
        codes.at(passes) = passes < 6    ? std::pair(0b1100 | (passes - 3), 4)
                           : passes < 37 ? std::pair(0b1111 << 5 | (passes - 6), 9)
                                         : std::pair(0x1FF << 7 | (passes - 37), 16);
    }
    return codes;
}();

/// The passes that the next bits tell and the length of their codeword, or no passes for a codeword of 16 bits.
inline std::pair<std::uint8_t, std::uint8_t> peek_pass_count(const PacketBitReader& in) {
    constexpr int peeked_bits = 9;
    static constexpr auto counts = [] {
        std::array<std::pair<std::uint8_t, std::uint8_t>, 1 << peeked_bits> made{};
        for (std::uint8_t passes = 1; pass_count_codes.at(passes).second <= peeked_bits; ++passes) {
            const auto [code, length] = pass_count_codes.at(passes);
            const int spare_bits = peeked_bits - length;
            std::fill_n(made.begin() + (code << spare_bits), 1 << spare_bits, std::pair(passes, length));
        }
        return made;
    }();
    return counts[in.peek() >> (64 - peeked_bits)];
}

inline int read_pass_count(PacketBitReader& in) {
    if (!in.bit()) return 1;
    if (!in.bit()) return 2;
    if (const auto more = static_cast<int>(in.read(2)); more < 3) return 3 + more;
    if (const auto more = static_cast<int>(in.read(5)); more < 31) return 6 + more;
    return 37 + static_cast<int>(in.read(7));
}

}  // namespace pelwave::detail
