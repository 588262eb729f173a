#pragma once

#include "mq/blocks.hpp"

namespace pelwave::test::mq {

/// Decodes as T.800, annexes C and D, say it: a sample and a decision at a time. For blocks that have all their passes.
Indices twin_decode(const Blocks& blocks, const Coded& coded);

}  // namespace pelwave::test::mq
