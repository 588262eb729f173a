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

static inline bool is_raw_pass(uint32_t style, uint32_t pass) {
    return (style & mq_bypass) != 0 && pass >= 10 && pass % 3 != cleanup_pass;
}

// Whether a codeword ends with this pass, even if more passes follow.
static inline bool is_terminated_pass(uint32_t style, uint32_t pass) {
    return (style & mq_terminate_each_pass) != 0 || is_raw_pass(style, pass) != is_raw_pass(style, pass + 1);
}

// Contexts 0 to 8 are for significance. Raw bits have one too: its state halves the interval and never adapts.
enum { sign_contexts = 9, refinement_contexts = 14, run_context = 17, raw_context, context_count };
enum { uniform_estimate = 0x5601, flipped_sign = 0x80 };

// A neighbourhood has a byte for each of three columns. Multiplied by this, its nine bits meet at the top of a word.
enum { neighbourhood_bits = 0x070707, cross_bits = 0x020502, neighbourhood_gatherer = 1 << 29 | 1 << 18 | 1 << 7 };

static inline uint32_t significance_key(uint32_t significant) {
    return (significant & neighbourhood_bits) * neighbourhood_gatherer >> 23;
}

static inline uint32_t sign_key(uint32_t significant, uint32_t negative) {
    return ((significant & cross_bits) * 2 + (negative & cross_bits)) * (neighbourhood_gatherer / 2) >> 23;
}

// A state is a word. Bit 0: the more probable symbol. Bits 3 to 9: its row of `successors`. From 16: Qe.
enum { successor_bits = 0x3F8 };

struct MqTables {
    // After the more and the less probable symbol.
    uint32_t successors[94][2];
    uint32_t first_states[context_count];
    // By orientation and significance_key.
    uint8_t significance_contexts[4][512];
    // By sign_key: the context, perhaps with flipped_sign.
    uint8_t sign_contexts[256];
    // By either key.
    uint8_t raw_contexts[512];
};

// A cell is 4x4 samples. A block's scratch is the cells' states inside a border, and then their bit-planes.
static inline uint32_t cells_along(uint32_t samples) {
    return (samples + 3) / 4;
}

static inline uint32_t bordered_cells(uint32_t width, uint32_t height) {
    return (cells_along(width) + 1) * (cells_along(height) + 2) + 1;
}

struct MqBlock {
    int64_t indices;
    uint64_t scratch;  // Counted in cell states, of 8 bytes.
    int32_t row_step;
    uint16_t width, height;
    uint8_t planes, dropped_planes, orientation, style, half_steps;
};

struct MqDecodeJob {
    struct MqBlock block;
    uint32_t first_run;
    uint8_t passes;
    uint8_t lowest_plane;  // That of the last pass.
};

// Bytes of a codeword that lie together. Only a codeword's first run may be empty.
struct MqRun {
    uint64_t offset;
    uint32_t length;
    uint8_t runs_after;  // In the same codeword.
    uint8_t end_pass;    // The first pass of the next codeword.
};

// What the encoder's first kernel finds out about a block.
struct MqSummary {
    uint32_t planes;
    uint32_t cell_planes;  // The sum of the planes that each cell has above the dropped ones.
};

struct MqEncodeJob {
    struct MqBlock block;
    uint64_t bytes;
    uint32_t room, first_end;
    uint8_t passes;
    uint8_t planes;  // From the highest one that is used, the dropped ones included.
};

struct MqPassEnd {
    uint32_t length;
    float gain;
};

// The encoder's registers after a pass that is not terminated.
struct MqPassMark {
    uint64_t low;     // With the last byte above its `held` bits.
    uint32_t length;  // The block's bytes, with that one.
    uint16_t interval;
    uint8_t held, is_empty;
};

#ifdef __cplusplus
}
#endif
