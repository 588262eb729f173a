// Bit streams that a team builds in local memory, and their stuffing afterwards, 128 bytes at a time.
// Only about one byte in 256 needs a stuffed bit, so the lanes look for the first such byte, shift, and look again.

#include "codec/ht/segment_end.cl"
#include "device/team.cl"

#define WINDOW_BITS (32 * LANES)

// Lanes that add to one word take turns, so those with nothing to add stay away.
INLINE void add_to_word(__local uint* word, uint bits) {
    if (bits != 0) atomic_or(word, bits);
}

// Adds up to 32 bits to a stream that is zero from `position` on.
INLINE void place_bits(__local uint* stream, uint position, uint bits) {
    __local uint* words = stream + position / 32;
    add_to_word(words, funnel_up(0, bits, position));
    add_to_word(words + 1, funnel_up(bits, 0, position));
}

// Up to 64 bits, with zeros below them. New ones come in at the top, which takes no mask.
typedef struct {
    uint low, high;
} Tail;

// Takes the lowest `count` % 32 bits.
INLINE Tail extend_tail(Tail tail, uint bits, uint count) {
    const Tail longer = {funnel(tail.low, tail.high, count), funnel(tail.high, bits, count)};
    return longer;
}

INLINE void place_tail(__local uint* stream, uint end, Tail tail) {
    __local uint* words = stream + end / 32;
    add_to_word(words - 2, funnel_up(0, tail.low, end));
    add_to_word(words - 1, funnel_up(tail.low, tail.high, end));
    add_to_word(words, funnel_up(tail.high, 0, end));
}

INLINE void clear_words(Team team, __local uint* words, uint count) {
    UNROLLED for (uint first = 0; first < (count + 3) / 4; first += LANES) {
        if (first + team.lane < (count + 3) / 4) ((__local uint4*)words + team.lane)[first] = 0;
    }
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
