// The least x and y, and the greatest, of each square of a map.

PIXEL_KERNEL void map_bounds(Position at, INPUT(map), OUTPUT(bounds), int side) {
    float2 least = INFINITY, greatest = -INFINITY;
    for (int y = side * at.y; y < side * (at.y + 1); ++y) {
        for (int x = side * at.x; x < side * (at.x + 1); ++x) {
            const float2 place = read(map, x, y).xy;
            if (isfinite(place.x) && isfinite(place.y)) least = fmin(least, place), greatest = fmax(greatest, place);
        }
    }
    write(bounds, ((float4)(least, greatest)));
}
