// Combing goes up, down and up again over four rows, or the other way; an edge or a thin line does not.
PIXEL_KERNEL void draw_combing(Position at, INPUT(frame), OUTPUT(picture)) {
    float rows[4];
    UNROLLED for (int i = 0; i < 4; ++i) rows[i] = (float)read_int(frame, at.x, at.y - 1 + i).x / maximum_of(frame);
    const float first = rows[1] - rows[0], second = rows[1] - rows[2], third = rows[3] - rows[2];
    const float zigzag = fmax(fmin(fmin(first, second), third), -fmax(fmax(first, second), third));
    // Steps of a fiftieth of the range are left to noise, and those of a tenth are fully red.
    const float red = clamp((zigzag - 0.02f) / 0.08f, 0.0f, 1.0f), grey = 0.5f * rows[1] * (1 - red);
    write(picture, ((float4)(grey + red, grey, grey, 1)));
}
