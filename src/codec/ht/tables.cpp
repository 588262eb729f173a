#include "codec/ht/tables.hpp"

#include <algorithm>
#include <bit>

#include "codec/ht/codewords.hpp"

namespace pelwave::detail {

namespace {

struct Bits {
    std::uint32_t value = 0;
    std::uint32_t length = 0;

    [[nodiscard]] Bits then(Bits next) const { return {value | next.value << length, length + next.length}; }
};

/// The U-VLC code of an exponent offset (T.814, 7.3.6). An offset of 0 has none.
struct OffsetCode {
    Bits prefix{};
    Bits suffix{};
    Bits extension{};
};

OffsetCode code_of(std::uint32_t u) {
    if (u == 0) return {};
    if (u <= 2) return {{u, u}};
    if (u <= 4) return {{0b100, 3}, {u - 3, 1}};
    if (u <= 32) return {{0, 3}, {u - 5, 5}};
    return {{0, 3}, {28 + (u - 33) % 4, 5}, {(u - 33) / 4, 4}};
}

/// In the first row, after an offset above 2, one that is known to be 1 or 2.
OffsetCode short_code_of(std::uint32_t u) {
    return {{u - 1, 1}};
}

Bits code_of_pair(std::uint32_t u_a, std::uint32_t u_b, bool first_row) {
    const std::uint32_t known = first_row && u_a > 2 && u_b > 2 ? 2 : 0;
    const OffsetCode a = code_of(u_a - known);
    const OffsetCode b = first_row && u_a > 2 && (u_b == 1 || u_b == 2) ? short_code_of(u_b) : code_of(u_b - known);
    return a.prefix.then(b.prefix).then(a.suffix).then(b.suffix).then(a.extension).then(b.extension);
}

std::uint32_t spread_to_bytes(std::uint32_t pattern) {
    return pattern * 0x00204081 & 0x01010101;
}

void fill_encode_codewords(std::uint32_t* table, bool first_row) {
    for (const Codeword& code : codewords(first_row)) {
        const std::uint32_t entry =
            spread_to_bytes(code.e_k) | code.length << encoded_length_shift | code.bits << encoded_codeword_shift;
        for (std::uint32_t at_bound = 0; at_bound < 16; ++at_bound) {
            if ((at_bound != 0) != (code.u_off != 0) || (at_bound & code.e_k) != code.e_1) continue;
            // The code that tells most bits is the shortest in all.
            std::uint32_t& chosen = table[code.context << 8 | code.rho << 4 | at_bound];
            if (chosen == 0 || std::popcount(code.e_k) > std::popcount(chosen & encoded_e_k_bits)) chosen = entry;
        }
    }
}

void fill_decode_codewords(std::uint32_t* table, bool first_row) {
    for (const Codeword& code : codewords(first_row)) {
        const std::uint32_t rho = code.rho;
        const std::uint32_t next_context = first_row ? rho >> 1 | (rho & 1) : (rho >= 4 ? 2 : 0);
        const std::uint32_t patterns = code.e_k | ((rho & ~code.e_k) | code.e_1) << 4;
        const std::uint32_t bottom = (rho >> 1 & 1) | (rho >> 2 & 2);
        for (std::uint32_t bits = code.bits; bits < 1U << most_codeword_bits; bits += 1U << code.length) {
            table[code.context << most_codeword_bits | bits] =
                code.length | code.u_off << decoded_u_off_shift | next_context << most_codeword_bits |
                patterns << decoded_patterns_shift | bottom << decoded_bottom_shift;
        }
    }
}

/// Enters the pairs whose prefixes are those of the least offsets `u_a` and `u_b`.
void fill_decode_offsets(HtDecodeTables& tables, std::uint32_t u_a, std::uint32_t u_b) {
    const auto enter = [&](int row, const OffsetCode& b, std::uint32_t known) {
        const OffsetCode a = code_of(u_a);
        const Bits prefixes = a.prefix.then(b.prefix);
        for (std::uint32_t bits = prefixes.value; bits < 1U << most_prefix_bits; bits += 1U << prefixes.length) {
            tables.u_prefixes[row][bits] = prefixes.length | a.suffix.length << suffix_a_shift |
                                           (a.suffix.length + b.suffix.length) << suffixes_shift |
                                           (u_a + known) << 8 * u_a_byte | (u_b + known) << 8 * u_b_byte;
        }
    };
    enter((u_a > 0 ? 1 : 0) + (u_b > 0 ? 2 : 0), code_of(u_b), 0);
    if (u_a == 0 || u_b == 0) return;
    enter(first_row_both_large, code_of(u_b), 2);
    if (u_a <= 2) enter(first_row_both_small, code_of(u_b), 0);
    if (u_a > 2 && u_b <= 2) enter(first_row_both_small, short_code_of(u_b), 0);
}

std::uint32_t mel_code_entry(std::uint32_t state, std::uint32_t zeros) {
    std::uint32_t full_runs = 0;
    for (; zeros >> mel_exponent(state) != 0; ++full_runs, ++state) zeros -= 1U << mel_exponent(state);
    const std::uint32_t last_length = 1 + mel_exponent(state),
                        codewords = ((1U << full_runs) - 1) << last_length | zeros;
    return codewords << 8 * mel_code_byte | (full_runs + last_length) << 8 * mel_length_byte |
           (std::max(state, 1U) - 1) << 8 * mel_state_byte;
}

std::uint32_t mel_entry(std::uint32_t state, std::uint32_t bits) {
    constexpr std::uint32_t most_symbols = 48;
    constexpr std::uint32_t pattern_bits = 32 - mel_pattern_shift;
    std::uint32_t left = mel_index_bits;
    std::uint32_t count = 0;
    std::uint64_t symbols = 0;
    const auto leading_zeros = [&] { return symbols == 0 ? 0 : static_cast<std::uint32_t>(std::countr_zero(symbols)); };
    while (left > 0) {
        const std::uint32_t exponent = mel_exponent(state);
        const bool is_full_run = (bits >> (left - 1) & 1) != 0;
        const std::uint32_t length = is_full_run ? 1 : 1 + exponent;
        if (length > left) break;
        const std::uint32_t more = is_full_run ? 1U << exponent : (bits >> (left - length)) % (1U << exponent) + 1;
        if (count + more > most_symbols || (symbols != 0 && count + more - leading_zeros() > pattern_bits)) break;
        left -= length;
        count += more;
        if (!is_full_run) symbols |= std::uint64_t{1} << (count - 1);
        state = is_full_run ? std::min(state + 1, 12U) : std::max(state, 1U) - 1;
    }
    return (mel_index_bits - left) | state << mel_state_shift | count << mel_symbols_shift |
           leading_zeros() << mel_zeros_shift |
           static_cast<std::uint32_t>(symbols >> leading_zeros()) << mel_pattern_shift;
}

/// Its codeword, U-VLC and MagSgn bits (T.814, 7.3). `exponents` has two bits for each sample.
std::uint8_t bits_of_quad(std::uint32_t predicted, std::uint32_t context, std::uint32_t exponents) {
    // About what MEL takes to end a run.
    constexpr std::uint32_t bits_of_mel_one = 4;
    const auto samples_from = [&](std::uint32_t least) {
        std::uint32_t pattern = 0;
        for (int n = 0; n < 4; ++n) pattern |= (exponents >> 2 * n & 3) >= least ? 1U << n : 0;
        return pattern;
    };
    if ((exponents | context) == 0) return 0;
    const std::uint32_t rho = samples_from(1), kappa = std::popcount(rho) > 1 ? predicted : 1;
    std::uint32_t bound = kappa;
    while (samples_from(bound + 1) != 0) ++bound;
    const std::uint32_t at_bound = bound > kappa ? samples_from(bound) : 0;
    const std::uint32_t entry = ht_encode_tables()[0].codewords[0][context << 8 | rho << 4 | at_bound];
    return (entry >> encoded_length_shift & encoded_length_mask) + code_of(bound - kappa).prefix.length +
           bound * std::popcount(rho) - std::popcount(entry & encoded_e_k_bits) + (context == 0 ? bits_of_mel_one : 0);
}

std::uint32_t with_lowered(std::uint32_t exponents, std::uint32_t pattern) {
    const std::uint32_t spread = (pattern & 1) | (pattern & 2) << 1 | (pattern & 4) << 2 | (pattern & 8) << 3;
    return exponents - (spread & (exponents | exponents >> 1));
}

}  // namespace

const std::vector<HtEncodeTables>& ht_encode_tables() {
    static const std::vector<HtEncodeTables> tables = [] {
        std::vector<HtEncodeTables> made(1);
        for (const int first_row : {0, 1}) {
            fill_encode_codewords(made[0].codewords[first_row], first_row == 1);
            for (std::uint32_t u_a = 0; u_a < 64; ++u_a) {
                for (std::uint32_t u_b = 0; u_b < 64; ++u_b) {
                    const Bits code = code_of_pair(u_a, u_b, first_row == 1);
                    made[0].u_codes[first_row][u_a][u_b] = code.value | code.length << u_codes_length_shift;
                }
            }
        }
        for (std::uint32_t state = 0; state < mel_states; ++state) {
            for (std::uint32_t zeros = 0; zeros < longest_mel_run; ++zeros)
                made[0].mel[state][zeros] = mel_code_entry(state, zeros);
        }
        return made;
    }();
    return tables;
}

const std::vector<HtQuadBits>& ht_quad_bits() {
    static const std::vector<HtQuadBits> tables = [] {
        std::vector<HtQuadBits> made(1);
        for (std::uint32_t row = 0; row < 8 * most_tabled_kappa; ++row) {
            std::uint8_t* const plain = made[0].plain[row / 8][row % 8];
            for (std::uint32_t quad = 0; quad < 256; ++quad) plain[quad] = bits_of_quad(row / 8 + 1, row % 8, quad);
            for (std::uint32_t i = 0; i < 256 * 16 && row / 8 < most_small_exponent; ++i)
                made[0].lowered[row / 8][row % 8][i / 16][i % 16] = plain[with_lowered(i / 16, i % 16)];
        }
        return made;
    }();
    return tables;
}

const std::vector<HtDecodeTables>& ht_decode_tables() {
    static const std::vector<HtDecodeTables> tables = [] {
        std::vector<HtDecodeTables> made(1);
        for (const int first_row : {0, 1}) fill_decode_codewords(made[0].codewords[first_row], first_row == 1);
        for (const std::uint32_t u_a : {0, 1, 2, 3, 5}) {
            for (const std::uint32_t u_b : {0, 1, 2, 3, 5}) fill_decode_offsets(made[0], u_a, u_b);
        }
        for (std::uint32_t state = 0; state < mel_states; ++state) {
            for (std::uint32_t bits = 0; bits < 1U << mel_index_bits; ++bits)
                made[0].mel[state][bits] = mel_entry(state, bits);
        }
        return made;
    }();
    return tables;
}

}  // namespace pelwave::detail
