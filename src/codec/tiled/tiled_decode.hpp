#pragma once

#include <span>

#include "codec/decode/decode_task.hpp"

namespace pelwave::detail {

/// Does all the work of requests for tiled pictures, which share the tiles that they have in common. Failures end up in
/// the tasks.
void decode_tiled(DecodeContext& context, std::span<DecodeTask* const> tasks);

}  // namespace pelwave::detail
