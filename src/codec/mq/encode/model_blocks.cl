// The first half of encoding on a GPU: a team turns a block's indices into symbols, and takes chunks of a pool for
// them.

// Forced to sub-groups of 32, Intel's compiler would spill most of the registers.
#ifdef TEAM_SUB_GROUPS
#undef TEAM_SUB_GROUPS
#define TEAM_LOCAL_MEMORY
#endif

#include "codec/mq/encode/plane_model.cl"

// Chunks beyond `pool_chunks` are only counted, so that the host can try again with a pool that holds them all.
TEAM_KERNEL void model_blocks(__global const struct MqEncodeJob* restrict jobs, __global const INDEX* restrict indices,
                              uint measures, __global uchar* restrict buffers, __global uint4* restrict pool,
                              uint pool_chunks, __global uint* restrict used_chunks,
                              __global struct MqEncoded* restrict results, __global struct MqPassEnd* restrict ends,
                              __local uint4* memory) {
    DECLARE_TEAM(team);
    const struct MqEncodeJob job = jobs[team_index()];
    Model model = open_model(team, &job.block, indices, (__global uint*)(buffers + job.buffer), memory,
                             measures ? ends + job.first_end : 0);
    __global struct MqEncoded* result = results + team_index();
    if (team.lane == 0) result->planes = model.plane_count;

    __global struct MqChunkRange* link = &result->symbols;
    for (uint plane = 0; plane < coded_planes(&job.block, model.plane_count); ++plane) {
        const uint chunks = model_plane(team, &model, plane);
        const uint begin = team_read(team, team.lane == 0 ? atomic_add(used_chunks, 1 + chunks) : 0, 0);
        const struct MqChunkRange range = {begin, begin + 1 + chunks};
        if (range.end > pool_chunks) continue;
        for (uint i = team.lane; i < chunks; i += LANES) pool[begin + 1 + i] = memory[i];
        if (team.lane != 0) continue;
        *link = range;
        link = (__global struct MqChunkRange*)(pool + begin);
        // The last range links to itself, since its reader loads ahead.
        *link = range;
    }
}
