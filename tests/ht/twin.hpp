#pragma once

#include <span>

#include "support/files.hpp"

namespace pelwave::test::ht {

/// The cleanup segment of a block that is not all zeros, by T.814, clause 7 and annex F: a sample and a bit at a time.
ByteString twin_cleanup(std::span<const std::int64_t> indices, int width, int height);

}  // namespace pelwave::test::ht
