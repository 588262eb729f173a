// The three coding passes (T.800, D.3), for both directions. Masks find the next sample, so time goes with the number
// of decisions. The file that includes this one defines:
//   Coder            with a member `contexts`
//   code             codes a decision and returns it; the decoder ignores the one that it is given
//   begin_cell       a place where the lanes are together, for work that any decision might otherwise need
//   DECODES          true or false

typedef struct {
    Cells cells;
    uint width, height;
    TABLE uchar* significance_contexts;
    uint seen_below;  // The row of the next stripe that counts as a neighbour.
    uint propagated;  // The plane that marks the samples that significance passes find, or 0 for none.
} Walk;

INLINE Walk walk_of(const struct MqBlock* block, __global CellState* scratch, Contexts contexts) {
    const Walk walk = {cells_of(block, scratch), block->width, block->height,
                       contexts.tables->significance_contexts[block->orientation],
                       (block->style & mq_causal) != 0 ? 0 : TOP_ROW};
    return walk;
}

// A cell as it is loaded, well before its turn.
typedef struct {
    CellState own;
    uint above, below, plane_bits;
} Loaded;

INLINE Loaded load_cell(const Walk* walk, __global const CellState* state, __global const ushort* plane) {
    const int pitch = walk->cells.columns + 1;
    const Loaded loaded = {*state, state[-pitch].significant_negative, state[pitch].significant_negative, *plane};
    return loaded;
}

// One of the two masks, with six rows to a column.
INLINE uint with_rows_around(const Walk* walk, Loaded cell, uint shift) {
    return (cell.own.significant_negative >> shift & ALL_SAMPLES) << 1 | (cell.above >> (shift + 3) & TOP_ROW) |
           (cell.below >> shift & walk->seen_below) << 5;
}

// A window is a cell with the samples around it, six by six. Shifted by a sample's place it gives its neighbourhood.
#define WINDOW_SHIFT 9

INLINE ulong next_window(ulong before, uint own, uint right) {
    return (before >> 32 & 0xFF) | (ulong)own << 8 | (ulong)(right & 0xFF) << 40;
}

INLINE uint inside_of(ulong window) {
    return (uint)(window >> WINDOW_SHIFT) & ALL_SAMPLES;
}

INLINE uint with_a_neighbour(ulong window) {
    const ulong vertical = window << 1 | window >> 1, column = vertical | window;
    return inside_of(vertical | column << 8 | column >> 8);
}

typedef struct {
    ulong significant, negative;  // Windows.
    uint present, visited, refined;
    uint ones;           // Of this plane: the encoder knows all of them, the decoder adds them as they come.
    uint least_context;  // In a raw pass, the raw context overrides all others.
} Cell;

INLINE uint significance_context(const Walk* walk, const Cell* cell, uint place) {
    return walk->significance_contexts[significance_key(cell->significant >> place)];
}

INLINE void code_sign(Coder* coder, Cell* cell, uint place) {
    const uint key = sign_key(cell->significant >> place, cell->negative >> place);
    const uint entry = max((uint)coder->contexts.tables->sign_contexts[key], 2 * cell->least_context);
    const uint known = cell->negative >> place >> WINDOW_SHIFT;
    const uint negative = code(coder, entry / 2, (known ^ entry) & 1) ^ (entry & 1);
    cell->significant |= (ulong)(1u << place) << WINDOW_SHIFT;
    if (DECODES) cell->negative |= (ulong)(negative << place) << WINDOW_SHIFT;
    if (DECODES) cell->ones |= 1u << place;
}

INLINE void propagate_significance(Coder* coder, const Walk* walk, Cell* cell) {
    const uint open = cell->present & ~inside_of(cell->significant);
    for (uint waiting = open & with_a_neighbour(cell->significant); waiting != 0;) {
        const uint place = lowest_bit(waiting), sample = waiting & -waiting;
        waiting ^= sample;
        cell->visited |= sample;
        const uint context = max(significance_context(walk, cell, place), cell->least_context);
        if (!code(coder, context, (cell->ones & sample) != 0)) continue;
        code_sign(coder, cell, place);
        const uint later_neighbours = 0x382;
        waiting |= sample * later_neighbours & open;
    }
}

INLINE void refine_magnitudes(Coder* coder, Cell* cell) {
    const uint crowded = with_a_neighbour(cell->significant), older = inside_of(cell->significant) & ~cell->visited;
    for (uint waiting = older; waiting != 0; waiting &= waiting - 1) {
        const uint sample = waiting & -waiting;
        const uint context = refinement_contexts + ((cell->refined & sample) != 0 ? 2 : (crowded & sample) != 0);
        const uint one = code(coder, max(context, cell->least_context), (cell->ones & sample) != 0);
        if (DECODES) cell->ones |= one ? sample : 0;
    }
    cell->refined = older;
}

