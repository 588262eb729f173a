// Copies the pieces of a codestream to their places, a team for each piece.

#include "codestream/piece.h"
#include "device/team.cl"

// `plan` holds the pieces and then the headers' bytes. Both sources have a word of room after their last byte.
TEAM_KERNEL void gather(__global const uchar* restrict plan, __global const uchar* restrict blocks,
                        __global uchar* restrict codestream) {
    const uint lane = get_local_id(0);
    const struct Piece piece = ((__global const struct Piece*)plan)[get_group_id(0)];
    __global const uchar* source = piece.is_header ? plan + get_num_groups(0) * sizeof piece : blocks;
    __global uchar* target = codestream + piece.to;

    const uint head = min((uint)-piece.to % 4, piece.length), words = (piece.length - head) / 4;
    __global const uint* from = (__global const uint*)source + (piece.from + head) / 4;
    const uint shift = 8 * (uint)(piece.from + head);
    for (uint i = lane; i < words; i += LANES)
        ((__global uint*)(target + head))[i] = funnel(from[i], from[i + 1], shift);
    for (uint i = lane; i < piece.length - 4 * words; i += LANES) {
        const uint place = i < head ? i : i + 4 * words;
        target[place] = source[piece.from + place];
    }
}
