#include <cmath>

#include "codec/mq/jobs.h"
#include "mq/blocks.hpp"
#include "support/devices.hpp"

namespace pelwave::test::mq {
namespace {

/// Each block once for each pass that it may stop after. Every pass is a layer, with a gap after its bytes.
struct Cuts {
    Blocks blocks{{SampleType::i16, {}}, {}};
    Coded coded;

    /// `more` bytes are added to the last pass, as far as its codeword goes.
    Cuts(const Blocks& whole, const Measured& measured, int more) {
        for (std::size_t i = 0; i < whole.batch.blocks.size(); ++i) {
            const QuantisedBlock& block = whole.batch.blocks[i];
            const auto first = whole.indices.begin() + block.offset;
            for (int passes = 1; passes <= measured.passes.blocks[i].passes; ++passes) {
                blocks.add(block, Indices(first, first + block.width * block.height));
                add(measured, measured.passes.blocks[i], block.style, passes, more);
            }
        }
    }

    void add(const Measured& measured, const BlockPasses& block, int style, int passes, int more) {
        const auto length = [&](int pass) {
            return pass < 0 ? 0 : static_cast<int>(measured.passes.ends[block.first_end + pass].length);
        };
        int last = passes - 1;
        while (last + 1 < block.passes && !is_terminated_pass(style, last)) ++last;
        coded.blocks.blocks.push_back({.zero_planes = block.zero_planes});
        const auto bytes = measured.bytes.begin() + static_cast<std::ptrdiff_t>(block.offset);
        for (int pass = 0; pass < passes; ++pass) {
            const int start = length(pass - 1);
            const int end = pass + 1 < passes ? length(pass) : std::min(length(pass) + more, length(last));
            ASSERT_GE(end, start);
            ASSERT_TRUE(more > 0 || end == 0 || bytes[end - 1] != 0xFF);
            coded.blocks.append(coded.blocks.blocks.size() - 1, coded.bytes.size(), end - start, 1, pass);
            coded.bytes.insert(coded.bytes.end(), bytes + start, bytes + end);
            coded.bytes.push_back(0x55);
        }
    }
};

/// In squared steps.
double squared_error(const QuantisedBlock& block, const Indices& exact, const Indices& decoded) {
    double sum = 0;
    for (std::int64_t i = block.offset; i < block.offset + block.width * block.height; ++i) {
        const double truth = static_cast<double>(exact[i]) + (block.half_steps ? std::copysign(0.5, exact[i]) : 0);
        sum += std::pow(truth - static_cast<double>(decoded[i]) / (block.half_steps ? 2 : 1), 2);
    }
    return sum;
}

TEST(MqKernels, ABlockCutAfterAnyPassDecodesWithTheMeasuredGain) {
    Random random(23);
    Blocks blocks = random_blocks(SampleType::i16, rounds(14, 5), rounds(256, 2), rounds(200, 20), random);
    for (QuantisedBlock& block : blocks.batch.blocks) {
        block.half_steps = random.one_in(2);
        block.dropped_planes = random.one_in(4) ? random.small(0, block.planes - 1) : 0;
    }
    const Measured measured = measure(device(), blocks);
    const Cuts cuts(blocks, measured, 0);
    const Indices decoded = decode(device(), cuts.blocks, cuts.coded);
    EXPECT_TRUE(decode(device(), cuts.blocks, Cuts(blocks, measured, 8).coded) == decoded);

    const Indices zeros(decoded.size());
    auto cut = cuts.blocks.batch.blocks.begin();
    for (const BlockPasses& block : measured.passes.blocks) {
        double before = block.passes == 0 ? 0 : squared_error(*cut, cuts.blocks.indices, zeros);
        for (int pass = 0; pass < block.passes; ++pass, ++cut) {
            const double after = squared_error(*cut, cuts.blocks.indices, decoded);
            // Above plane 7 a sample counts with only eight bits below its plane.
            const int plane = cut->planes - block.zero_planes - 1 - (pass + 2) / 3;
            const double tolerance =
                plane > 7 ? cut->width * cut->height * std::ldexp(3, 2 * plane - 8) : 1e-6 * before;
            ASSERT_NEAR(measured.passes.ends[block.first_end + pass].gain, before - after, tolerance) << pass;
            before = after;
        }
    }
}

TEST(MqKernels, MeasuresAreTheSameOnEveryDevice) {
    Random random(24);
    const Blocks blocks = random_blocks(SampleType::i16, rounds(15, 4), rounds(40, 2), rounds(4096, 40), random);
    const auto same = [](PassEnd a, PassEnd b) { return a.length == b.length && a.gain == b.gain; };
    const Measured first = measure(device(), blocks);
    for (const Device& on : every_teamwork()) {
        EXPECT_TRUE(std::ranges::equal(measure(on, blocks).passes.ends, first.passes.ends, same));
    }
}

}  // namespace
}  // namespace pelwave::test::mq
