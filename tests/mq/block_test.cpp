#include <cmath>

#include "codec/mq/jobs.h"
#include "mq/blocks.hpp"
#include "support/devices.hpp"

namespace pelwave::test::mq {
namespace {

/// A block's bytes as they would lie in a file.
ByteString bytes_of_block(const Coded& coded, std::size_t index) {
    ByteString bytes;
    for (auto at = coded.blocks.blocks[index].first_segment; at != no_index; at = coded.blocks.segments[at].next) {
        const auto first = coded.bytes.begin() + static_cast<std::ptrdiff_t>(coded.blocks.segments[at].offset);
        bytes.insert(bytes.end(), first, first + coded.blocks.segments[at].length);
    }
    return bytes;
}

TEST(MqKernels, EveryShapeAndStyleComesBackWithTheSameBytesOnEveryDevice) {
    Random random(21);
    const Blocks blocks = random_blocks(SampleType::i16, 15, rounds(200, 7), rounds(4096, 40), random);
    const Coded first = encode(device(), blocks);
    for (const Device& on : every_teamwork()) {
        const Coded coded = encode(on, blocks);
        for (std::size_t i = 0; i < blocks.batch.blocks.size(); ++i) {
            ASSERT_TRUE(bytes_of_block(coded, i) == bytes_of_block(first, i)) << "block " << i;
        }
        EXPECT_TRUE(decode(on, blocks, coded) == blocks.indices);
    }
}

TEST(MqKernels, WideIndicesComeBack) {
    Random random(22);
    for (const auto& [type, planes] : {std::pair(SampleType::i32, 30), {SampleType::i64, 62}}) {
        const Blocks blocks = random_blocks(type, planes, rounds(64, 2), rounds(1024, 16), random);
        EXPECT_TRUE(decode(device(), blocks, encode(device(), blocks)) == blocks.indices) << planes;
    }
}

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

TEST(MqKernels, AMagnitudeBeyondTheBlocksPlanesIsAnError) {
    Blocks blocks{{SampleType::i16, {}}, {}};
    blocks.add({.width = 8, .height = 8, .planes = 2}, Indices(64, -32768));
    EXPECT_TRUE(fails(ErrorKind::argument, "more than its 2 bit-planes", [&] { encode(device(), blocks); }));
}

TEST(MqKernels, AnyBytesDecodeToIndicesWithinTheBlocksPlanes) {
    Random random(25);
    Blocks blocks = random_blocks(SampleType::i16, rounds(14, 7), rounds(200, 8), rounds(4096, 40), random);
    Coded coded{{}, ByteString(600)};
    for (std::uint8_t& byte : coded.bytes) byte = random.one_in(30) ? 0xFF : random.small(0, 255);
    coded.blocks.reset(blocks.batch.blocks.size());
    for (std::uint32_t i = 0; i < blocks.batch.blocks.size(); ++i) {
        QuantisedBlock& block = blocks.batch.blocks[i];
        block.style &= ~mq_segmentation_symbols;
        for (int left = 3 * block.planes - 2, passes = 0; left > 0; left -= passes) {
            const int length = random.one_in(3) ? random.small(0, 1) : random.small(2, 600);
            passes = random.small(1, left);
            coded.blocks.append(i, random.one_in(2) ? 0 : 600 - length, length, passes, 0);
        }
    }
    const Indices decoded = decode(device(), blocks, coded);
    for (const QuantisedBlock& block : blocks.batch.blocks) {
        for (int i = 0; i < block.width * block.height; ++i) {
            ASSERT_LT(std::abs(decoded[block.offset + i]), 1 << block.planes);
        }
    }
    for (const Device& on : every_teamwork()) EXPECT_TRUE(decode(on, blocks, coded) == decoded);
}

TEST(MqKernels, AWrongSegmentationSymbolOrTooManyPassesNameTheBlock) {
    Blocks blocks{{SampleType::i16, {}}, {}};
    for (int i = 0; i < 2; ++i) {
        blocks.add({.width = 3, .height = 2, .planes = 6, .style = mq_segmentation_symbols}, {41, -7, 0, 23, 60, -18});
    }
    Coded coded = encode(device(), blocks);
    const std::uint64_t offset = coded.blocks.segments[1].offset;
    const std::string block = "at byte " + std::to_string(offset);
    coded.bytes[offset + 1] ^= 0x40;
    EXPECT_TRUE(fails(ErrorKind::corrupt, block + " has a wrong segm", [&] { decode(device(), blocks, coded); }));
    coded.blocks.blocks[1].zero_planes = 1;
    EXPECT_TRUE(fails(ErrorKind::corrupt, block + " has passes below", [&] { decode(device(), blocks, coded); }));
}

TEST(MqKernels, RegionsOfInterestAreScaledDown) {
    Blocks blocks{{SampleType::i16, {}}, {}};
    for (int i = 0; i < 3; ++i) {
        const auto dropped = static_cast<std::uint8_t>(i == 2 ? 4 : 0);
        blocks.add(
            {.width = 4, .height = 1, .planes = 8, .dropped_planes = dropped, .half_steps = i > 0, .roi_shift = 3},
            {7, -1, 1 << 3, -(21 << 3)});
    }
    const Indices expected{7, -1, 1, -21, 15, -3, 3, -43, 0, 0, 0, -42};
    EXPECT_EQ(decode(device(), blocks, encode(device(), blocks)), expected);
}

}  // namespace
}  // namespace pelwave::test::mq
