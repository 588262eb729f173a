// `least` lifts the one signed normalised number that is below -1. `bias` moves unsigned words into an int's range.
PIXEL_KERNEL void measure_integers(Position at, INPUT(picture), INT_RANGE(range), SUM(sum), int least, int bias) {
    const int4 numbers = max(read_int(picture, at.x, at.y) ^ bias, (int4)least);
    range_add_int(range, numbers);
    sum_add_int(sum, numbers);
}
