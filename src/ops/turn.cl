// Flips the source's axes, which may be swapped. The two pictures have one format.

PIXEL_KERNEL void turn(Position at, INPUT(source), OUTPUT(target), int swaps, int flips_x, int flips_y) {
    const int x = swaps ? at.y : at.x, y = swaps ? at.x : at.y;
    const long4 numbers =
        read_long(source, flips_x ? width_of(source) - 1 - x : x, flips_y ? height_of(source) - 1 - y : y);
    PW(target, set_numbers)(target, numbers.x, numbers.y, numbers.z, numbers.w);
}
