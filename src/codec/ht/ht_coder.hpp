#pragma once

#include <memory>

#include "codec/block_coder.hpp"
#include "device/device_state.hpp"

namespace pelwave::detail {

/// Writes one cleanup pass for each block, down to its dropped planes.
std::unique_ptr<BlockEncoder> make_ht_encoder(DeviceState& device, const BlockBatch& batch);

/// Decodes the last HT set of each block: cleanup, SigProp and MagRef.
std::unique_ptr<BlockDecoder> make_ht_decoder(DeviceState& device, const BlockBatch& batch);

}  // namespace pelwave::detail
