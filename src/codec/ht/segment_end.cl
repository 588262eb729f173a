// The serial parts of writing a cleanup segment: the MEL coder, and the ends of the three streams.

#include "codec/ht/common.cl"

// A stream's whole bytes, and the data bits of the unfinished one.
typedef struct {
    uint length;
    uint bits;
    uint held;
} StreamEnd;

typedef struct {
    __global uchar* out;
    uint length;
    uint bits;
    uint held;
    uint width;  // Of the next byte: 7 after 0xFF.
    uint state;
    uint run;
} MelWriter;

INLINE MelWriter mel_writer(__global uchar* out) {
    const MelWriter mel = {out, 0, 0, 0, 8, 0, 0};
    return mel;
}

// Up to 24 bits.
INLINE void mel_put(MelWriter* mel, uint value, uint count) {
    mel->bits = mel->bits << count | value;
    mel->held += count;
    UNROLLED_NEVER while (mel->held >= mel->width) {
        mel->held -= mel->width;
        const uint byte = low_bits(mel->bits >> mel->held, mel->width);
        mel->out[mel->length++] = byte;
        mel->width = byte == 0xFF ? 7 : 8;
    }
}

// Returns its zeros.
INLINE uint mel_full_run(MelWriter* mel) {
    const uint zeros = 1u << mel_exponent(mel->state);
    mel_put(mel, 1, 1);
    mel->state = min(mel->state + 1, mel_states - 1u);
    return zeros;
}

INLINE void mel_zeros(MelWriter* mel, uint count) {
    mel->run += count;
    while (mel->run >> mel_exponent(mel->state) != 0) mel->run -= mel_full_run(mel);
}

INLINE void mel_one(MelWriter* mel) {
    mel_put(mel, mel->run, mel_exponent(mel->state) + 1);
    mel->run = 0;
    mel->state = max(mel->state, 1u) - 1;
}

// Pads with ones and drops a last 0xFF, which decoders supply. Returns the stream's length.
INLINE uint end_magsgn(__global uchar* out, StreamEnd end, bool after_ff) {
    if (end.held == 0) return end.length - after_ff;
    const uint byte = (end.bits | 0xFF << end.held) & (after_ff ? 0x7F : 0xFF);
    out[end.length] = byte;
    return end.length + (byte != 0xFF);
}

// Writes the unfinished bytes of MEL and VLC after MEL's whole ones, as one byte where they agree.
INLINE void end_mel_and_vlc(MelWriter* mel, StreamEnd vlc) {
    if (mel->run > 0) mel_put(mel, 1, 1);
    const uint free_bits = mel->width - mel->held;
    const uint mel_byte = low_bits(mel->bits, mel->held) << free_bits, mel_mask = 0xFF << free_bits & 0xFF;
    const uint vlc_mask = low_bits(0xFF, vlc.held);
    if ((mel_mask | vlc_mask) == 0) return;

    const uint fused = mel_byte | vlc.bits;
    const bool agree = (((fused ^ mel_byte) & mel_mask) | ((fused ^ vlc.bits) & vlc_mask)) == 0;
    // The first VLC byte is still to receive four bits of Scup.
    if (agree && fused != 0xFF && vlc.length > 0) {
        mel->out[mel->length++] = fused;
    } else {
        mel->out[mel->length++] = mel_byte;
        mel->out[mel->length++] = vlc.bits;
    }
}

// Given all of the segment but its last byte, writes Scup, the length of MEL and VLC, into the last 12 bits.
INLINE void put_scup(__global uchar* segment, uint length, uint pcup) {
    const uint scup = length - pcup;
    segment[length - 1] = scup >> 4;
    segment[length - 2] = (segment[length - 2] & 0xF0) | (scup & 15);
}
