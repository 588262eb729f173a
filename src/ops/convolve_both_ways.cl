// A small convolution across and then down, with the very sums of two passes of convolve.cl. ACROSS and DOWN are the
// radii, and the weights down follow those across. The compiler shares a row's sum among a work-item's pixels.

PIXEL_KERNEL void convolve(Position at, INPUT(source), OUTPUT(target), float16 all) {
    const float weights[] = {all.s0, all.s1, all.s2, all.s3, all.s4, all.s5, all.s6,
                             all.s7, all.s8, all.s9, all.sa, all.sb, all.sc, all.sd};
    float4 sum = 0;
    for (int dy = -DOWN; dy <= DOWN; ++dy) {
        float4 row = 0;
        for (int dx = -ACROSS; dx <= ACROSS; ++dx)
            row = fma((float4)weights[ACROSS + dx], read(source, at.x - dx, at.y - dy), row);
        sum = fma((float4)weights[2 * ACROSS + 1 + DOWN + dy], row, sum);
    }
    write(target, sum);
}
