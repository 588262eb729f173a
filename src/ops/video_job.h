// What the host tells the Y'CbCr kernels. Both C++ and OpenCL C read this file.
#pragma once

#include "image/sample_access.h"

#ifdef __cplusplus
namespace pelwave::detail {
#endif

struct VideoJob {
    struct SampleAccess rgb, luma, chroma;
    uint32_t halved_across, halved_down, left_sited;
    // Linear maps between (R, G, B) and the codes of (Y, Cb, Cr) less their zeros, by rows.
    float forward[3][3], inverse[3][3];
    float zeros[3];
};

#ifdef __cplusplus
}
#endif
