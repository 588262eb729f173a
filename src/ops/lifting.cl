// The lifting steps of the 5/3 and 9/7 wavelets (T.800, annex F). A stage predicts the odd samples from the even
// ones, then updates the even from the odd. The 9/7's final scaling is folded into the jobs' scales.

#include "ops/groups.cl"

// The macros serve scalars and vectors alike. `way` is 1 in analysis and -1 in synthesis.
#if REVERSIBLE
#define STAGES 1
#define PREDICT(type, stage, way, odd, left, right) ((odd) - (way) * (((left) + (right)) >> 1))
#define UPDATE(type, stage, way, even, left, right) ((even) + (way) * (((left) + (right) + 2) >> 2))
#else
#define STAGES 2
#define PREDICT(type, stage, way, odd, left, right) \
    fma((type)((way) * ((stage) == 0 ? -1.586134342059924f : 0.882911075530934f)), (left) + (right), odd)
#define UPDATE(type, stage, way, even, left, right) \
    fma((type)((way) * ((stage) == 0 ? -0.052980118572961f : 0.443506852043971f)), (left) + (right), even)
#endif

#define HALO (2 * STAGES)
// How far below its loads a team warms the cache.
#define ROWS_AHEAD 4

// The rows that vertical lifting remembers for one group of one component.
typedef struct {
    WORKS even[STAGES];
    WORKS odd[STAGES];
} ColumnState;

// `next_even` is the first of the group to the right.
INLINE HALF_OF(WORK) predict_across(Team team, WORKS own, WORK next_even, int stage, int way) {
    return PREDICT(HALF_OF(WORK), stage, way, own.ODDS, own.EVENS, evens_to_the_right(team, own, next_even));
}

// `previous_odd` is the last of the group to the left.
INLINE HALF_OF(WORK) update_across(Team team, WORK previous_odd, WORKS own, int stage, int way) {
    return UPDATE(HALF_OF(WORK), stage, way, own.EVENS, odds_to_the_left(team, previous_odd, own), own.ODDS);
}

// The outermost groups of a strip come out wrong: they are its halo. A group hands its edge on to the next in a
// register, since a CPU stalls when it loads a part of what it has just stored.
INLINE void analyse_across(Team team, WORKS* row, int groups) {
    UNROLLED for (int stage = 0; stage < STAGES; ++stage) {
        WORK previous_odd = 0;
        for (int g = 0; g < groups; ++g) {
            WORKS own = row[g];
            own.ODDS = predict_across(team, own, row[min(g + 1, groups - 1)].s0, stage, 1);
            own.EVENS = update_across(team, previous_odd, own, stage, 1);
            previous_odd = own.LAST_ODD;
            row[g] = own;
        }
    }
}

INLINE void synthesise_across(Team team, WORKS* row, int groups) {
    UNROLLED for (int stage = STAGES - 1; stage >= 0; --stage) {
        WORK next_even = 0;
        for (int g = groups - 1; g >= 0; --g) {
            WORKS own = row[g];
            own.EVENS = update_across(team, row[max(g - 1, 0)].LAST_ODD, own, stage, -1);
            own.ODDS = predict_across(team, own, next_even, stage, -1);
            next_even = own.s0;
            row[g] = own;
        }
    }
}

// Takes the picture's rows y-1 (odd) and y (even); leaves the low-pass row y-HALO and the high-pass row after it.
INLINE void analyse_down(ColumnState* state, WORKS* even, WORKS* odd) {
    UNROLLED for (int stage = 0; stage < STAGES; ++stage) {
        const WORKS predicted = PREDICT(WORKS, stage, 1, *odd, state->even[stage], *even);
        const WORKS updated = UPDATE(WORKS, stage, 1, state->even[stage], state->odd[stage], predicted);
        *odd = stage == STAGES - 1 ? predicted : state->odd[stage];
        state->even[stage] = *even;
        state->odd[stage] = predicted;
        *even = updated;
    }
}

// Takes the low-pass row y and the high-pass row y+1; leaves the picture's row y-HALO and the one after it.
INLINE void synthesise_down(ColumnState* state, WORKS* even, WORKS* odd) {
    UNROLLED for (int stage = STAGES - 1; stage >= 0; --stage) {
        const WORKS restored_even = UPDATE(WORKS, stage, -1, *even, state->odd[stage], *odd);
        const WORKS restored_odd = PREDICT(WORKS, stage, -1, state->odd[stage], state->even[stage], restored_even);
        *even = state->even[stage];
        state->even[stage] = restored_even;
        state->odd[stage] = *odd;
        *odd = restored_odd;
    }
}
