// The states of a block's contexts, and their probability estimation (T.800, C.2.5). Each lane has a block of its own.

#include "codec/mq/jobs.h"
#include "device/team.cl"

#ifdef TEAM_SOLO
#define TABLE __global const
#else
#define TABLE __local const
#endif

typedef struct {
    TABLE struct MqTables* tables;
    TEAM_MEMORY uint* states;  // The lanes' are interleaved, so that each has its own bank.
    TABLE uint* successors;
} Contexts;

// A kernel names how many bytes of the tables it needs.
#ifdef TEAM_SOLO
#define DECLARE_CONTEXTS(contexts, tables, table_bytes) \
    uint context_states[context_count];                 \
    const Contexts contexts = {tables, context_states, tables->successors[0]}
#else
// Rusticl aligns local memory by its type alone, and `successors_of` loads 64 bits.
#define DECLARE_CONTEXTS(contexts, tables, table_bytes)                                                \
    __local uint context_states[context_count * LANES];                                                \
    __local ulong local_tables[((table_bytes) + 7) / 8];                                               \
    for (uint word = get_local_id(0); word < (table_bytes) / 4; word += LANES)                         \
        ((__local uint*)local_tables)[word] = ((__global const uint*)tables)[word];                    \
    team_sync();                                                                                       \
    const Contexts contexts = {(TABLE struct MqTables*)local_tables, context_states + get_local_id(0), \
                               (TABLE uint*)local_tables}
#endif

// The same contexts, for any value below 4. If NVIDIA's compiler knows the address of the successors, it works that out
// anew for each decision, so this hides it.
INLINE Contexts with_address_in_register(Contexts contexts, uint below_four) {
    contexts.successors += below_four / 4 * 2;
    return contexts;
}

INLINE TEAM_MEMORY uint* state_of(Contexts contexts, uint context) {
    ASSERT(context < context_count);
    return contexts.states + (size_t)context * LANES;
}

INLINE void reset_contexts(Contexts contexts) {
    UNROLLED_NEVER for (uint context = 0; context < context_count; ++context) {
        *state_of(contexts, context) = contexts.tables->first_states[context];
    }
}

// For shifts below 32, of which a GPU's compiler would not know.
INLINE ulong shifted_up(ulong value, uint shift) {
#ifdef TEAM_PTX
    return upsample(funnel_up(value, value >> 32, shift), (uint)value << shift);
#else
    return value << shift;
#endif
}

INLINE uint qe_of(uint state) {
    return state >> state_qe_shift;
}

INLINE bool mps_of(uint state) {
    return (state & state_mps_bit) != 0;
}

// What a decision was to its context. A state moves on only if the interval is renormalised.
typedef struct {
    bool is_lps, renormalises;
} Outcome;

// Both come in one load, which need not wait for the decision.
INLINE ulong successors_of(Contexts contexts, uint state) {
    return *(TABLE ulong*)((TABLE uchar*)contexts.successors + (state & state_row_bits));
}

INLINE uint state_after(uint state, ulong successors, Outcome outcome) {
    const uint successor = outcome.is_lps ? (uint)(successors >> 32) : (uint)successors;
    return outcome.renormalises ? successor : state;
}
