// The packed words of the HT tables. Both C++ and OpenCL C read this file.
#pragma once

#ifdef __cplusplus
#include <cstdint>

namespace pelwave::detail {
#endif

// No CxtVLC codeword is longer (T.814, annex C), nor are two U-VLC prefixes together.
enum { most_codeword_bits = 7, most_prefix_bits = 6 };

// A CxtVLC codeword for the encoder. e_k has a bit in each sample's byte.
//
//     31       25   24   19    17   16         8          0
//     | codeword | e_k | | length | e_k |   | e_k |   | e_k |
enum { encoded_codeword_shift = 25, encoded_length_shift = 17, encoded_length_mask = 7, encoded_e_k_bits = 0x01010101 };

// Both U-VLC codes of a pair of quads for the encoder, interleaved as in the stream.
//
//     31    24 23       0
//     | length |  bits  |
enum { u_codes_length_shift = 24, u_codes_bits = 0xFFFFFF };

// MEL_E (T.814, 7.3.3): a full run in the state MEL_k has 2^MEL_E zeros.
enum { mel_states = 13, longest_mel_run = 32 };

static inline uint32_t mel_exponent(uint32_t state) {
    return 0x5433222111000UL >> 4 * state & 15;
}

// The MEL codewords of some zeros and a one, for the encoder.
//
//     31       16 15      8 7          0
//     | codewords | length | next MEL_k |
enum { mel_state_byte, mel_length_byte, mel_code_byte };

// A CxtVLC codeword for the decoder.
//
//     25     24 23      16    9            7    6       4     0
//     | bottom | patterns |  | next context | u_off |  | length |
//
// `bottom` is the significance of the quad's bottom samples, and `patterns` the low byte of its record. The next
// context is what the quad adds to that of the next, and lies where the table's index wants it. Lengths have
// five bits here and below, since a shift looks at no more, and so needs no mask.
enum { decoded_u_off_shift = 6, decoded_patterns_shift = 16, decoded_bottom_shift = 24 };

static inline uint32_t codeword_length(uint32_t entry) {
    return entry & 31;
}

static inline uint32_t codeword_u_off(uint32_t entry) {
    return entry >> decoded_u_off_shift & 1;
}

static inline uint32_t codeword_next_context(uint32_t entry) {
    return entry & 7 << most_codeword_bits;
}

static inline uint32_t codeword_bottom(uint32_t entry) {
    return entry >> decoded_bottom_shift;
}

// The U-VLC prefixes of the quads A and B for the decoder (T.814, 7.3.6). Each u still lacks its suffix.
//
//     31  24 23  16    14                   10 9               5 4                0
//     | u_B | u_A |  | bits of both suffixes | A's suffix bits | bits of prefixes |
enum { suffix_a_shift = 5, suffixes_shift = 10, u_a_byte = 2, u_b_byte = 3 };

static inline uint32_t prefixes_length(uint32_t entry) {
    return entry & 31;
}

static inline uint32_t suffix_a_length(uint32_t entry) {
    return entry >> suffix_a_shift & 31;
}

static inline uint32_t suffixes_length(uint32_t entry) {
    return entry >> suffixes_shift & 31;
}

// What the whole MEL codewords within the next bits give (T.814, 7.3.3): some zeros, and then a pattern of symbols.
//
//     31     19 18    13 12      7 6          3 2     0
//     | pattern | zeros | symbols | next MEL_k | length |
enum { mel_index_bits = 6 };
enum { mel_state_shift = 3, mel_symbols_shift = 7, mel_zeros_shift = 13, mel_pattern_shift = 19 };

static inline uint32_t mel_length(uint32_t entry) {
    return entry & 7;
}

static inline uint32_t mel_next_state(uint32_t entry) {
    return entry >> mel_state_shift & 15;
}

static inline uint32_t mel_symbol_count(uint32_t entry) {
    return entry >> mel_symbols_shift & 63;
}

static inline uint32_t mel_leading_zeros(uint32_t entry) {
    return entry >> mel_zeros_shift & 63;
}

static inline uint32_t mel_pattern(uint32_t entry) {
    return entry >> mel_pattern_shift;
}

#ifdef __cplusplus
}
#endif
