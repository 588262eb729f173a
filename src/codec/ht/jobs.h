// What the host tells the HT kernels. Both C++ and OpenCL C read this file.
#pragma once

#include "codec/ht/table_entries.h"

#ifdef __cplusplus
#include <cstdint>

namespace pelwave::detail {
#endif

// The largest blocks that teams take. Solo kernels take any.
enum { team_block_width = 128, team_encode_pairs = 512 };

// A block's capacity for each pair of quads, beyond its MagSgn bytes, and once more for the ends of the streams.
enum { mel_bytes_per_pair = 1, vlc_bytes_per_pair = 6, stream_end_pairs = 2 };

// In place of a length: the block has new indices and waits to be coded; a magnitude has more planes than its block.
enum { length_of_uncoded = 1, length_of_overflow = 0xFFFF };

struct HtEncodeJob {
    int64_t indices;
    uint64_t bytes;  // The start of a solo job's buffer, a multiple of 4. A team has none, and no capacity.
    int32_t row_step;
    uint32_t capacity;
    uint16_t width, height;
    uint8_t planes, dropped_planes;
};

// The encoding kernels tell the segments' places in one buffer of 64-bit words, which one transfer can bring:
//
//     | 16 bits a job: its length | two counters of 32 bits | a word a job: its start |
static inline uint32_t word_of_counters(uint32_t job_count) {
    return (job_count + 3) / 4;
}

static inline uint32_t word_of_starts(uint32_t job_count) {
    return word_of_counters(job_count) + 1;
}

enum { pool_unit = 32 };

// The bytes that teams take their segments from.
struct HtPool {
    uint64_t start;
    uint32_t units;
    // Which one counts the units that are taken, even beyond the last. The other is cleared for the next frame.
    uint32_t counter;
    uint32_t job_count;
};

// In place of a scale: the block keeps its segment.
enum { scale_of_kept = -1 };

struct HtCoarserStep {
    float scale;  // As in `CoarserStep`.
    float bits_per_error;
};

// What a quad takes in all three streams, as in a row that is not the first. The tables go by kappa - 1, the context,
// and the quad's four exponents, which have two bits each.
enum { most_small_exponent = 3, most_tabled_kappa = 6 };

struct HtQuadBits {
    // Byte n is with the exponents of the samples of pattern n lowered by one.
    uint8_t lowered[most_small_exponent][8][256][16];
    uint8_t plain[most_tabled_kappa][8][256];
};

// The first index of a table of codewords is 1 for the initial row of quads, and else 0.
struct HtEncodeTables {
    // By context << 8 | rho << 4 | the samples that reach the exponent bound U, if u is not 0.
    uint32_t codewords[2][2048];
    // By the u of both quads of a pair.
    uint32_t u_codes[2][64][64];
    // By MEL_k, and the zeros.
    uint32_t mel[mel_states][longest_mel_run];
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
    uint32_t length;  // Lcup; 0 for a block of zeros.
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

// The rows of HtDecodeTables::u_prefixes after the four that u_off of the two quads selects.
enum { first_row_both_small = 4, first_row_both_large = 5 };

struct HtDecodeTables {
    // By the context, and then the next bits.
    uint32_t codewords[2][8 << most_codeword_bits];
    // By case, and the next bits.
    uint32_t u_prefixes[6][1 << most_prefix_bits];
    // By MEL_k, and the next bits.
    uint32_t mel[mel_states][1 << mel_index_bits];
};

#ifdef __cplusplus
}
#endif
