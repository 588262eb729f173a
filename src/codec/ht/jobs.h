// What the host tells the HT kernels. Both C++ and OpenCL C read this file.
#pragma once

#ifdef __cplusplus
#include <cstdint>

namespace pelwave::detail {
#endif

// The largest blocks that teams take. Solo kernels take any.
enum { team_block_width = 128, team_encode_pairs = 512 };

// A block's room for each pair of quads, beyond its MagSgn bytes, and once more for the ends of the streams.
enum { mel_bytes_per_pair = 1, vlc_bytes_per_pair = 6, stream_end_pairs = 2 };

// In place of a length: a magnitude has more planes than its block.
enum { length_of_overflow = 0xFFFF };

struct HtEncodeJob {
    int64_t indices;
    uint64_t bytes;  // The start of the block's room, a multiple of 4.
    int32_t row_step;
    uint32_t room;
    uint16_t width, height;
    uint8_t planes, dropped_planes;
};

// As `CoarserStep` has them.
struct HtCoarserStep {
    float scale, lambda;
};

// Both tables' first index is 1 for the first row of quads, and else 0.
struct HtEncodeTables {
    // By context << 8 | rho << 4 | the samples that reach the exponent bound, if the offset is not 0.
    // Bits 0, 8, 16 and 24: e_k. 17 to 19: the length. From 25: the codeword.
    uint32_t codewords[2][2048];
    // By the exponent offsets of a pair. Bits 0 to 23: both U-VLC codes, interleaved. From 24: their length.
    uint32_t offsets[2][64][64];
};

// What stays the same from frame to frame.
struct HtDecodeJob {
    int64_t indices;
    uint64_t records;  // Counted in groups of eight quads.
    int32_t row_step;
    uint16_t width, height;
    uint8_t half_steps;
};

struct HtCleanup {
    uint64_t offset;
    uint32_t length;  // 0 for a block of zeros.
    uint8_t plane;
    uint8_t exponent_limit;
};

// SigProp and MagRef share a byte string, which may have come in two packets.
struct HtRefinement {
    uint64_t offsets[2];
    uint32_t lengths[2];
    uint32_t job;
    uint8_t has_magref, causal;
};

// The rows of HtDecodeTables::offsets after the four that u_off of the two quads selects.
enum { first_row_both_small = 4, first_row_both_large = 5 };

struct HtDecodeTables {
    // By first row, and context << 7 | the next bits. Bits 0 to 2: the length. 3: u_off. 7 to 9: what the quad adds
    // to the next one's context. 16 to 23: its record's patterns. 24 and 25: its bottom samples' significance.
    uint32_t codewords[2][1024];
    // By case and the next bits. Bits 0 to 3: the prefixes' length. 4 to 7 and 8 to 11: the suffixes' lengths.
    // 16 to 23 and 24 to 31: the offsets without the suffixes.
    uint32_t offsets[6][64];
    // By MEL's state and the next six bits, what their whole codewords give. Bits 0 to 2: their length. 3 to 6: the
    // next state. 7 to 12: the number of symbols. 13 to 18: how many of them are leading zeros. From 19: the others.
    uint32_t mel[13][64];
};

#ifdef __cplusplus
}
#endif
