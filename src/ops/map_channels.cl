// Between grey and colour, with or without alpha. The colours are multiplied by alpha to the power 1, 0 or -1.

PIXEL_KERNEL void map_channels(Position at, INPUT(source), OUTPUT(target), int alpha_power) {
    float4 pixel = read(source, at.x, at.y);
    if (components_of(source) <= 2) pixel = (float4)(pixel.xxx, components_of(source) == 2 ? pixel.y : 1);
    if (alpha_power > 0) pixel.xyz *= pixel.w;
    if (alpha_power < 0 && pixel.w > 0) pixel.xyz /= pixel.w;
    const float luma = fma(0.2126f, pixel.x, fma(0.7152f, pixel.y, 0.0722f * pixel.z));
    write(target,
          components_of(target) <= 2 ? (float4)(components_of(source) <= 2 ? pixel.x : luma, pixel.www) : pixel);
}
