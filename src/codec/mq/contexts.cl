// The adaptive states of a block's contexts, and the tables that choose among them. Each lane has a block of its own.

#include "codec/mq/cells.cl"

#ifdef TEAM_SOLO
#define TABLE __global const
#define STATES __private
#else
#define TABLE __local const
#define STATES __local
#endif

typedef struct {
    TABLE struct MqTables* tables;
    STATES uint* states;  // The lanes' are interleaved, so that each has its own bank.
    TABLE uint* successors;
} Contexts;

#ifdef TEAM_SOLO
#define DECLARE_CONTEXTS(contexts, tables) \
    uint context_states[context_count];    \
    const Contexts contexts = {tables, context_states}
#else
// Rusticl aligns local memory by its type alone, and `successors_of` loads 64 bits.
#define DECLARE_CONTEXTS(contexts, tables)                                               \
    __local uint context_states[context_count * LANES];                                  \
    __local ulong near_tables[(sizeof(struct MqTables) + 7) / 8];                        \
    for (uint word = get_local_id(0); word < sizeof(struct MqTables) / 4; word += LANES) \
        ((__local uint*)near_tables)[word] = ((__global const uint*)tables)[word];       \
    team_sync();                                                                         \
    const Contexts contexts = {(TABLE struct MqTables*)near_tables, context_states + get_local_id(0)}
#endif

INLINE STATES uint* state_of(Contexts contexts, uint context) {
    return contexts.states + (size_t)context * LANES;
}

INLINE void reset_contexts(Contexts contexts) {
    for (uint context = 0; context < context_count; ++context)
        *state_of(contexts, context) = contexts.tables->first_states[context];
}

// What a decision did to the interval.
typedef struct {
    bool is_unlikely, renormalises;
} Step;

// Both come in one load, which need not wait for the decision.
INLINE ulong successors_of(Contexts contexts, uint state) {
    return *(TABLE ulong*)((TABLE uchar*)contexts.successors + (state & successor_bits));
}

INLINE uint state_after(uint state, ulong successors, Step step) {
    const uint successor = step.is_unlikely ? (uint)(successors >> 32) : (uint)successors;
    return step.renormalises ? successor : state;
}
