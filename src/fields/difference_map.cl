#include "fields/pair_difference.cl"

PIXEL_KERNEL void field_difference(Position at, INPUT(frames), OUTPUT(map)) {
    const uint8 even = read16_words(frames, at.x, 2 * at.y), odd = read16_words(frames, at.x, 2 * at.y + 1);
    write16_int(map, differences(even, odd, sample_bytes_of(frames)));
}
