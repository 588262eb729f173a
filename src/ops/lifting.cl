// The lifting steps of the 5/3 and 9/7 wavelets (T.800, annex F). A stage predicts the odd samples from the even
// ones, then updates the even from the odd. The 9/7's final scaling is folded into the jobs' scales.

#include "ops/strip.cl"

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

// The rows that vertical lifting remembers for one group of one component.
typedef struct {
    WORK4 even[STAGES];
    WORK4 odd[STAGES];
} ColumnState;

INLINE WORK value_from_neighbour(Team team, WORK value, bool right) {
    union {
        WORK value;
        uint words[sizeof(WORK) / 4];
    } bits = {value};
    UNROLLED for (uint i = 0; i < sizeof(WORK) / 4; ++i) {
        bits.words[i] = right ? team_from_right(team, bits.words[i]) : team_from_left(team, bits.words[i]);
    }
    return bits.value;
}

// A group is (even, odd, even, odd). The outermost groups of a strip come out wrong: they are its halo.
INLINE void predict_across(Team team, WORK4* row, int groups, int stage, int way) {
    const WORK beyond = value_from_neighbour(team, row[0].s0, true);
    for (int g = 0; g < groups; ++g) {
        const WORK2 right = (WORK2)(row[g].s2, g + 1 < groups ? row[g + 1].s0 : beyond);
        row[g].odd = PREDICT(WORK2, stage, way, row[g].odd, row[g].even, right);
    }
}

INLINE void update_across(Team team, WORK4* row, int groups, int stage, int way) {
    WORK before = value_from_neighbour(team, row[0].s3, false);
    for (int g = 0; g < groups; ++g) {
        row[g].even = UPDATE(WORK2, stage, way, row[g].even, (WORK2)(before, row[g].s1), row[g].odd);
        before = row[g].s3;
    }
}

INLINE void analyse_across(Team team, WORK4* row, int groups) {
    UNROLLED for (int stage = 0; stage < STAGES; ++stage) {
        predict_across(team, row, groups, stage, 1);
        update_across(team, row, groups, stage, 1);
    }
}

INLINE void synthesise_across(Team team, WORK4* row, int groups) {
    UNROLLED for (int stage = STAGES - 1; stage >= 0; --stage) {
        update_across(team, row, groups, stage, -1);
        predict_across(team, row, groups, stage, -1);
    }
}

// Takes the picture's rows y-1 (odd) and y (even); leaves the low-pass row y-HALO and the high-pass row after it.
INLINE void analyse_down(ColumnState* state, WORK4* even, WORK4* odd) {
    UNROLLED for (int stage = 0; stage < STAGES; ++stage) {
        const WORK4 predicted = PREDICT(WORK4, stage, 1, *odd, state->even[stage], *even);
        const WORK4 updated = UPDATE(WORK4, stage, 1, state->even[stage], state->odd[stage], predicted);
        *odd = stage == STAGES - 1 ? predicted : state->odd[stage];
        state->even[stage] = *even;
        state->odd[stage] = predicted;
        *even = updated;
    }
}

// Takes the low-pass row y and the high-pass row y+1; leaves the picture's row y-HALO and the one after it.
INLINE void synthesise_down(ColumnState* state, WORK4* even, WORK4* odd) {
    UNROLLED for (int stage = STAGES - 1; stage >= 0; --stage) {
        const WORK4 restored_even = UPDATE(WORK4, stage, -1, *even, state->odd[stage], *odd);
        const WORK4 restored_odd = PREDICT(WORK4, stage, -1, state->odd[stage], state->even[stage], restored_even);
        *even = state->even[stage];
        state->even[stage] = restored_even;
        state->odd[stage] = *odd;
        *odd = restored_odd;
    }
}
