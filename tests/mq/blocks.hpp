#pragma once

#include "codec/mq/mq_coder.hpp"
#include "support/files.hpp"
#include "support/pictures.hpp"

namespace pelwave::test::mq {

using namespace detail;
using Indices = std::vector<std::int64_t>;

/// Blocks one after the other in a buffer.
struct Blocks {
    BlockBatch batch;
    Indices indices;

    void add(QuantisedBlock block, const Indices& values);
};

/// Segments may lie anywhere in the bytes.
struct Coded {
    CodedBlocks blocks;
    ByteString bytes;
};

struct Measured {
    MeasuredBlocks passes;
    ByteString bytes;
};

/// Every shape, orientation and style, with contents from noise to nothing.
Blocks random_blocks(SampleType type, int most_planes, int count, int most_samples, Random& random);

Coded encode(const Device& on, const Blocks& blocks);
/// As a group does whose indices go to the next one as soon as the encoder has consumed them.
Coded encode_and_spoil_indices(const Device& on, const Blocks& blocks);
Measured measure(const Device& on, const Blocks& blocks);
Indices decode(const Device& on, const Blocks& blocks, const Coded& coded);

}  // namespace pelwave::test::mq
