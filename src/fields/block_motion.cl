// Compares a block's two fields with those of the frame before, for the sums of FieldMeasures.
//
// Defines: BLOCK, a multiple of 16.

// Energies are in squared 8-bit levels. Below the first, a block is still. Around the second it gets half its vote,
// since lossy coding distorts faint motion most.
#define STILL_ENERGY 0.5f
#define FAINT_ENERGY 100.0f
// Filtered noise has about one independent value for so many samples.
#define SAMPLES_PER_FREEDOM 6
#define TAPS 10

// The sums of 16 greys' first and second halves.
INLINE float2 sums_of_eight(uint8 words, int sample_bytes) {
    const uint4 pairs = (words.lo & 0x00FF00FF) + (words.lo >> 8 & 0x00FF00FF);
    const uint8 halves = (words & 0xFFFF) + (words >> 16);
    const uint4 fours = sample_bytes == 1 ? (pairs & 0xFFFF) + (pairs >> 16) : halves.even + halves.odd;
    return convert_float2(fours.even + fours.odd);
}

// A row of this frame and of the one before.
INLINE float4 both_rows(INPUT(frame), INPUT(before), int x, int y) {
    return (float4)(sums_of_eight(read16_words(frame, x, y), sample_bytes_of(frame)),
                    sums_of_eight(read16_words(before, x, y), sample_bytes_of(frame)));
}

// Sums over a block of the change of the top field, that of the bottom one, and the mean gap between the fields.
typedef struct {
    float2 top, bottom, gap;
    float2 top_top, bottom_bottom, gap_gap, top_bottom, gap_top, gap_bottom;
    int count;
} Moments;

INLINE void add_fields(Moments* sums, float4 tops, float4 bottoms) {
    const float2 top = tops.lo - tops.hi, bottom = bottoms.lo - bottoms.hi;
    const float2 gap = 0.5f * ((bottoms.lo - tops.lo) + (bottoms.hi - tops.hi));
    sums->top += top, sums->bottom += bottom, sums->gap += gap;
    sums->top_top += top * top, sums->bottom_bottom += bottom * bottom, sums->gap_gap += gap * gap;
    sums->top_bottom += top * bottom, sums->gap_top += gap * top, sums->gap_bottom += gap * bottom;
    sums->count += 2;
}

// Without the block's means, one-row stripes and fades count for nothing.
INLINE float covariance(float2 products, float2 first, float2 second, int count) {
    return (products.x + products.y - (first.x + first.y) * (second.x + second.y) / count) / count;
}

// The motion, its shared part, the lead and the excess; then the two frames' gap energies, subtracted and added, and
// the variance of chance.
INLINE float8 vote_of(const Moments* sums) {
#define COVARIANCE(a, b) covariance(sums->a##_##b, sums->a, sums->b, sums->count)
    const float top = COVARIANCE(top, top), bottom = COVARIANCE(bottom, bottom), shared = COVARIANCE(top, bottom);
    const float gap = fmax(COVARIANCE(gap, gap), 0.0f);
    const float gap_top = COVARIANCE(gap, top), gap_bottom = COVARIANCE(gap, bottom);
#undef COVARIANCE
    const float motion = 0.5f * (top + bottom);
    if (motion < STILL_ENERGY) return 0;
    const float weight = 1 / (motion + gap + FAINT_ENERGY);
    const float variance = weight * motion * (motion + gap) * SAMPLES_PER_FREEDOM / sums->count;
    return weight * (float8)(motion, shared, gap_top + gap_bottom, 0.5f * (bottom - top), 2 * (gap_bottom - gap_top),
                             2 * gap + motion - shared, variance, 0);
}

PIXEL_KERNEL void block_motion(Position at, INPUT(frame), INPUT(before), OUTPUT(changes), OUTPUT(gaps)) {
    const int left = at.x * BLOCK, right = min(left + BLOCK, width_of(frame));
    const int top = at.y * BLOCK, bottom = min(top + BLOCK, height_of(frame) - (TAPS - 1));
    const float to_levels = 255.0f / (8 * 32) / maximum_of(frame);
    Moments sums = {0};
    UNROLLED_NEVER for (int x = left; x < right; x += 16) {
        float4 rows[TAPS] = {0};
        UNROLLED_NEVER for (int y = top - (TAPS - 1); y < bottom; ++y) {
            UNROLLED for (int i = 0; i < TAPS - 1; ++i) rows[i] = rows[i + 1];
            rows[TAPS - 1] = to_levels * both_rows(PASS(frame), PASS(before), x, y + TAPS - 1);
            // Both fields at the height of the window's middle, smoothed so that noise and stripes of three or four
            // rows vanish. Taking every height, odd and even, cancels what vertical motion alone would add.
            const float4 own = rows[0] + 6 * rows[2] + 12 * rows[4] + 10 * rows[6] + 3 * rows[8];
            const float4 other = 3 * rows[1] + 10 * rows[3] + 12 * rows[5] + 6 * rows[7] + rows[9];
            if (y >= top) add_fields(&sums, y % 2 == 0 ? own : other, y % 2 == 0 ? other : own);
        }
    }
    const float8 vote = vote_of(&sums);
    write(changes, vote.lo);
    write(gaps, vote.hi);
}
