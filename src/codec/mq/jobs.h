// What the host tells the Part 1 kernels. Both C++ and OpenCL C read this file.
#pragma once

#ifdef __cplusplus
#include <cstdint>

namespace pelwave::detail {
#endif

// The bits of a code-block's style (T.800, table A.19).
enum {
    mq_bypass = 0x01,
    mq_reset_contexts = 0x02,
    mq_terminate_each_pass = 0x04,
    mq_causal = 0x08,
    mq_predictable_termination = 0x10,
    mq_segmentation_symbols = 0x20
};

// Pass n of a block is of kind n % 3.
enum { cleanup_pass, significance_pass, refinement_pass };

// Counted down from the plane of the first pass.
static inline uint32_t plane_of_pass(uint32_t pass) {
    return (pass + 2) / 3;
}

static inline uint32_t passes_of_planes(uint32_t planes) {
    return planes == 0 ? 0 : 3 * planes - 2;
}

// T.800, table D.9.
static inline bool is_raw_pass(uint32_t style, uint32_t pass) {
    return (style & mq_bypass) != 0 && pass >= 10 && pass % 3 != cleanup_pass;
}

// Whether a codeword segment ends with this pass, even if more passes follow.
static inline bool is_terminated_pass(uint32_t style, uint32_t pass) {
    return (style & mq_terminate_each_pass) != 0 || is_raw_pass(style, pass) != is_raw_pass(style, pass + 1);
}

static inline bool has_terminations(uint32_t style) {
    return (style & (mq_terminate_each_pass | mq_bypass)) != 0;
}

// The context labels of T.800, tables D.1 to D.4, where 0 to 8 are for significance. The last two are our own, and
// never adapt: a raw bit halves the interval, and padding leaves it as it is.
enum {
    sign_contexts = 9,
    refinement_contexts = 14,
    run_context = 17,
    uniform_context,
    raw_context,
    padding_context,
    context_count
};
enum { uniform_qe = 0x5601 };

// A context's state is one word:
//
//     31             16 15      10 9                3 2   1   0
//     |       Qe       |    0     | 2 * index + MPS  |  0  | MPS |
//
// So its middle field, in place, is the byte offset of its row in `MqTables::successors`.
enum { state_mps_bit = 1, state_row_bits = 0x3F8, state_qe_shift = 16 };

// The decoder's neighbourhood of a sample has a byte for each of three columns, and three rows in each. Multiplied by
// the gatherer, those nine bits meet at the top of a word.
enum { neighbourhood_bits = 0x070707, cross_bits = 0x020502, neighbourhood_gatherer = 1 << 29 | 1 << 18 | 1 << 7 };

static inline uint32_t significance_key(uint32_t significant) {
    return (significant & neighbourhood_bits) * neighbourhood_gatherer >> 23;
}

static inline uint32_t sign_key(uint32_t significant, uint32_t negative) {
    return ((significant & cross_bits) * 2 + (negative & cross_bits)) * (neighbourhood_gatherer / 2) >> 23;
}

struct MqTables {
    // The states after an MPS and after an LPS.
    uint32_t successors[98][2];
    uint32_t first_states[context_count];
    // By orientation and significance_key.
    uint8_t significance_contexts[4][512];
    // By sign_key: twice the context, plus the XORbit of T.800, table D.3.
    uint8_t sign_contexts[256];
    // The same two for raw passes.
    uint8_t raw_significance_contexts[512];
    uint8_t raw_sign_contexts[256];
};

struct MqBlock {
    int64_t indices;
    int32_t row_step;
    uint16_t width, height;
    uint8_t planes, dropped_planes, orientation, style, half_steps;
};

// Of a block whose magnitudes have so many planes. One with too many is left for the host to report.
static inline uint32_t coded_planes(const struct MqBlock* block, uint32_t planes) {
    return planes > block->planes || planes < block->dropped_planes ? 0 : planes - block->dropped_planes;
}

// A stripe is four rows (T.800, D.1).
static inline uint32_t stripes_of(uint32_t height) {
    return (height + 3) / 4;
}

// Of a grid within a border of zeros. One column of it serves both sides.
static inline uint32_t bordered_size(uint32_t columns, uint32_t stripes) {
    return (columns + 1) * (stripes + 2) + 1;
}

// Decoding. A cell is four columns of a stripe.

static inline uint32_t cells_along(uint32_t width) {
    return (width + 3) / 4;
}

struct MqDecodeJob {
    uint32_t block, first_run;
    uint8_t passes;
    uint8_t lowest_plane;  // That of the last pass.
    // Only the host reads these two, when it deals the jobs to teams.
    uint16_t bytes;
    uint32_t rank;
};

// The jobs of one work-group. Their scratch is interleaved, so that the lanes' loads and stores coalesce.
// Blocks without passes have no jobs. Their teams have no lanes: `first_job` is a block's number, and `blanks` has a
// bit for that block and each of the next ones, which is set if its indices are to be cleared.
struct MqTeam {
    uint64_t scratch;  // In cell states, of 8 bytes.
    uint32_t first_job, lanes;
    uint16_t columns, stripes;  // Of cells. No block of the team has more.
    uint32_t blanks;
};

// Bytes of a codeword segment that lie together. Only a segment's first run may be empty.
struct MqRun {
    uint64_t offset;
    uint32_t length;
    uint8_t runs_after;  // In the same segment.
    uint8_t end_pass;    // The first pass of the next segment.
};

// Encoding. A stripe word is eight columns of a stripe.

static inline uint32_t words_along(uint32_t width) {
    return (width + 7) / 8;
}

// A symbol is a byte: twice a context label, plus a decision. Each pass is padded to whole chunks, with one symbol at
// least, so a chunk that ends in padding ends a pass.
enum { symbols_in_chunk = 16, padding_symbol = 2 * padding_context };

// A column gives ten at most: a run that its first sample ends, that sample's sign, and three more with their signs.
// Then come a segmentation symbol, and the padding of three passes.
static inline uint32_t most_chunks_of_plane(uint32_t width, uint32_t height) {
    return (10 * width * stripes_of(height) + 4) / symbols_in_chunk + 3;
}

// Those of a `Model`.
enum { model_bitmaps = 5 };

struct MqEncodeJob {
    struct MqBlock block;
    // The block's buffer holds its bit-planes while a team models them, and then its bytes.
    uint64_t buffer;
    uint32_t capacity;
    uint32_t first_end;
};

// Chunks that lie together.
struct MqChunkRange {
    uint32_t begin, end;
};

struct MqEncoded {
    uint32_t planes;  // From the highest one that is used, the dropped ones included.
    uint32_t length;  // Bytes beyond the capacity are counted, but not stored.
    // The symbols of the first plane. Each range begins with a link to the next.
    struct MqChunkRange symbols;
};

struct MqPassEnd {
    uint32_t length;
    float gain;
};

// The MQ encoder's registers after a pass that is not terminated.
struct MqPassMark {
    uint64_t c;       // With the last byte above its `carry_bit`.
    uint32_t length;  // The block's bytes, with that one.
    uint16_t a;
    uint8_t carry_bit, is_empty;
};

#ifdef __cplusplus
}
#endif
