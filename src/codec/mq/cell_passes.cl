// The three coding passes (T.800, D.3) over one cell, for both directions. Masks find the next sample, so time goes
// with the number of decisions. The file that includes this one defines:
//   DECODES       true or false
//   Coder         with a member `contexts`
//   is_ready      whether the next decision can do without moving bytes
//   make_ready    moves them if not
//   catch_up      moves them ahead of need, at a place where the lanes do so together
//   code          codes a decision, adapts its state and returns it; the decoder ignores the one that it is given
//   code_uniform  the same in the uniform context
//   skip_runs     codes four runs of zeros if that is a mere subtraction
// Each pass takes the samples that wait for it, and returns those that are left when the coder is no longer ready.

#include "codec/mq/window.cl"

// How a pass chooses its contexts. A raw pass finds the raw context everywhere.
typedef struct {
    TABLE uchar* significance;
    TABLE uchar* sign;
    uint lone, crowded, later;  // The states of refinement, which stay in registers during its pass.
} Choice;

// Whether a sample, or a run of four, is significant. A lane spends most of its time waiting for loads, so it prepares
// each question during the one before, in the hope that the answer to that is no.
typedef struct {
    uint samples, place, context;
} Question;

INLINE Question first_question(const Choice* choice, const Cell* cell, uint waiting, uint may_run) {
    const uint sample = waiting & -waiting, place = lowest_bit(waiting), near = around(cell->significant, place);
    const uint context = choice->significance[significance_key(near)];
    const bool is_run = (may_run & sample) != 0 && (near & COLUMN_NEIGHBOURHOOD) == 0;
    const Question question = {is_run ? 15 * sample : sample, place, is_run ? run_context : context};
    return question;
}

INLINE void code_sign(Coder* coder, const Choice* choice, Cell* cell, uint place) {
    const uint negative_near = around(cell->negative, place);
    const uint entry = choice->sign[sign_key(around(cell->significant, place), negative_near)];
    const uint flip = entry / flipped_sign, known = negative_near >> WINDOW_SHIFT & 1;
    STATES uint* slot = state_of(coder->contexts, entry % flipped_sign);
    uint state = *slot;
    const bool negative = code(coder, &state, known != flip) != flip;
    *slot = state;
    if (DECODES) cell->negative += (ulong)(negative ? 1u << place : 0) << WINDOW_SHIFT;
}

// The significance pass and the cleanup pass. `kind` must be a constant.
INLINE uint find_significant(Coder* coder, const Choice* choice, uint kind, Cell* cell, uint waiting) {
    const uint may_run = kind == cleanup_pass ? cell->present >> 3 & TOP_ROW : 0;
    const uint open = cell->present & ~inside_of(cell->significant);
    Question next = first_question(choice, cell, waiting, may_run);
    uint state = *state_of(coder->contexts, next.context);
    do {
        const Question question = next;
        waiting ^= question.samples;
        next = first_question(choice, cell, waiting, may_run);
        const bool is_significant = code(coder, &state, (cell->ones & question.samples) != 0);
        *state_of(coder->contexts, question.context) = state;
        state = *state_of(coder->contexts, next.context);
        if (!is_significant) continue;

        make_ready(coder);
        uint place = question.place;
        if (kind == significance_pass) {
            waiting |= question.samples * LATER_NEIGHBOURS & open;
            cell->visited |= waiting;
        } else if (question.context == run_context) {
            const uint row = DECODES ? 0 : lowest_bit(cell->ones & question.samples);
            place += 2 * code_uniform(coder, row & 2);
            place += code_uniform(coder, row & 1);
            waiting |= question.samples & ~1u << place;
        }
        cell->significant += (ulong)(kind == significance_pass ? question.samples : 1u << place) << WINDOW_SHIFT;
        next = first_question(choice, cell, waiting, may_run);
        code_sign(coder, choice, cell, place);
        state = *state_of(coder->contexts, next.context);
    } while ((waiting != 0) & is_ready(coder));
    return waiting;
}

INLINE uint refine(Coder* coder, Choice* choice, Cell* cell, uint waiting) {
    const uint with_neighbour = with_a_neighbour(cell->significant);
    do {
        const uint sample = waiting & -waiting;
        const bool is_later = (cell->refined & sample) != 0, is_crowded = (with_neighbour & sample) != 0;
        const uint lone = choice->lone, crowded = choice->crowded, later = choice->later;
        uint state = is_later ? later : is_crowded ? crowded : lone;
        const bool one = code(coder, &state, (cell->ones & sample) != 0);
        choice->lone = (is_later | is_crowded) ? lone : state;
        choice->crowded = (is_later | !is_crowded) ? crowded : state;
        choice->later = is_later ? state : later;
        if (DECODES) cell->ones |= one ? sample : 0;
        waiting ^= sample;
    } while ((waiting != 0) & is_ready(coder));
    return waiting;
}

// `kind` must be a constant.
INLINE void code_cell(Coder* coder, Choice* choice, uint kind, Cell* cell) {
    const uint significant = inside_of(cell->significant), open = cell->present & ~significant;
    if (kind == significance_pass) cell->visited = open & with_a_neighbour(cell->significant);
    uint waiting =
        kind == significance_pass ? cell->visited : (kind == cleanup_pass ? open : significant) & ~cell->visited;
    const bool is_blank = waiting == ALL_SAMPLES && is_empty(cell->significant) && cell->ones == 0;
    if (kind == cleanup_pass && is_blank && skip_runs(coder)) return;
    while (waiting != 0) {
        make_ready(coder);
        waiting = kind == refinement_pass ? refine(coder, choice, cell, waiting)
                                          : find_significant(coder, choice, kind, cell, waiting);
    }
    if (kind == refinement_pass) cell->refined = significant & ~cell->visited;
    if (kind == cleanup_pass) cell->visited = 0;
}
