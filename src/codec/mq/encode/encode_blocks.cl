// On a CPU one work-item models and codes a block, plane by plane, so that the symbols stay in the core's cache.

#include "codec/mq/encode/pass_encoder.cl"
#include "codec/mq/encode/plane_model.cl"

// A block of 4x1024 has the most words, and the largest bitmaps.
#define MOST_WORDS 256
#define MOST_MODEL_CHUNKS (644 + model_bitmaps * 517 / 4 + 1)

__kernel void encode_blocks(__global const struct MqTables* restrict tables,
                            __global const struct MqEncodeJob* restrict jobs, __global const INDEX* restrict indices,
                            uint measures, __global uchar* bytes, __global struct MqEncoded* restrict results,
                            __global struct MqPassEnd* ends, __global struct MqPassMark* marks) {
    DECLARE_TEAM(team);
    DECLARE_CONTEXTS(contexts, tables, ENCODER_TABLE_BYTES);
    const struct MqEncodeJob job = jobs[get_global_id(0)];
    uint bit_planes[INDEX_BITS * MOST_WORDS];
    uint4 memory[MOST_MODEL_CHUNKS];
    Model model = open_model(team, &job.block, indices, bit_planes, memory, measures ? ends + job.first_end : 0);
    const uint planes = coded_planes(&job.block, model.plane_count);
    PassEncoder encoder = open_pass_encoder(contexts, &job, planes, bytes, ends, marks, measures);
    for (uint plane = 0; plane < planes; ++plane) {
        const uint chunks = model_plane(team, &model, plane);
        for (uint i = 0; i < chunks; ++i) encode_chunk(&encoder, memory[i]);
    }
    const struct MqEncoded result = {model.plane_count, close_pass_encoder(&encoder, &job, bytes)};
    results[get_global_id(0)] = result;
}
