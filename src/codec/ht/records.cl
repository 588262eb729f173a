// Between the two halves of decoding a cleanup pass, a quad is a record of 16 bits, and rows are whole groups of eight.
//
//     15      8 7                              4 3     0
//     |   u    | e_1 where e_k is set, else rho |  e_k  |

#include "codec/ht/common.cl"

#define RECORD_U_SHIFT 8
#define MOST_SCUP 4079

INLINE uint record_groups(const struct HtDecodeJob* job) {
    return (job->width + 15) / 16;
}

// The length of the MagSgn stream (T.814, 7.1.1). Negative for a block without bytes, or whose Scup is not valid.
INLINE int read_pcup(__global const uchar* segment, struct HtCleanup cleanup) {
    if (cleanup.length == 0) return -1;
    const uint scup = (uint)segment[cleanup.length - 1] << 4 | (segment[cleanup.length - 2] & 15);
    return scup < 2 || scup > MOST_SCUP ? -1 : (int)(cleanup.length - scup);
}

INLINE void report_fault(__global uint* fault, uint job) {
    atomic_max(fault, job + 1);
}
