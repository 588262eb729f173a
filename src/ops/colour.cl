// The colour transforms of T.800, annex G, in place on three values of the type COMPONENT. REVERSIBLE picks the RCT.

INLINE void rgb_to_yuv(COMPONENT* components) {
    const COMPONENT r = components[0], g = components[1], b = components[2];
#if REVERSIBLE
    components[0] = (r + 2 * g + b) >> 2;
    components[1] = b - g;
    components[2] = r - g;
#else
    const COMPONENT y = fma((COMPONENT)0.299f, r, fma((COMPONENT)0.587f, g, 0.114f * b));
    components[0] = y;
    components[1] = (b - y) * (1 / 1.772f);
    components[2] = (r - y) * (1 / 1.402f);
#endif
}

INLINE void yuv_to_rgb(COMPONENT* components) {
    const COMPONENT y = components[0], u = components[1], v = components[2];
#if REVERSIBLE
    const COMPONENT g = y - ((u + v) >> 2);
    components[0] = v + g;
    components[1] = g;
    components[2] = u + g;
#else
    components[0] = fma((COMPONENT)1.402f, v, y);
    components[1] = fma((COMPONENT)-0.714136286f, v, fma((COMPONENT)-0.344136286f, u, y));
    components[2] = fma((COMPONENT)1.772f, u, y);
#endif
}
