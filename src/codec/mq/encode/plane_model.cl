// Coefficient bit modelling (T.800, annex D): turns one bit-plane of a block into the symbols of its three passes.
// A team takes a block, and a lane a stripe word.

#include "codec/mq/encode/context_labels.cl"
#include "codec/mq/encode/pass_gains.cl"
#include "codec/mq/encode/word_symbols.cl"

typedef struct {
    struct MqBlock block;
    WordGrid grid;
    uint plane_count;
    PLANES uint* planes;
    TEAM_MEMORY uchar* symbols;
    TEAM_MEMORY uint* signs;
    // The significant samples: before the plane above, before this one, after its first pass, and after its last.
    TEAM_MEMORY uint *refined, *before, *propagated, *after;
    __global struct MqPassEnd* ends;  // Null unless the gains are wanted.
} Model;

// `memory` takes the symbols of a plane, and then the bitmaps.
INLINE Model open_model(Team team, const struct MqBlock* block, __global const INDEX* indices, PLANES uint* planes,
                        TEAM_MEMORY uint4* memory, __global struct MqPassEnd* ends) {
    const WordGrid grid = word_grid_of(block);
    const uint size = bordered_size(grid.columns, stripes_of(block->height));
    TEAM_MEMORY uint* bitmaps = (TEAM_MEMORY uint*)(memory + most_chunks_of_plane(block->width, block->height));
    const Model model = {.block = *block,
                         .grid = grid,
                         .plane_count = count_planes(team, block, &grid, indices),
                         .planes = planes,
                         .symbols = (TEAM_MEMORY uchar*)memory,
                         .signs = bitmaps,
                         .refined = bitmaps + size,
                         .before = bitmaps + 2 * size,
                         .propagated = bitmaps + 3 * size,
                         .after = bitmaps + 4 * size,
                         .ends = ends};
    if (coded_planes(block, model.plane_count) == 0) return model;
    for (uint i = team.lane; i < model_bitmaps * size; i += LANES) bitmaps[i] = 0;
    team_sync();
    split_planes(team, block, &grid, indices, model.plane_count, model.signs, planes);
    return model;
}

// Something for each pass of a plane, in their order.
typedef struct {
    uint propagation, refinement, cleanup;
} PerPass;

// The significance propagation pass takes a sample that has a significant neighbour by then, which may be one that the
// same pass found. So the lanes repeat the step until none finds more. This fills `propagated` and `after`, and returns
// the symbols of the first two passes.
INLINE PerPass propagate_significance(Team team, const Model* model, uint plane) {
    const WordGrid* grid = &model->grid;
    uint propagation = 0, refinement = 0;
    for (uint first = 0; first < grid->words; first += LANES) {
        const Word word = word_at(grid, first + team.lane);
        const bool is_own = word.present != 0;
        const uint before = model->before[word.in_bitmap] & word.present, open = word.present & ~before;
        const uint ones = is_own ? model->planes[plane * grid->words + word.index] : 0;
        const uint beside_old = with_any(neighbours_in(grid, model->before, word));
        uint coded = open & beside_old, found;
        do {
            found = coded & ones;
            if (is_own) model->propagated[word.in_bitmap] = before | found;
            team_sync();
            const Neighbours none = {0};
            coded =
                open & (beside_old | with_any(seen_during_pass(none, neighbours_in(grid, model->propagated, word))));
            team_sync();
        } while (team_ballot(team, (coded & ones) != found) != 0);
        if (is_own) model->after[word.in_bitmap] = before | ones;
        propagation += popcount(coded) + popcount(found);
        refinement += popcount(before);
    }
    team_sync();
    const uint both = team_total(team, propagation << 16 | refinement);
    const PerPass counts = {both >> 16, both & 0xFFFF, 0};
    return counts;
}

// A word in one bit-plane.
typedef struct {
    CodedSamples coded;
    uint runs;        // The top samples of the columns in run-length mode.
    Neighbours seen;  // By each sample that is not refined, in its own pass.
    uint refined_with_neighbour;
} WordPlan;

INLINE WordPlan plan_word(const Model* model, Word word) {
    const WordGrid* grid = &model->grid;
    const uint before = model->before[word.in_bitmap] & word.present, open = word.present & ~before;
    const uint found = model->after[word.in_bitmap] & open;
    const Neighbours propagated = neighbours_in(grid, model->propagated, word);
    const Neighbours in_propagation = seen_during_pass(neighbours_in(grid, model->before, word), propagated);
    const uint propagation = open & with_any(in_propagation), left = open & ~propagation;
    ASSERT((found & propagation) == (model->propagated[word.in_bitmap] & open));
    const Neighbours seen = choose_neighbours(propagation, in_propagation,
                                              seen_during_pass(propagated, neighbours_in(grid, model->after, word)));

    // D.3.4: a run is a whole column that is left to the cleanup pass, with no significant sample around it.
    const uint runs = ~columns_with(~left | with_one_beside(seen) | (seen.north & TOP_ROW) | seen.south) & TOP_ROW;
    const uint in_runs = whole_columns(runs), after_runs = below_any(found & in_runs);
    const WordPlan plan = {{.propagation = propagation,
                            .propagation_signs = found & propagation,
                            .refinement = before,
                            .cleanup = (left & ~in_runs) | runs | after_runs,
                            .cleanup_signs = found & left,
                            .run_ends = found & in_runs & ~after_runs},
                           runs,
                           seen,
                           with_any(propagated)};
    return plan;
}

