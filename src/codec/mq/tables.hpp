#pragma once

#include "codec/block_coder.hpp"
#include "codec/mq/jobs.h"
#include "device/device_state.hpp"

// What the Part 1 encoder and decoder share on the host.
namespace pelwave::detail {

/// MqTables, uploaded once for each device.
const Buffer& mq_tables(DeviceState& device);

MqBlock mq_block(const QuantisedBlock& block);

/// A kernel that turns indices into bit-planes or back.
KernelName plane_kernel(DeviceState& device, SampleType index_type, std::string_view file, std::string_view name);

}  // namespace pelwave::detail
