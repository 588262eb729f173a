// SigProp and MagRef (T.814, 7.4 and 7.5): one more plane for the indices that the cleanup pass left.
// One work-item takes a block. Both passes scan stripes of four rows, column by column.

#include "codec/ht/common.cl"

typedef struct {
    __global const uchar* bytes;
    struct HtRefinement segment;
    int next;
    uint byte, held, last;
} RawReader;

// Both streams go on with zeros.
INLINE uint byte_at(const RawReader* reader, int place) {
    const int first = reader->segment.lengths[0];
    if (place < 0 || place >= first + (int)reader->segment.lengths[1]) return 0;
    return reader
        ->bytes[place < first ? reader->segment.offsets[0] + place : reader->segment.offsets[1] + place - first];
}

INLINE uint take_bit(RawReader* reader, bool backwards) {
    if (reader->held == 0) {
        reader->byte = byte_at(reader, backwards ? --reader->next : reader->next++);
        const bool stuffed = backwards ? reader->last > 0x8F && (reader->byte & 0x7F) == 0x7F : reader->last == 0xFF;
        reader->held = stuffed ? 7 : 8;
        reader->last = reader->byte;
    }
    const uint bit = reader->byte & 1;
    reader->byte >>= 1;
    --reader->held;
    return bit;
}

typedef struct {
    __global INDEX* first;
    int row_step, width, height;
    uint plane;  // The one that is being added.
    uint half_steps;
} Block;

INLINE __global INDEX* index_at(const Block* block, int x, int y) {
    return block->first + (long)y * block->row_step + x;
}

// The middle of the interval of a magnitude whose lowest bit is in the block's plane.
INLINE SIGNED middle_of(const Block* block, MAGNITUDE magnitude) {
    return (2 * magnitude + 1) << block->plane >> (1 - block->half_steps);
}

INLINE void refine_magnitudes(const Block* block, RawReader* reader) {
    for (int top = 0; top < block->height; top += 4) {
        for (int x = 0; x < block->width; ++x) {
            for (int y = top; y < min(top + 4, block->height); ++y) {
                const SIGNED index = *index_at(block, x, y);
                if (index == 0) continue;
                const MAGNITUDE coarse = abs(index) >> (block->plane + 1 + block->half_steps);
                const SIGNED fine = middle_of(block, 2 * coarse + take_bit(reader, true));
                *index_at(block, x, y) = index < 0 ? -fine : fine;
            }
        }
    }
}

INLINE bool has_significant_neighbour(const Block* block, int x, int y, int row_end) {
    SIGNED any_bits = 0;
    for (int row = max(y - 1, 0); row < min(y + 2, row_end); ++row) {
        for (int column = max(x - 1, 0); column < min(x + 2, block->width); ++column) {
            any_bits |= *index_at(block, column, row);
        }
    }
    return any_bits != 0;
}

// In each group of four columns all magnitude bits come first, and then the signs.
INLINE void propagate_significance(const Block* block, RawReader* reader, bool causal) {
    for (int top = 0; top < block->height; top += 4) {
        const int bottom = min(top + 4, block->height);
        for (int left = 0; left < block->width; left += 4) {
            uint fresh = 0;
            for (int x = left; x < min(left + 4, block->width); ++x) {
                for (int y = top; y < bottom; ++y) {
                    if (*index_at(block, x, y) != 0) continue;
                    if (!has_significant_neighbour(block, x, y, causal ? bottom : block->height)) continue;
                    if (!take_bit(reader, false)) continue;
                    *index_at(block, x, y) = middle_of(block, 1);
                    fresh |= 1 << (4 * (x - left) + y - top);
                }
            }
            for (; fresh != 0; fresh &= fresh - 1) {
                const int sample = lowest_bit(fresh);
                if (take_bit(reader, false))
                    *index_at(block, left + sample / 4, top + sample % 4) = -middle_of(block, 1);
            }
        }
    }
}

__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void refine(
    __global const struct HtDecodeJob* restrict jobs, __global const struct HtCleanup* restrict cleanups,
    __global const struct HtRefinement* restrict refinements, __global const uchar* restrict bytes,
    __global INDEX* indices) {
    const struct HtRefinement segment = refinements[get_global_id(0)];
    const struct HtDecodeJob job = jobs[segment.job];
    const Block block = {indices + job.indices,           job.row_step,  job.width, job.height,
                         cleanups[segment.job].plane - 1, job.half_steps};

    // MagRef goes first, while the samples that are not zero are just those of the cleanup pass.
    RawReader magref = {bytes, segment, segment.lengths[0] + segment.lengths[1], 0, 0, 0xFF};
    if (segment.has_magref) refine_magnitudes(&block, &magref);
    RawReader sigprop = {bytes, segment, 0, 0, 0, 0};
    propagate_significance(&block, &sigprop, segment.causal);
}
