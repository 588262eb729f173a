PIXEL_KERNEL void scale(Position at, INPUT(source), OUTPUT(target), float4 gain, float4 offset) {
    write(target, fma(read(source, at.x, at.y), gain, offset));
}