INLINE void clean_up(Coder* coder, const Walk* walk, Cell* cell) {
    const uint whole_columns = cell->present >> 3 & TOP_ROW;
    for (uint waiting = cell->present & ~inside_of(cell->significant) & ~cell->visited; waiting != 0;) {
        uint place = lowest_bit(waiting);
        const uint sample = waiting & -waiting;
        const bool is_run = (whole_columns & sample) != 0 && ((uint)(cell->significant >> place) & 0x3F3F3F) == 0;
        const uint samples = is_run ? 15 * sample : sample, ones = cell->ones & samples;
        const uint context = significance_context(walk, cell, place);
        waiting ^= samples;
        if (!code(coder, is_run ? run_context : context, ones != 0)) continue;
        if (is_run) {
            const uint row = DECODES ? 0 : lowest_bit(ones);
            UNROLLED_NEVER for (uint bit = 2; bit != 0; bit /= 2) {
                place += code(coder, uniform_context, (row & bit) != 0) * bit;
            }
            waiting |= samples & ~1u << place;
        }
        code_sign(coder, cell, place);
    }
    cell->visited = 0;
}

// `kind` must be a constant.
INLINE void code_pass(Coder* coder, const Walk* walk, uint kind, uint plane_index, bool is_raw) {
    __global ushort* plane = plane_at(&walk->cells, plane_index);
    for (uint stripe = 0; stripe < walk->cells.stripes; ++stripe) {
        __global CellState* state = state_at(&walk->cells, 0, stripe);
        const uint rows = low_bits(15, min(walk->height - 4 * stripe, 4u)) * TOP_ROW;
        Loaded own = load_cell(walk, state, plane), right = load_cell(walk, state + 1, plane + 1);
        Cell cell = {.least_context = is_raw ? raw_context : 0};
        UNROLLED_NEVER for (int left = walk->width; left > 0; left -= 4, ++state, ++plane) {
            const Loaded ahead = load_cell(walk, state + 2, plane + 2);
            begin_cell(coder);
            cell.significant =
                next_window(cell.significant, with_rows_around(walk, own, 0), with_rows_around(walk, right, 0));
            cell.negative =
                next_window(cell.negative, with_rows_around(walk, own, 4), with_rows_around(walk, right, 4));
            cell.present = left < 4 ? low_bits(rows, 8 * left) : rows;
            cell.visited = own.own.visited_refined & ALL_SAMPLES;
            cell.refined = own.own.visited_refined >> 4 & ALL_SAMPLES;
            cell.ones = DECODES && kind == significance_pass ? 0 : unpacked(own.plane_bits);

            if (kind == significance_pass) propagate_significance(coder, walk, &cell);
            if (kind == refinement_pass) refine_magnitudes(coder, &cell);
            if (kind == cleanup_pass) clean_up(coder, walk, &cell);

            const CellState after = {kind == refinement_pass
                                         ? own.own.significant_negative
                                         : inside_of(cell.significant) | inside_of(cell.negative) << 4,
                                     cell.visited | cell.refined << 4};
            *state = after;
            const uint found = cell.visited & inside_of(cell.significant);
            if (!DECODES && kind == significance_pass && walk->propagated != 0 && found != 0)
                plane[plane_at(&walk->cells, walk->propagated) - plane_at(&walk->cells, plane_index)] |= packed(found);
            if (DECODES) *plane = packed(cell.ones);
            own = right;
            right = ahead;
        }
    }
}

// Codes pass `pass` of a block, and returns whether its segmentation symbol, if it has one, is right.
// The planes of the scratch count down from that of the first pass.
INLINE bool code_whole_pass(Coder* coder, const Walk* walk, uint style, uint pass) {
    if (pass == 0 || (style & mq_reset_contexts) != 0) reset_contexts(coder->contexts);
    const uint kind = pass % 3, plane = (pass + 2) / 3;
    if (kind == significance_pass) code_pass(coder, walk, significance_pass, plane, is_raw_pass(style, pass));
    if (kind == refinement_pass) code_pass(coder, walk, refinement_pass, plane, is_raw_pass(style, pass));
    if (kind != cleanup_pass) return true;
    code_pass(coder, walk, cleanup_pass, plane, false);
    uint wrong = 0;
    UNROLLED_NEVER for (uint left = (style & mq_segmentation_symbols) != 0 ? 4 : 0; left > 0; --left) {
        wrong |= code(coder, uniform_context, ~left & 1) ^ (~left & 1);
    }
    return wrong == 0;
}
