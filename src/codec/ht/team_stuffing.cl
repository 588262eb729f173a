// Bit streams that a team builds in local memory, and their stuffing afterwards, 128 bytes at a time.
// Only about one byte in 256 needs a stuffed bit, so the lanes look for the first such byte, shift, and look again.

#include "codec/ht/segment_end.cl"
#include "device/team.cl"

#define WINDOW_BITS (32 * LANES)

// Adds up to 32 bits to a stream that is zero from `place` on.
INLINE void place_bits(__local uint* stream, uint place, uint bits) {
    const uint first = bits << (place % 32), second = bits >> 1 >> (31 - place % 32);
    if (first != 0) atomic_or(stream + place / 32, first);
    if (second != 0) atomic_or(stream + place / 32 + 1, second);
}

INLINE void place_wide_bits(__local uint* stream, uint place, ulong bits) {
    const ulong shifted = bits << (place % 32);
    const uint first = shifted, second = shifted >> 32, third = (uint)(bits >> 33) >> (31 - place % 32);
    if (first != 0) atomic_or(stream + place / 32, first);
    if (second != 0) atomic_or(stream + place / 32 + 1, second);
    if (third != 0) atomic_or(stream + place / 32 + 2, third);
}

INLINE void clear_words(Team team, __local uint* words, uint count) {
    for (uint i = team.lane; i < (count + 3) / 4; i += LANES) ((__local uint4*)words)[i] = 0;
}

typedef struct {
    uint taken;   // Bits of the plain stream.
    uint words;   // Stuffed words so far.
    uint before;  // The last of them.
} Stuffer;

// Returns this lane's word of the next window. The plain stream must be zero for a window beyond its end.
INLINE uint stuff_window(Team team, Stuffer* stuffer, __local const uint* plain, bool is_vlc) {
    __local const uint* from = plain + stuffer->taken / 32 + team.lane;
    uint word = funnel(from[0], from[1], stuffer->taken);
    uint unsettled = ~0u;
    stuffer->taken += WINDOW_BITS;
    for (;;) {
        const uint left = team_from_left(team, word);
        const uint before = team.lane == 0 ? stuffer->before : left;
        const uint due = (is_vlc ? vlc_stuffing(word, before) : magsgn_stuffing(word, before)) & unsettled;
        const uint lanes = team_ballot(team, due != 0);
        if (lanes == 0) break;
        if (low_bits(lanes, team.lane) != 0) {
            word = funnel(before, word, 31);
        } else if (due != 0) {
            const uint bit = due & -due;
            word += word & -bit;
            unsettled = -(2 * bit);
        }
        --stuffer->taken;
    }
    stuffer->before = team_read(team, word, LANES - 1);
    stuffer->words += LANES;
    return word;
}

// The stuffed bits, once a plain stream of `plain_bits` has been taken whole.
INLINE uint stuffed_bits(const Stuffer* stuffer, uint plain_bits) {
    return 32 * stuffer->words - (stuffer->taken - plain_bits);
}
