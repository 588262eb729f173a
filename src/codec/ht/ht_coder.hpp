#pragma once

#include <memory>

#include "codec/block_coder.hpp"

namespace pelwave::detail {

/// Writes one cleanup pass for each block, down to its dropped planes.
std::unique_ptr<BlockEncoder> make_ht_encoder(Workspace& workspace, const BlockBatch& batch);

/// Decodes the last HT set of each block: cleanup, SigProp and MagRef. It takes the blocks of HT style, and gives
/// zeros for the Part 1 blocks of a MIXED stream.
std::unique_ptr<BlockDecoder> make_ht_decoder(Workspace& workspace, const BlockBatch& batch);

std::uint64_t ht_decoder_scratch_bytes();
std::uint64_t ht_record_bytes(const QuantisedBlock& block);

/// A guess at the memory that encoding takes for each sample.
double ht_encoder_bytes_per_sample(const DeviceState& device, const ComponentParameters& component);

}  // namespace pelwave::detail
