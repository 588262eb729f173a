#pragma once

#include <vector>

#include "codec/ht/jobs.h"

namespace pelwave::detail {

/// Each holds one element, ready for upload.
const std::vector<HtEncodeTables>& ht_encode_tables();
const std::vector<HtQuadBits>& ht_quad_bits();
const std::vector<HtDecodeTables>& ht_decode_tables();

}  // namespace pelwave::detail
