// The three coding passes (T.800, D.3) over one cell. A mask holds the samples that wait for the pass, so time goes
// with the number of decisions. A loop ends early if the MQ decoder may lack the bits for another turn.

#include "codec/mq/decode/mq_decoder.cl"
#include "codec/mq/decode/window.cl"

// A raw pass finds the raw context everywhere.
typedef struct {
    TABLE uchar* significance;
    TABLE uchar* sign;
    // The states of table D.4, which stay in registers during the refinement pass.
    uint first_alone, first_with_neighbour, not_first;
} PassContexts;

// The next decision on significance: of one sample, or in run-length mode of a column.
typedef struct {
    uint samples;
    uint bit;  // Of the first of them.
    uint context;
} Candidate;

// `full_columns` has the top sample of each column that may be a run.
INLINE Candidate next_candidate(const PassContexts* pass, const Cell* cell, uint waiting, uint full_columns) {
    const uint sample = waiting & -waiting, bit = highest_bit(sample), near = neighbourhood_of(cell->significant, bit);
    const uint context = pass->significance[significance_key(near)];
    const bool is_run = (full_columns & sample) != 0 && (near & COLUMN_NEIGHBOURHOOD) == 0;
    const Candidate candidate = {is_run ? 15 * sample : sample, bit, is_run ? run_context : context};
    return candidate;
}

INLINE bool decode_in(MqDecoder* mq, uint context, uint state, uint xor_bit) {
    const bool decision = decode(mq, &state, xor_bit);
    *state_of(mq->contexts, context) = state;
    return decision;
}

// D.3.2.
INLINE void decode_sign(MqDecoder* mq, const PassContexts* pass, Cell* cell, uint bit) {
    const uint entry =
        pass->sign[sign_key(neighbourhood_of(cell->significant, bit), neighbourhood_of(cell->negative, bit))];
    const uint context = entry / 2;
    const bool is_negative = decode_in(mq, context, *state_of(mq->contexts, context), entry);
    cell->negative = with_samples(cell->negative, (uint)is_negative << bit);
}

// The significance propagation pass and the cleanup pass, D.3.1 and D.3.4. `kind` must be a constant. Returns the
// samples that still wait.
INLINE uint find_significant(MqDecoder* mq, const PassContexts* pass, uint kind, Cell* cell, uint waiting) {
    const uint full_columns = kind == cleanup_pass ? cell->present >> 3 & TOP_ROW : 0;
    const uint open = cell->present & ~inside_of(cell->significant);
    // A lane spends most of its time waiting for loads. So it looks up each context during the decision before, and
    // again if that finds a significant sample.
    Candidate next = next_candidate(pass, cell, waiting, full_columns);
    uint state = *state_of(mq->contexts, next.context);
    do {
        const Candidate own = next;
        waiting ^= own.samples;
        next = next_candidate(pass, cell, waiting, full_columns);
        const bool is_significant = decode_in(mq, own.context, state, 0);
        state = *state_of(mq->contexts, next.context);
        if (!is_significant) continue;

        uint sample = own.samples, bit = own.bit;
        if (kind == significance_pass) {
            waiting |= sample * LATER_NEIGHBOURS & open;
        } else if (own.context == run_context) {
            bit += 2 * decode_uniform(mq);
            bit += decode_uniform(mq);
            sample = 1u << bit;
            waiting |= own.samples & ~(2 * sample - 1);
        }
        if (kind == significance_pass) cell->visited |= waiting;
        cell->significant = with_samples(cell->significant, sample);
        next = next_candidate(pass, cell, waiting, full_columns);
        decode_sign(mq, pass, cell, bit);
        state = *state_of(mq->contexts, next.context);
    } while ((waiting != 0) & (mq->ct >= (kind == cleanup_pass ? BITS_FOR_RUN : MOST_SHIFT)));
    return waiting;
}

// The magnitude refinement pass, D.3.3. Adds to `ones`, and returns the samples that still wait.
INLINE uint refine(MqDecoder* mq, PassContexts* pass, const Cell* cell, uint waiting, uint* ones) {
    const uint with_neighbour = with_a_neighbour(cell->significant) & ~cell->refined;
    do {
        const uint sample = waiting & -waiting;
        const bool is_not_first = (cell->refined & sample) != 0, has_neighbour = (with_neighbour & sample) != 0;
        const uint alone = pass->first_alone, beside = pass->first_with_neighbour, not_first = pass->not_first;
        uint state = is_not_first ? not_first : has_neighbour ? beside : alone;
        *ones |= decode(mq, &state, 0) ? sample : 0;
        pass->first_alone = (is_not_first | has_neighbour) ? alone : state;
        pass->first_with_neighbour = has_neighbour ? state : beside;
        pass->not_first = is_not_first ? state : not_first;
        waiting ^= sample;
    } while ((waiting != 0) & (mq->ct >= 0));
    return waiting;
}

// The samples that a pass takes, unless it finds more. `kind` must be a constant.
INLINE uint samples_of_pass(uint kind, const Cell* cell) {
    const uint significant = inside_of(cell->significant), open = cell->present & ~significant;
    if (kind == significance_pass) return open & with_a_neighbour(cell->significant);
    return (kind == cleanup_pass ? open : significant) & ~cell->visited;
}

// Returns the ones that the pass finds in this bit-plane. `kind` must be a constant.
INLINE uint decode_cell(MqDecoder* mq, PassContexts* pass, uint kind, Cell* cell, uint waiting) {
    const uint before = inside_of(cell->significant);
    uint refined_ones = 0;
    do {
        refill(mq);
        waiting = kind == refinement_pass ? refine(mq, pass, cell, waiting, &refined_ones)
                                          : find_significant(mq, pass, kind, cell, waiting);
    } while (waiting != 0);
    return kind == refinement_pass ? refined_ones : inside_of(cell->significant) ^ before;
}
