// Synthesis from the two bands. `shift` is added to each sample last.

#include "ops/lifting_steps.cl"

PIXEL_KERNEL void join_axis(Position at, INPUT(low), INPUT(high), OUTPUT(signal), int axis, int size, int origin,
                            long shift) {
    const int own = axis == 0 ? at.x : axis == 1 ? at.y : at.z;
    WORK4 window[taps];
    UNROLLED for (int i = 0; i < taps; ++i) {
        const int place = pw_bordered(own + i - steps, size, border_reflect);
        const bool is_high = (place + origin) % 2 != 0;
        const WORK4 coefficient = is_high ? read_along(high, place / 2) : read_along(low, place / 2);
        window[i] = size == 1 ? coefficient / (WORK)(1 + is_high) : scaled(coefficient, !is_high);
    }
    write_work(signal, (size == 1 ? window[steps] : lift(window, (own + origin) % 2 != 0, false)) + (WORK)shift);
}
