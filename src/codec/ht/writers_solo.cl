// The streams of a cleanup pass as one work-item writes them: a word at a time, unless a bit may have to be stuffed.
// MagSgn grows from the start of the block's room and VLC down from its end; MEL has a place between them.

#include "codec/ht/groups_solo.cl"
#include "codec/ht/segment_end.cl"

typedef struct {
    __global uchar* out;
    uint length;
    ulong bits;
    uint held;
    uint last;  // MagSgn keeps it only if it is 0xFF.
} ByteWriter;

// Up to 56 bits. `room` ends where MEL starts.
INLINE void put_magsgn(ByteWriter* writer, uint room, ulong bits, uint count) {
    writer->bits |= bits << writer->held;
    writer->held += count;
    if (!has_byte_with(writer->bits, ~0UL) && writer->last != 0xFF && writer->length + 8 <= room) {
        UNALIGNED(__global, uchar8, writer->out + writer->length) = as_uchar8(writer->bits);
        writer->length += writer->held / 8;
        writer->bits >>= writer->held & 56;
        writer->held %= 8;
        return;
    }
    for (uint width = writer->last == 0xFF ? 7 : 8; writer->held >= width; width = writer->last == 0xFF ? 7 : 8) {
        writer->last = low_bits(writer->bits, width);
        writer->out[writer->length++] = writer->last;
        writer->bits >>= width;
        writer->held -= width;
    }
}

// Up to 48 bits. The room for the stream's end takes what a word writes beyond them.
INLINE void put_vlc(ByteWriter* writer, ulong bits, uint count) {
    writer->bits |= bits << writer->held;
    writer->held += count;
    if (!has_byte_with(writer->bits, 0x7F7F7F7F7F7F7F7F)) {
        UNALIGNED(__global, uchar8, writer->out - writer->length - 8) = as_uchar8(writer->bits).s76543210;
        writer->last = (uchar)((writer->bits << 8 | writer->last) >> (writer->held & 56));
        writer->length += writer->held / 8;
        writer->bits >>= writer->held & 56;
        writer->held %= 8;
        return;
    }
    for (;;) {
        const uint width = writer->last > 0x8F && (writer->bits & 0x7F) == 0x7F ? 7 : 8;
        if (writer->held < width) return;
        writer->last = low_bits(writer->bits, width);
        *(writer->out - ++writer->length) = writer->last;
        writer->bits >>= width;
        writer->held -= width;
    }
}

// A symbol for each bit of `asked`, from the lowest. `ones` is a part of it.
INLINE void put_mel(MelWriter* mel, uint asked, uint ones) {
    for (; ones != 0; ones &= ones - 1) {
        const uint up_to_one = ones ^ (ones - 1);
        mel_zeros(mel, popcount(asked & up_to_one) - 1);
        mel_one(mel);
        asked &= ~up_to_one;
    }
    mel_zeros(mel, popcount(asked));
}

INLINE StreamEnd end_of(const ByteWriter* writer) {
    const StreamEnd end = {writer->length, writer->bits, writer->held};
    return end;
}

// Returns the segment's length.
INLINE uint join_streams(const ByteWriter* magsgn, MelWriter* mel, const ByteWriter* vlc) {
    __global uchar* segment = magsgn->out;
    const uint magsgn_length = end_magsgn(segment, end_of(magsgn), magsgn->last == 0xFF);
    end_mel_and_vlc(mel, end_of(vlc));
    __global uchar* next = segment + magsgn_length;
    for (__global const uchar* from = mel->out; from < mel->out + mel->length;) *next++ = *from++;
    for (__global const uchar* from = vlc->out - vlc->length; from < vlc->out;) *next++ = *from++;
    const uint length = next - segment + 1;
    put_scup(segment, length, magsgn_length);
    return length;
}
