// A tensor is one grey picture, whose rows hold either whole pixels or one channel.
// The table has a scale and an offset for each channel, and with a `picture_step` for each picture.

PIXEL_KERNEL void scale_tensor(Position at, INPUT(source), OUTPUT(target), __global const float* table, int height,
                               int interleaved, int planes, int picture_step) {
    const int plane = at.y / height;
    const int entry = plane / planes * picture_step + plane % planes + at.x % interleaved;
    write(target, (float4)fma(read(source, at.x, at.y).x, table[2 * entry], table[2 * entry + 1]));
}
