#pragma once

#include "batches.hpp"
#include "checks.hpp"

// Checked batches, in pictures a second. The engine is such a batch from pinned memory, `engine_depth` groups deep.
namespace real_work {

double decode_batch_rate(const Bench& bench, const pelwave::DecodeOptions& decoding, const Variants& variants,
                         const Copies& files, const Targets& targets);

double encode_batch_rate(const Bench& bench, const pelwave::EncodeOptions& encoding,
                         const std::vector<pelwave::HostView>& pictures, FileCheck& check);

std::size_t encode_batch_length(const Bench& bench, const pelwave::Shape& shape,
                                const pelwave::EncodeOptions& encoding);

pelwave::EncodeOptions at_engine_depth(pelwave::EncodeOptions encoding);

/// These make their own lists.
double decode_engine_to_device(const Bench& bench, const Variants& variants);
double decode_engine_to_host(const Bench& bench, const Variants& variants);
double encode_engine_from_host(const Bench& bench, const std::vector<pelwave::HostImage>& pictures,
                               const pelwave::EncodeOptions& encoding);

}  // namespace real_work
