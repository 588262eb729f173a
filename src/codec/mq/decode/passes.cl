// Takes a coding pass through the cells of a block. The lanes of a team wait for each other at each cell.

#include "codec/mq/decode/cell_passes.cl"

typedef struct {
    Cells cells;
    uint width, height, orientation, style;
    // Bit n stands for the stripes n, n + 32 and so on. A significance propagation pass finds them for its plane.
    uint stripes_to_refine, stripes_to_clean;
} Scan;

typedef struct {
    __global CellState *above, *own, *below;
    __global ushort* plane;
} Stripe;

// A cell as it is loaded, two turns before its own.
typedef struct {
    CellState own;
    uint above, below, plane_bits;
} LoadedCell;

INLINE LoadedCell load_cell(const Stripe* stripe, uint at) {
    const LoadedCell loaded = {stripe->own[at], stripe->above[at].significant_negative,
                               stripe->below[at].significant_negative, stripe->plane[at]};
    return loaded;
}

// The same one turn before its own, in the six rows of a window.
typedef struct {
    uint significant, negative, visited_refined, plane_bits;
} NextCell;

INLINE NextCell next_cell_of(LoadedCell cell) {
    const uint own = cell.own.significant_negative;
    const NextCell next = {with_rows_around(cell.above, own, cell.below),
                           with_rows_around(cell.above >> 4, own >> 4, cell.below >> 4), cell.own.visited_refined,
                           cell.plane_bits};
    return next;
}

INLINE uint significant_negative_of(const Cell* cell) {
    return pair_of(inside_of(cell->significant), inside_of(cell->negative));
}

// `kind` must be a constant.
INLINE void decode_stripe(MqDecoder* mq, Scan* scan, PassContexts* pass, uint kind, uint plane, uint y) {
    const Cells* cells = &scan->cells;
    // In causal mode the border takes the place of the next stripe (D.7).
    const Stripe stripe = {states_of_stripe(cells, y - 1), states_of_stripe(cells, y),
                           states_of_stripe(cells, (scan->style & mq_causal) != 0 ? cells->stripes : y + 1),
                           plane_of_stripe(cells, plane, y)};
    const uint rows = low_bits(15, min(scan->height - 4 * y, 4u)) * TOP_ROW;
    const uint last_present = rows >> 8 * (-scan->width % 4);
    const uint step = cells->column_step, last = (cells->columns - 1) * step;
    NextCell right = next_cell_of(load_cell(&stripe, 0));
    LoadedCell ahead = load_cell(&stripe, step);
    Cell cell = {0};
    uint to_refine = 0, to_clean = 0;
    UNROLLED_NEVER for (uint at = 0; at <= last; at += step) {
        const NextCell own = right;
        right = next_cell_of(ahead);
        ahead = load_cell(&stripe, at + 2 * step);
        cell.significant = next_window(cell.significant, own.significant, right.significant);
        cell.negative = next_window(cell.negative, own.negative, right.negative);
        cell.present = at == last ? last_present : rows;
        cell.visited = first_mask(own.visited_refined);
        cell.refined = second_mask(own.visited_refined);
        const uint waiting = samples_of_pass(kind, &cell);

        if (kind == significance_pass) {
            const uint before = inside_of(cell.significant);
            cell.visited = waiting;
            stripe.plane[at] = waiting == 0 ? 0 : packed(decode_cell(mq, pass, kind, &cell, waiting));
            const CellState after = {significant_negative_of(&cell), pair_of(cell.visited, cell.refined)};
            stripe.own[at] = after;
            to_refine |= before;
            to_clean |= cell.present & ~before & ~cell.visited;
            continue;
        }
        const bool is_blank = kind == cleanup_pass && waiting == ALL_SAMPLES && is_empty(cell.significant);
        if (waiting == 0 || (is_blank && skip_four_runs(mq))) continue;
        stripe.plane[at] = own.plane_bits | packed(decode_cell(mq, pass, kind, &cell, waiting));
        if (kind == refinement_pass) stripe.own[at].visited_refined = pair_of(cell.visited, waiting);
        if (kind == cleanup_pass) stripe.own[at].significant_negative = significant_negative_of(&cell);
    }
    scan->stripes_to_refine |= (uint)(to_refine != 0) << y % 32;
    scan->stripes_to_clean |= (uint)(to_clean != 0) << y % 32;
}

INLINE void decode_stripes(MqDecoder* mq, Scan* scan, PassContexts* pass, uint kind, uint plane) {
    if (kind == significance_pass) scan->stripes_to_refine = scan->stripes_to_clean = 0;
    const uint wanted = kind == significance_pass ? ~0u
                        : kind == refinement_pass ? scan->stripes_to_refine
                                                  : scan->stripes_to_clean;
    for (uint y = 0; y < scan->cells.stripes; ++y) {
        if ((wanted >> y % 32 & 1) != 0) decode_stripe(mq, scan, pass, kind, plane, y);
    }
}

INLINE void decode_refinement(MqDecoder* mq, Scan* scan, PassContexts* pass, bool is_raw, uint plane) {
    TEAM_MEMORY uint* first_alone = state_of(mq->contexts, is_raw ? raw_context : refinement_contexts);
    TEAM_MEMORY uint* first_with_neighbour = state_of(mq->contexts, is_raw ? raw_context : refinement_contexts + 1);
    TEAM_MEMORY uint* not_first = state_of(mq->contexts, is_raw ? raw_context : refinement_contexts + 2);
    pass->first_alone = *first_alone;
    pass->first_with_neighbour = *first_with_neighbour;
    pass->not_first = *not_first;
    decode_stripes(mq, scan, pass, refinement_pass, plane);
    *first_alone = pass->first_alone;
    *first_with_neighbour = pass->first_with_neighbour;
    *not_first = pass->not_first;
}

// Returns whether the pass's segmentation symbol (D.5), if it has one, is right.
INLINE bool decode_pass(MqDecoder* mq, Scan* scan, uint number) {
    if (number == 0 || (scan->style & mq_reset_contexts) != 0) reset_contexts(mq->contexts);
    TABLE struct MqTables* tables = mq->contexts.tables;
    const bool is_raw = is_raw_pass(scan->style, number);
    PassContexts pass = {is_raw ? tables->raw_significance_contexts : tables->significance_contexts[scan->orientation],
                         is_raw ? tables->raw_sign_contexts : tables->sign_contexts};
    const uint kind = number % 3, plane = plane_of_pass(number);
    if (kind == significance_pass) decode_stripes(mq, scan, &pass, significance_pass, plane);
    if (kind == refinement_pass) decode_refinement(mq, scan, &pass, is_raw, plane);
    if (kind == cleanup_pass) decode_stripes(mq, scan, &pass, cleanup_pass, plane);
    if (kind != cleanup_pass || (scan->style & mq_segmentation_symbols) == 0) return true;

    refill(mq);
    uint symbol = 0;
    UNROLLED_NEVER for (uint i = 0; i < 4; ++i) symbol = 2 * symbol + decode_uniform(mq);
    return symbol == 0xA;
}
