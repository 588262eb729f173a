// The squared error that each pass of a bit-plane takes away (T.800, J.14.4). It is linear in the bits below the plane,
// so counts of bits give it. Eight of those planes count, and sums are integers, so that every device finds the same.
//
// In 256ths of the plane's step, with f for those eight bits, a sample's error goes:
//
//     when it becomes significant    from 256 + f    to f - 128    and gains 768 f + 49152
//     when a one refines it          from f          to f - 128    and gains 256 f - 16384
//     when a zero refines it         from f - 256    to f - 128    and gains 256 (255 - f) - 16128

#include "codec/mq/encode/bit_planes.cl"

#define FRACTION_BITS 8

typedef struct {
    int propagation, refinement, cleanup;
} Gains;

// `own` points at the word in plane 0, and `refined` are the samples that were significant before this plane.
INLINE void add_gains(Gains* gains, const struct MqBlock* block, const WordGrid* grid, PLANES const uint* own,
                      uint plane, uint propagated, uint refined, uint cleaned) {
    const uint bits = own[plane * grid->words];
    const int propagated_count = popcount(propagated), cleaned_count = popcount(cleaned);
    const int zeros = popcount(refined & ~bits);
    if (plane == 0 && !block->half_steps) {
        // The last plane of a reversible block leaves no error.
        gains->propagation += 65536 * propagated_count;
        gains->refinement += 65536 * zeros;
        gains->cleanup += 65536 * cleaned_count;
        return;
    }
    Gains fractions = {0, 0, 0};
    UNROLLED for (uint below = 1; below <= FRACTION_BITS; ++below) {
        const bool is_half_step = below == plane + 1 && block->half_steps;
        const uint lower = below <= plane ? own[(plane - below) * grid->words] : is_half_step ? ALL_SAMPLES : 0;
        fractions.propagation = 2 * fractions.propagation + popcount(propagated & lower);
        fractions.refinement = 2 * fractions.refinement + popcount(refined & ~(bits ^ lower));
        fractions.cleanup = 2 * fractions.cleanup + popcount(cleaned & lower);
    }
    gains->propagation += 768 * fractions.propagation + 49152 * propagated_count;
    gains->refinement += 256 * (fractions.refinement + zeros) - 16384 * (int)popcount(refined);
    gains->cleanup += 768 * fractions.cleanup + 49152 * cleaned_count;
}

// The sum over the team, in squared quantiser steps.
INLINE float gain_of_pass(Team team, int gain, uint plane) {
    // A power of two from its bits: Intel's CPU runtime cannot link ldexp here.
    return (float)(int)team_total(team, gain) * as_float((127 + 2 * ((int)plane - FRACTION_BITS)) << 23);
}
