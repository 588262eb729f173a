// A work-item turns a block's symbols into codeword segments, and finds where they can be truncated.

#include "codec/mq/encode/mq_encoder.cl"

#define ENCODER_TABLE_BYTES (sizeof(((struct MqTables*)0)->successors) + sizeof(uint) * context_count)

typedef struct {
    MqEncoder mq;
    uint style, pass, passes;
    uint length;  // Of the segments that have ended.
    __global struct MqPassEnd* ends;
    __global struct MqPassMark* marks;  // Null unless every pass is to get a length.
} PassEncoder;

INLINE PassEncoder open_pass_encoder(Contexts contexts, const struct MqEncodeJob* job, uint planes,
                                     __global uchar* bytes, __global struct MqPassEnd* ends,
                                     __global struct MqPassMark* marks, bool measures) {
    PassEncoder encoder = {.mq = {.contexts = with_address_in_register(contexts, job->block.orientation)},
                           .style = job->block.style,
                           .passes = passes_of_planes(planes),
                           .ends = ends + job->first_end,
                           .marks = measures ? marks + job->first_end : 0};
    reset_contexts(contexts);
    begin_segment(&encoder.mq, bytes + job->buffer, job->capacity);
    return encoder;
}

INLINE void end_pass(PassEncoder* encoder) {
    MqEncoder* mq = &encoder->mq;
    const uint style = encoder->style, pass = encoder->pass++;
    if ((style & mq_reset_contexts) != 0) reset_contexts(mq->contexts);
    if (encoder->pass == encoder->passes || is_terminated_pass(style, pass)) {
        const uint length = end_segment(mq, is_raw_pass(style, pass), (style & mq_predictable_termination) != 0);
        encoder->length += length;
        if (encoder->marks != 0 || has_terminations(style)) encoder->ends[pass].length = encoder->length;
        begin_segment(mq, mq->bytes + length, sub_sat(mq->capacity, length));
    } else if (encoder->marks != 0) {
        const struct MqPassMark mark = {((ulong)mq->b << mq->carry_bit) + mq->c, encoder->length + mq->bp + 1, mq->a,
                                        mq->carry_bit, mq->bp == -1};
        encoder->marks[pass] = mark;
    }
}

INLINE void encode_chunk(PassEncoder* encoder, uint4 chunk) {
    UNROLLED_NEVER for (uint part = 0; part < 2; ++part) encode_symbols(&encoder->mq, part == 0 ? chunk.lo : chunk.hi);
    if (chunk.w >> 24 == padding_symbol) end_pass(encoder);
}

// The fewest bytes that, with the ones that a decoder puts after them, lie in the interval that the pass left.
INLINE uint shortest_length(struct MqPassMark mark, __global const uchar* bytes, uint segment_end) {
    uint length = mark.length;
    if (length >= segment_end) return segment_end;
    // In 256ths of the interval's unit, since the last byte may reach below that.
    int lowest_bit_of_byte = mark.carry_bit + 8;
    uint byte = mark.is_empty ? 0 : bytes[length - 1];
    long below_c = (long)(mark.c << 8) - ((long)byte << lowest_bit_of_byte);
    for (; length < segment_end; ++length) {
        const long above_c = (1l << lowest_bit_of_byte) - below_c;
        if (above_c > 0 && above_c <= (long)mark.a << 8) return byte == 0xFF ? length - 1 : length;
        lowest_bit_of_byte -= byte == 0xFF ? 7 : 8;
        if (lowest_bit_of_byte < 0) break;
        byte = bytes[length];
        below_c -= (long)byte << lowest_bit_of_byte;
    }
    return segment_end;
}

// Returns the block's length.
INLINE uint close_pass_encoder(const PassEncoder* encoder, const struct MqEncodeJob* job, __global const uchar* bytes) {
    ASSERT(encoder->pass == encoder->passes);
    if (encoder->marks == 0 || encoder->length > job->capacity) return encoder->length;
    uint segment_end = encoder->length;
    for (int pass = (int)encoder->passes - 2; pass >= 0; --pass) {
        if (is_terminated_pass(encoder->style, pass)) {
            segment_end = encoder->ends[pass].length;
        } else {
            encoder->ends[pass].length = shortest_length(encoder->marks[pass], bytes + job->buffer, segment_end);
        }
    }
    return encoder->length;
}
