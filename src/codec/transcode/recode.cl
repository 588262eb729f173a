// Between a block's decoder and its new encoder. INDEX is the type of the quantiser indices.

#include "codec/transcode/recode_jobs.h"

INLINE __global INDEX* index_at(__global INDEX* indices, const struct RecodeJob* block, int x, int y) {
    return indices + block->indices + (long)y * block->row_step + x;
}

// A decoded index ends in a one that marks the middle of its interval, and so tells its lowest known plane. This takes
// that mark away, and sets a bit of the block's two words for each such plane. A work-group takes a block.
__kernel void drop_middles(__global const struct RecodeJob* restrict jobs, __global INDEX* restrict indices,
                           __global uint* restrict lowest_planes) {
    const struct RecodeJob block = jobs[get_group_id(0)];
    ulong marks = 0;
    for (int y = 0; y < block.height; ++y) {
        for (int x = get_local_id(0); x < block.width; x += get_local_size(0)) {
            __global INDEX* index = index_at(indices, &block, x, y);
            const long magnitude = abs(*index), plain = (magnitude & (magnitude - 1)) >> 1;
            marks |= magnitude & -magnitude;
            *index = *index < 0 ? -plain : plain;
        }
    }
    atomic_or(lowest_planes + 2 * get_group_id(0), (uint)marks);
    atomic_or(lowest_planes + 2 * get_group_id(0) + 1, (uint)(marks >> 32));
}

typedef struct {
    __global uchar* out;
    uint length, byte, held, width;
} BitWriter;

INLINE void end_byte(BitWriter* writer) {
    writer->out[writer->length++] = writer->byte;
    writer->width = writer->byte == 0xFF ? 7 : 8;
    writer->byte = writer->held = 0;
}

INLINE void put_bit(BitWriter* writer, uint bit) {
    writer->byte |= bit << writer->held;
    if (++writer->held == writer->width) end_byte(writer);
}

// As the decoder knows it when it comes to (x, y): from the cleanup pass, or from earlier in this one.
INLINE bool has_significant_neighbour(__global INDEX* indices, const struct SigPropJob* job, int x, int y) {
    const int next_stripe = (y | 3) + 1, row_end = min(job->causal ? next_stripe : y + 2, (int)job->block.height);
    bool found = false;
    for (int row = max(y - 1, 0); row < min(y + 2, row_end); ++row) {
        for (int column = max(x - 1, 0); column < min(x + 2, (int)job->block.width); ++column) {
            const bool is_earlier =
                row < next_stripe - 4 || (row < next_stripe && (column < x || (column == x && row < y)));
            found |= abs(*index_at(indices, &job->block, column, row)) >> job->plane > (is_earlier ? 0 : 1);
        }
    }
    return found;
}

// HT's SigProp pass (T.814, 7.4), which reaches the very samples that Part 1's does. A work-item takes a block.
__kernel void encode_sigprop(__global const struct SigPropJob* restrict jobs, __global INDEX* restrict indices,
                             __global uchar* restrict bytes, ulong start, __global ushort* restrict lengths) {
    const struct SigPropJob job = jobs[get_global_id(0)];
    BitWriter writer = {bytes + start + get_global_id(0) * sigprop_room, 0, 0, 0, 8};
    for (int top = 0; top < job.block.height; top += 4) {
        for (int left = 0; left < job.block.width; left += 4) {
            uint signs = 0, sign_count = 0;
            for (int x = left; x < min(left + 4, (int)job.block.width); ++x) {
                for (int y = top; y < min(top + 4, (int)job.block.height); ++y) {
                    const INDEX index = *index_at(indices, &job.block, x, y);
                    if (abs(index) >> job.plane > 1 || !has_significant_neighbour(indices, &job, x, y)) continue;
                    put_bit(&writer, index != 0);
                    if (index != 0) signs |= (uint)(index < 0) << sign_count++;
                }
            }
            for (uint i = 0; i < sign_count; ++i) put_bit(&writer, signs >> i & 1);
        }
    }
    // A segment does not end in 0xFF.
    if (writer.held > 0 || writer.width == 7) end_byte(&writer);
    lengths[get_global_id(0)] = writer.length;
}
