// Eight indices of a row.

#include "codec/indices.cl"

#define INDEX8 JOIN(INDEX, 8)

// At any address. Those from `count` on are zero, and are not read.
INLINE INDEX8 load_loose_run(__global const INDEX* first, uint count) {
    INDEX each[8];
    UNROLLED for (uint x = 0; x < 8; ++x) each[x] = x < count ? first[x] : 0;
    return vload8(0, each);
}
