// The second half of encoding on a GPU: a work-item takes a block's symbols through the MQ encoder. All lanes do the
// same for each symbol, whatever pass they are in, so the blocks need no sorting.

#include "codec/mq/encode/pass_encoder.cl"

// Follows the links of a block's ranges. Each link is loaded a whole range before it is needed.
typedef struct {
    __global const uint4* pool;
    struct MqChunkRange left, next;
} ChunkReader;

INLINE uint4 read_chunk(ChunkReader* reader) {
    if (reader->left.begin == reader->left.end) {
        reader->left = reader->next;
        reader->next = *(__global const struct MqChunkRange*)(reader->pool + reader->left.begin++);
    }
    const uint chunks_in_cache_line = 8;
    warm_cache(reader->pool + min(reader->left.begin + chunks_in_cache_line, reader->left.end - 1));
    return reader->pool[reader->left.begin++];
}

GROUP_KERNEL void encode_block_symbols(__global const struct MqTables* restrict tables,
                                       __global const struct MqEncodeJob* restrict jobs, uint job_count, uint measures,
                                       __global const uint4* restrict pool, uint pool_chunks,
                                       __global const uint* restrict used_chunks, __global uchar* bytes,
                                       __global struct MqEncoded* restrict results, __global struct MqPassEnd* ends,
                                       __global struct MqPassMark* marks) {
    DECLARE_CONTEXTS(contexts, tables, ENCODER_TABLE_BYTES);
    const uint index = get_global_id(0);
    if (index >= job_count || *used_chunks > pool_chunks) return;
    const struct MqEncodeJob job = jobs[index];
    const uint planes = coded_planes(&job.block, results[index].planes);
    PassEncoder encoder = open_pass_encoder(contexts, &job, planes, bytes, ends, marks, measures);
    if (planes != 0) {
        ChunkReader reader = {pool, {0, 0}, results[index].symbols};
        for (uint4 next = read_chunk(&reader); encoder.pass < encoder.passes;) {
            const uint4 chunk = next;
            next = read_chunk(&reader);
            encode_chunk(&encoder, chunk);
        }
    }
    results[index].length = close_pass_encoder(&encoder, &job, bytes);
}
