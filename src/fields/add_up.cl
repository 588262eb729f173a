PIXEL_KERNEL void add_up(Position at, INPUT(parts), OUTPUT(sums), int2 block) {
    const int left = at.x * block.x, right = min(left + block.x, width_of(parts));
    const int top = at.y * block.y, bottom = min(top + block.y, height_of(parts));
    long sum = 0;
    UNROLLED_NEVER for (int y = top; y < bottom; ++y) {
        UNROLLED_NEVER for (int x = left; x < right; ++x) sum += read_long(parts, x, y).x;
    }
    write_long(sums, sum);
}
