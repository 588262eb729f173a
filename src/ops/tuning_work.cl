// What storages are timed at. Defines: one of POINTWISE, NEIGHBOURHOOD and SAMPLING.

PIXEL_KERNEL void tuning_work(Position at, INPUT(source), OUTPUT(target)) {
#if POINTWISE
    write(target, 1 - read(source, at.x, at.y));
#elif NEIGHBOURHOOD
    float4 sum = 0;
    for (int i = 0; i < 9; ++i) sum += read(source, at.x + i % 3 - 1, at.y + i / 3 - 1);
    write(target, sum * (1.0f / 9));
#else
    // A turn of 30 degrees about the middle, enlarged so that every sample lies within a square picture.
    const float2 middle = 0.5f * (float2)(width_of(source), height_of(source));
    const float2 own = 0.7f * ((float2)(at.x, at.y) - middle);
    write(target,
          sample_linear(source, middle.x + 0.866f * own.x - 0.5f * own.y, middle.y + 0.5f * own.x + 0.866f * own.y));
#endif
}
