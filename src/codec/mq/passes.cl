// Takes a coding pass through the cells of a block.

#include "codec/mq/cell_passes.cl"

typedef struct {
    Cells cells;
    uint width, height, orientation, style;
    uint propagated;  // The plane that marks the samples that significance passes find, or 0 for none.
} Walk;

INLINE Walk walk_of(const struct MqBlock* block, __global CellState* scratch) {
    const Walk walk = {cells_of(block, scratch), block->width, block->height, block->orientation, block->style, 0};
    return walk;
}

// A cell as it is loaded, two turns before its own.
typedef struct {
    CellState own;
    uint above, below, plane_bits;
} Loaded;

typedef struct {
    __global CellState *above, *own, *below;
    __global ushort* plane;
} Stripe;

INLINE Loaded load_cell(const Stripe* stripe, ulong column) {
    const Loaded loaded = {stripe->own[column], stripe->above[column].significant_negative,
                           stripe->below[column].significant_negative, stripe->plane[column]};
    return loaded;
}

// The same, one turn before its own.
typedef struct {
    uint significant, negative, visited_refined, plane_bits;
} Coming;

INLINE Coming coming_of(Loaded cell) {
    const uint own = cell.own.significant_negative;
    const Coming coming = {with_rows_around(cell.above, own, cell.below),
                           with_rows_around(cell.above >> 4, own >> 4, cell.below >> 4), cell.own.visited_refined,
                           cell.plane_bits};
    return coming;
}

// `kind` must be a constant.
INLINE void code_stripes(Coder* coder, const Walk* walk, Choice* choice, uint kind, uint plane) {
    const Cells* cells = &walk->cells;
    for (uint y = 0; y < cells->stripes; ++y) {
        // In causal mode the border takes the place of the next stripe.
        Stripe stripe = {state_at(cells, 0, y - 1), state_at(cells, 0, y),
                         state_at(cells, 0, (walk->style & mq_causal) != 0 ? cells->stripes : y + 1),
                         plane_at(cells, plane) + y * cells->columns};
        const uint rows = low_bits(15, min(walk->height - 4 * y, 4u)) * TOP_ROW;
        const uint last_present = rows >> 8 * (-walk->width % 4);
        Coming right = coming_of(load_cell(&stripe, 0));
        Loaded ahead = load_cell(&stripe, 1);
        Cell cell = {0};
        UNROLLED_NEVER for (ulong x = 0; x < cells->columns; ++x) {
            const Coming own = right;
            right = coming_of(ahead);
            catch_up(coder);
            ahead = load_cell(&stripe, x + 2);
            cell.significant = next_window(cell.significant, own.significant, right.significant);
            cell.negative = next_window(cell.negative, own.negative, right.negative);
            cell.present = x + 1 == cells->columns ? last_present : rows;
            cell.visited = own.visited_refined & ALL_SAMPLES;
            cell.refined = own.visited_refined >> 4 & ALL_SAMPLES;
            cell.ones = DECODES && kind == significance_pass ? 0 : unpacked(own.plane_bits);

            const uint before = inside_of(cell.significant);
            code_cell(coder, choice, kind, &cell);
            const uint found = inside_of(cell.significant) ^ before;

            const CellState after = {inside_of(cell.significant) | inside_of(cell.negative) << 4,
                                     cell.visited | cell.refined << 4};
            if (kind == refinement_pass) {
                stripe.own[x].visited_refined = after.visited_refined;
            } else {
                stripe.own[x] = after;
            }
            if (DECODES) stripe.plane[x] = packed(cell.ones | found);
            if (!DECODES && kind == significance_pass && walk->propagated != 0 && found != 0)
                plane_at(cells, walk->propagated)[y * cells->columns + x] |= packed(found);
        }
    }
}

INLINE void code_refinement(Coder* coder, const Walk* walk, Choice* choice, bool is_raw, uint plane) {
    STATES uint* lone = state_of(coder->contexts, is_raw ? raw_context : refinement_contexts);
    STATES uint* crowded = state_of(coder->contexts, is_raw ? raw_context : refinement_contexts + 1);
    STATES uint* later = state_of(coder->contexts, is_raw ? raw_context : refinement_contexts + 2);
    choice->lone = *lone;
    choice->crowded = *crowded;
    choice->later = *later;
    code_stripes(coder, walk, choice, refinement_pass, plane);
    *lone = choice->lone;
    *crowded = choice->crowded;
    *later = choice->later;
}

// Returns whether the pass's segmentation symbol, if it has one, is right.
INLINE bool code_pass(Coder* coder, const Walk* walk, uint pass) {
    if (pass == 0 || (walk->style & mq_reset_contexts) != 0) reset_contexts(coder->contexts);
    TABLE struct MqTables* tables = coder->contexts.tables;
    // Always the first row. If NVIDIA's compiler knows that, it works the address out anew for each decision.
    coder->contexts.successors = tables->successors[walk->orientation / 4];
    const bool is_raw = is_raw_pass(walk->style, pass);
    Choice choice = {is_raw ? tables->raw_contexts : tables->significance_contexts[walk->orientation],
                     is_raw ? tables->raw_contexts : tables->sign_contexts};
    const uint kind = pass % 3, plane = plane_of_pass(pass);
    if (kind == significance_pass) code_stripes(coder, walk, &choice, significance_pass, plane);
    if (kind == refinement_pass) code_refinement(coder, walk, &choice, is_raw, plane);
    if (kind == cleanup_pass) code_stripes(coder, walk, &choice, cleanup_pass, plane);
    if (kind != cleanup_pass || (walk->style & mq_segmentation_symbols) == 0) return true;
    bool is_right = true;
    UNROLLED_NEVER for (uint i = 0; i < 4; ++i) {
        make_ready(coder);
        is_right &= code_uniform(coder, i % 2 == 0) == (i % 2 == 0);
    }
    return is_right;
}
