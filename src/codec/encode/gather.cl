// Copies the pieces of codestreams to their places. `plan` holds the pieces and then the headers' bytes.

#include "codestream/piece.h"
#include "device/team.cl"

// The source has a word of room after its last byte.
INLINE void copy_bytes(__global const uchar* restrict source, ulong from, __global uchar* restrict target, ulong to,
                       uint length) {
    const uint lane = get_local_id(0), head = min((uint)-to % 4, length), words = (length - head) / 4;
    __global const uint* first = (__global const uint*)source + (from + head) / 4;
    const uint shift = 8 * (uint)(from + head);
    for (uint i = lane; i < words; i += LANES)
        ((__global uint*)(target + to + head))[i] = funnel(first[i], first[i + 1], shift);
    for (uint i = lane; i < length - 4 * words; i += LANES) {
        const uint place = i < head ? i : i + 4 * words;
        target[to + place] = source[from + place];
    }
}

// A team for each piece.
GROUP_KERNEL void gather(__global const struct Piece* restrict plan, __global const uchar* restrict blocks,
                         __global uchar* restrict codestream) {
    const struct Piece piece = plan[get_group_id(0)];
    __global const uchar* headers = (__global const uchar*)(plan + get_num_groups(0));
    copy_bytes(piece.is_header ? headers : blocks, piece.from, codestream, piece.to, piece.length);
}

// A team for each block that a piece can have. `places` is that of `CleanupPlaces`.
GROUP_KERNEL void gather_cleanups(__global const struct Piece* restrict plan, __global const uchar* restrict blocks,
                                  __global const ulong* restrict places, uint first_start,
                                  __global uchar* restrict codestream) {
    const struct Piece piece = plan[get_group_id(0) / blocks_in_piece];
    const uint block = get_group_id(0) % blocks_in_piece;
    if (piece.is_header && block == 0) {
        __global const uchar* headers = (__global const uchar*)(plan + get_num_groups(0) / blocks_in_piece);
        copy_bytes(headers, piece.from, codestream, piece.to, piece.length);
    }
    if (block >= piece.blocks) return;
    __global const ushort* lengths = (__global const ushort*)places;
    __global const ulong* starts = places + first_start;
    uint before = 0;
    for (uint i = 0; i < block; ++i) before += lengths[piece.from + i];
    copy_bytes(blocks, starts[piece.from + block], codestream, piece.to + before, lengths[piece.from + block]);
}
