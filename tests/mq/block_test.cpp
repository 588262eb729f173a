#include "codec/mq/jobs.h"
#include "mq/twin.hpp"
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

TEST(MqKernels, AScalarTwinReadsWhatTheyWrite) {
    Random random(27);
    const Blocks blocks = random_blocks(SampleType::i16, rounds(15, 5), rounds(128, 3), rounds(1024, 40), random);
    EXPECT_TRUE(twin_decode(blocks, encode(device(), blocks)) == blocks.indices);
}

TEST(MqKernels, AnyBytesDecodeAsInAScalarTwin) {
    Random random(28);
    Blocks blocks = random_blocks(SampleType::i16, rounds(15, 5), rounds(128, 3), rounds(1024, 40), random);
    Coded coded{{}, ByteString(4000)};
    for (std::uint8_t& byte : coded.bytes) byte = random.one_in(100) ? 0xFF : random.small(0, 255);
    // After 0xFF comes a stuffed zero, or now and then a marker.
    for (std::size_t i = 1; i < coded.bytes.size(); ++i) {
        if (coded.bytes[i - 1] == 0xFF) coded.bytes[i] = random.one_in(8) ? 0x90 : coded.bytes[i] & 0x7F;
    }
    coded.blocks.reset(blocks.batch.blocks.size());
    for (std::uint32_t i = 0; i < blocks.batch.blocks.size(); ++i) {
        QuantisedBlock& block = blocks.batch.blocks[i];
        block.style &= mq_causal | mq_reset_contexts;
        coded.blocks.append(i, random.small(0, 2000), random.small(0, 2000), 3 * block.planes - 2, 0);
    }
    EXPECT_TRUE(decode(device(), blocks, coded) == twin_decode(blocks, coded));
}

TEST(MqKernels, WideIndicesComeBack) {
    Random random(22);
    for (const auto& [type, planes] : {std::pair(SampleType::i32, 30), {SampleType::i64, 62}}) {
        const Blocks blocks = random_blocks(type, planes, rounds(64, 2), rounds(1024, 16), random);
        EXPECT_TRUE(decode(device(), blocks, encode(device(), blocks)) == blocks.indices) << planes;
    }
}

TEST(MqKernels, NoiseThatOutgrowsItsBuffersIsCodedAgain) {
    Random random(26);
    Indices noise(4096);
    for (std::int64_t& value : noise) value = random.between(-31, 31);
    Blocks blocks;
    blocks.add({.width = 64, .height = 64, .planes = 5}, noise);
    const Coded coded = encode(device(), blocks);
    EXPECT_GT(coded.blocks.segments.at(0).length, 4096 * 6 / 8 + 4 * 13U);
    EXPECT_TRUE(decode(device(), blocks, coded) == noise);
    // Teams also find more symbols than they expect.
    for (const Device& on : every_teamwork()) {
        EXPECT_TRUE(bytes_of_block(encode(on, blocks), 0) == bytes_of_block(coded, 0));
        EXPECT_TRUE(bytes_of_block(encode_and_spoil_indices(on, blocks), 0) == bytes_of_block(coded, 0));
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
