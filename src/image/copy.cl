#include "image/conversion.cl"

PIXEL_KERNEL void copy(Position at, INPUT(source), OUTPUT(target)) {
    carry_pixel(PASS(source), PASS(target), at.x, at.y, at.z);
}
