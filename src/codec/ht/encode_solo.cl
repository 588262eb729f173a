// The cleanup pass with one work-item for each block: for CPUs, and for blocks that teams do not take.
// MagSgn grows from the start of the block's room and VLC down from its end; MEL has a place between them.

#include "codec/ht/encode_quads.cl"
#include "codec/ht/segment_end.cl"

typedef struct {
    __global uchar* out;
    uint length;
    ulong bits;
    uint held;
    uint last;
} ByteWriter;

// Up to 32 bits.
INLINE void put_magsgn(ByteWriter* writer, uint value, uint count) {
    writer->bits |= (value & ~(~0UL << count)) << writer->held;
    writer->held += count;
    for (uint width = writer->last == 0xFF ? 7 : 8; writer->held >= width; width = writer->last == 0xFF ? 7 : 8) {
        writer->last = low_bits(writer->bits, width);
        writer->out[writer->length++] = writer->last;
        writer->bits >>= width;
        writer->held -= width;
    }
}

INLINE void put_sample(ByteWriter* magsgn, MAGNITUDE value, uint count) {
#if INDEX_BITS == 64
    put_magsgn(magsgn, value, min(count, 32u));
    put_magsgn(magsgn, value >> 32, max(count, 32u) - 32);
#else
    put_magsgn(magsgn, value, count);
#endif
}

INLINE void put_quad(ByteWriter* magsgn, Quad quad, QuadCode code) {
    put_sample(magsgn, quad.value.s0, byte_of(code.lengths, 0));
    put_sample(magsgn, quad.value.s1, byte_of(code.lengths, 1));
    put_sample(magsgn, quad.value.s2, byte_of(code.lengths, 2));
    put_sample(magsgn, quad.value.s3, byte_of(code.lengths, 3));
}

INLINE void put_vlc(ByteWriter* writer, Bits bits) {
    writer->bits |= (ulong)bits.value << writer->held;
    writer->held += bits.length;
    for (;;) {
        const uint width = writer->last > 0x8F && (writer->bits & 0x7F) == 0x7F ? 7 : 8;
        if (writer->held < width) return;
        writer->last = low_bits(writer->bits, width);
        *(writer->out - ++writer->length) = writer->last;
        writer->bits >>= width;
        writer->held -= width;
    }
}

INLINE void put_mel(MelWriter* mel, Bits symbols) {
    for (uint i = 0; i < symbols.length; ++i) {
        if (symbols.value >> i & 1) {
            mel_one(mel);
        } else {
            mel_zeros(mel, 1);
        }
    }
}

INLINE StreamEnd end_of(const ByteWriter* writer) {
    const StreamEnd end = {writer->length, writer->bits, writer->held};
    return end;
}

INLINE uint join_streams(const ByteWriter* magsgn, MelWriter* mel, const ByteWriter* vlc) {
    __global uchar* segment = magsgn->out;
    const uint magsgn_length = end_magsgn(segment, end_of(magsgn), magsgn->last == 0xFF);
    end_mel_and_vlc(mel, end_of(vlc));
    uint length = magsgn_length;
    for (uint i = 0; i < mel->length; ++i) segment[length++] = mel->out[i];
    for (uint i = vlc->length; i > 0; --i) segment[length++] = *(vlc->out - i);
    put_suffix_length(segment, ++length, magsgn_length);
    return length;
}

INLINE uint encode_block(__global const struct HtEncodeTables* tables, const struct HtEncodeJob* job,
                         __global const INDEX* block, __global const float* scales, __global uchar* room) {
    const uint pairs = (job->width + 3) / 4 * ((job->height + 1) / 2) + stream_end_pairs;
    ByteWriter magsgn = {room, 0, 0, 0, 0};
    // The VLC stream starts with the place of the suffix's length, which reads as ones.
    ByteWriter vlc = {room + job->room, 0, 0xF, 4, 0xFF};
    MelWriter mel = mel_writer(vlc.out - pairs * (mel_bytes_per_pair + vlc_bytes_per_pair));

    // For each border between quads, the larger exponent of the two samples beside it in the row above.
    uchar above[MAX_QUADS + 1];
    for (uint i = 0; i <= (job->width + 3) / 4 * 2; ++i) above[i] = 0;

    MAGNITUDE seen = 0;
    for (uint y = 0; y < job->height; y += 2) {
        uint left_rho = 0, border = 0;
        MAGNITUDE left_bottom = 0;
        for (uint x = 0; x < job->width; x += 4, border += 2) {
            SIGNED4 upper = load_row(block, job, x, y), lower = load_row(block, job, x, y + 1);
            requantise(&upper, &lower, scales, job);
            const Quad a = make_quad(left_quad(upper, lower), job->dropped_planes);
            const Quad b = make_quad(right_quad(upper, lower), job->dropped_planes);
            seen |= all_bits(a) | all_bits(b);
            if (overflows(seen, job)) return length_of_overflow;

            const uint middle = above[border + 1];
            const QuadCode code_a = code_quad(tables, a, true, y == 0, left_rho, above[border], middle);
            const QuadCode code_b = code_quad(tables, b, x + 2 < job->width, y == 0, a.rho, middle, above[border + 2]);
            put_mel(&mel, mel_symbols_of(a, code_a, b, code_b, y == 0));
            put_vlc(&vlc, codewords_of(code_a, code_b));
            put_vlc(&vlc, offsets_of(tables, code_a, code_b, y == 0));
            put_quad(&magsgn, a, code_a);
            put_quad(&magsgn, b, code_b);

            above[border] = exponent_of(left_bottom | a.odd.s1);
            above[border + 1] = exponent_of(a.odd.s3 | b.odd.s1);
            left_bottom = b.odd.s3;
            left_rho = b.rho;
        }
        above[border] = exponent_of(left_bottom);
    }
    return seen == 0 ? 0 : join_streams(&magsgn, &mel, &vlc);
}

__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void encode_solo(
    __global const struct HtEncodeTables* restrict tables, __global const struct HtEncodeJob* restrict jobs,
    uint first_job, __global const INDEX* restrict indices, __global const float* restrict scales,
    __global uchar* restrict bytes, __global ushort* restrict lengths) {
    const uint index = first_job + get_global_id(0);
    const struct HtEncodeJob job = jobs[index];
    lengths[index] = encode_block(tables, &job, indices + job.indices, scales, bytes + job.bytes);
}
