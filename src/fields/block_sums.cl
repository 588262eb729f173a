#include "fields/pair_difference.cl"

// `block` counts columns and pairs of rows.
PIXEL_KERNEL void field_block_sums(Position at, INPUT(frames), OUTPUT(sums), int2 block) {
    const int left = at.x * block.x, right = min(left + block.x, width_of(frames));
    const int top = at.y * block.y, bottom = min(top + block.y, height_of(frames) / 2);
    const int bytes = sample_bytes_of(frames);
    int sum = 0;
    for (int x = left; x < right; x += 16) {
        UNROLLED_NEVER for (int pair = top; pair < bottom; ++pair) {
            const uint8 even = read16_words(frames, x, 2 * pair), odd = read16_words(frames, x, 2 * pair + 1);
            sum += right - x >= 16 ? sum_of_differences(even, odd, bytes)
                                   : sum_of(first_of(differences(even, odd, bytes), right - x));
        }
    }
    write_long(sums, sum);
}
