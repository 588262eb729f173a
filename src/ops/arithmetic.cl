// Defines: one of ADD, SUBTRACT, MULTIPLY and ABSOLUTE_DIFFERENCE.

#include "ops/work_type.cl"

// An int has room for every result that the host asks of it. A long may not, and saturates.
INLINE WORK combined(WORK a, WORK b) {
#if WORK_IN_LONG
    if (MULTIPLY) {
        const long product = (long)((ulong)a * (ulong)b), high = mul_hi(a, b);
        return high == product >> 63 ? product : high < 0 ? LONG_MIN : LONG_MAX;
    }
    return ADD ? add_sat(a, b) : SUBTRACT || a > b ? sub_sat(a, b) : sub_sat(b, a);
#else
    return ADD ? a + b : MULTIPLY ? a * b : SUBTRACT || a > b ? a - b : b - a;
#endif
}

PIXEL_KERNEL void combine(Position at, INPUT(first), INPUT(second), OUTPUT(result)) {
    const WORK4 a = read_work(first, at.x, at.y), b = read_work(second, at.x, at.y);
    write_work(result, ((WORK4)(combined(a.x, b.x), combined(a.y, b.y), combined(a.z, b.z), combined(a.w, b.w))));
}