// Returns where this lane's symbols go, and moves `next` past those of the team.
INLINE PerPass place_symbols(Team team, const CodedSamples* coded, PerPass* next) {
    const uint first_two =
        (popcount(coded->propagation) + popcount(coded->propagation_signs)) << 16 | popcount(coded->refinement);
    const uint last = popcount(coded->cleanup) + popcount(coded->cleanup_signs) + 2 * popcount(coded->run_ends);
    const uint first_two_sum = team_scan(team, first_two), last_sum = team_scan(team, last);
    const PerPass own = {next->propagation + ((first_two_sum - first_two) >> 16),
                         next->refinement + ((first_two_sum - first_two) & 0xFFFF), next->cleanup + last_sum - last};
    const uint first_two_total = team_read(team, first_two_sum, LANES - 1);
    next->propagation += first_two_total >> 16;
    next->refinement += first_two_total & 0xFFFF;
    next->cleanup += team_read(team, last_sum, LANES - 1);
    return own;
}

INLINE void write_word(const Model* model, Word word, const WordPlan* plan, uint plane, bool is_raw, PerPass places) {
    const CodedSamples* coded = &plan->coded;
    if (plan->runs == TOP_ROW && coded->run_ends == 0) {
        UNROLLED for (uint column = 0; column < 8; ++column) model->symbols[places.cleanup + column] = 2 * run_context;
        return;
    }
    BitMatrix bits = {{model->planes[plane * model->grid.words + word.index] | columns_with(coded->run_ends)}};
    label_significance(&bits, ~(coded->refinement | plan->runs), plan->seen, model->block.orientation);
    label_refinement(&bits, coded->refinement, model->refined[word.in_bitmap], plan->refined_with_neighbour);
    label(&bits, plan->runs, run_context);
    transpose(&bits);

    BitMatrix signs = {{model->signs[word.in_bitmap]}};
    const uint xor_bits = label_signs(&signs, plan->seen, neighbours_in(&model->grid, model->signs, word));
    signs.words[0] ^= is_raw ? xor_bits & ~coded->propagation : xor_bits;
    transpose(&signs);

    append_symbols(model->symbols + places.cleanup, coded->cleanup, &bits, coded->cleanup_signs, &signs,
                   coded->run_ends);
    if (is_raw) {
        make_raw(&bits);
        make_raw(&signs);
    }
    append_symbols(model->symbols + places.propagation, coded->propagation, &bits, coded->propagation_signs, &signs, 0);
    append_symbols(model->symbols + places.refinement, coded->refinement, &bits, 0, 0, 0);
}

INLINE uint padded(uint symbols) {
    return (symbols / symbols_in_chunk + 1) * symbols_in_chunk;
}

INLINE void pad_pass(Team team, const Model* model, uint end) {
    for (uint i = end + team.lane; i < padded(end); i += LANES) model->symbols[i] = padding_symbol;
}

// Planes are counted from the block's first, and must come in order. Returns the chunks that are now in `symbols`.
INLINE uint model_plane(Team team, Model* model, uint number) {
    const uint plane = model->plane_count - 1 - number;
    const bool has_all_passes = number > 0, is_raw = has_all_passes && is_raw_pass(model->block.style, 3 * number - 2);
    TEAM_MEMORY uint* oldest = model->refined;
    model->refined = model->before;
    model->before = model->after;
    model->after = oldest;

    const PerPass counts = propagate_significance(team, model, plane);
    PerPass next = {0, padded(counts.propagation), 0};
    if (has_all_passes) next.cleanup = next.refinement + padded(counts.refinement);
    Gains gains = {0, 0, 0};
    for (uint first = 0; first < model->grid.words; first += LANES) {
        const Word word = word_at(&model->grid, first + team.lane);
        const WordPlan plan = plan_word(model, word);
        const PerPass places = place_symbols(team, &plan.coded, &next);
        if (word.present == 0) continue;
        write_word(model, word, &plan, plane, is_raw, places);
        const CodedSamples coded = plan.coded;
        if (model->ends != 0 && (coded.propagation_signs | coded.refinement | coded.cleanup_signs) != 0) {
            add_gains(&gains, &model->block, &model->grid, model->planes + word.index, plane, coded.propagation_signs,
                      coded.refinement, coded.cleanup_signs);
        }
    }
    ASSERT(next.propagation == counts.propagation);

    if ((model->block.style & mq_segmentation_symbols) != 0) {
        // 1010, by D.5.
        for (uint i = team.lane; i < 4; i += LANES) model->symbols[next.cleanup + i] = 2 * uniform_context + (~i & 1);
        next.cleanup += 4;
    }
    if (has_all_passes) {
        pad_pass(team, model, next.propagation);
        pad_pass(team, model, next.refinement);
    }
    pad_pass(team, model, next.cleanup);
    if (model->ends != 0) {
        const float propagation = gain_of_pass(team, gains.propagation, plane);
        const float refinement = gain_of_pass(team, gains.refinement, plane);
        const float cleanup = gain_of_pass(team, gains.cleanup, plane);
        if (team.lane == 0 && has_all_passes) {
            model->ends[3 * number - 2].gain = propagation;
            model->ends[3 * number - 1].gain = refinement;
        }
        if (team.lane == 0) model->ends[3 * number].gain = cleanup;
    }
    team_sync();
    ASSERT(padded(next.cleanup) <= symbols_in_chunk * most_chunks_of_plane(model->block.width, model->block.height));
    return padded(next.cleanup) / symbols_in_chunk;
}
