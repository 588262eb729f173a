#include <cmath>
#include <fstream>

#include <nlohmann/json.hpp>

#include "codec/ht/ht_coder.hpp"
#include "codec/ht/ht_encoder.hpp"
#include "ht/twin.hpp"
#include "support/devices.hpp"
#include "support/files.hpp"
#include "support/pictures.hpp"

namespace pelwave::test {
namespace {

using namespace detail;
using Indices = std::vector<std::int64_t>;

/// Blocks of any origin, one after the other in a buffer.
struct Blocks {
    BlockBatch batch;
    Indices indices;

    void add(QuantisedBlock block, const Indices& values) {
        block.offset = std::ssize(indices);
        block.row_step = block.width;
        batch.blocks.push_back(block);
        indices.insert(indices.end(), values.begin(), values.end());
    }
};

struct Coded {
    CodedBlocks blocks;
    ByteString bytes;

    void append(std::uint32_t block, const ByteString& segment, int passes) {
        blocks.append(block, bytes.size(), segment.size(), passes, 0);
        bytes.insert(bytes.end(), segment.begin(), segment.end());
    }
};

template <typename Visitor>
auto visit_index_type(SampleType type, Visitor&& visitor) {
    if (type == SampleType::i16) return visitor(std::int16_t{});
    return type == SampleType::i32 ? visitor(std::int32_t{}) : visitor(std::int64_t{});
}

Buffer upload_indices(DeviceState& state, const Blocks& blocks) {
    return visit_index_type(blocks.batch.index_type, [&](auto index) {
        return state.upload_table(std::vector<decltype(index)>(blocks.indices.begin(), blocks.indices.end()));
    });
}

Coded encode_with(BlockEncoder& encoder, DeviceState& state, const Buffer& indices) {
    encoder.enqueue(state.queue(), indices);
    const CodedBlocks& made = encoder.collect(state.queue());
    Coded coded;
    coded.blocks.reset(made.blocks.size());
    for (std::uint32_t i = 0; i < made.blocks.size(); ++i) {
        if (made.blocks[i].first_segment == no_index) continue;
        const Segment& segment = made.segments[made.blocks[i].first_segment];
        ByteString bytes(segment.length);
        state.queue().read("test", encoder.bytes(), bytes.data(), Rows::run(bytes.size(), segment.offset));
        state.queue().finish();
        coded.append(i, bytes, segment.passes);
        coded.blocks.blocks[i].zero_planes = made.blocks[i].zero_planes;
    }
    return coded;
}

Coded encode(const Device& on, const Blocks& blocks) {
    Workspace workspace(on.state());
    return encode_with(*make_ht_encoder(workspace, blocks.batch), on.state(), upload_indices(on.state(), blocks));
}

Indices decode(const Device& on, Blocks blocks, Coded coded) {
    DeviceState& state = on.state();
    std::fill(blocks.indices.begin(), blocks.indices.end(), 77);
    coded.bytes.resize(coded.bytes.size() + coded_bytes_slack);
    const Buffer indices = upload_indices(state, blocks);
    const Buffer bytes = state.upload_table(coded.bytes);
    for (QuantisedBlock& block : blocks.batch.blocks) block.style |= block_style::ht;
    Workspace workspace(state);
    const auto decoder = make_ht_decoder(workspace, blocks.batch);
    decoder->prepare(coded.blocks);
    decoder->send(state.queue());
    decoder->enqueue(state.queue(), bytes, indices, workspace.buffer("spare").reserve(decoder->spare_bytes()));
    decoder->finish(state.queue());
    return visit_index_type(blocks.batch.index_type, [&](auto index) {
        std::vector<decltype(index)> values(blocks.indices.size());
        state.queue().read("test", indices, values.data(), Rows::run(values.size() * sizeof index));
        state.queue().finish();
        return Indices(values.begin(), values.end());
    });
}

Indices flattened(const nlohmann::json& rows) {
    Indices values;
    for (const auto& row : rows) values.insert(values.end(), row.begin(), row.end());
    return values;
}

void check_known_answer(const nlohmann::json& vector, SampleType type) {
    SCOPED_TRACE(vector["name"].get<std::string>() + " in " + std::to_string(size_of(type)) + " bytes");
    const int planes = vector["Mb"];
    const int passes = vector["passes"];
    Blocks blocks{{type, {}}, {}};
    blocks.add({.width = vector["width"],
                .height = vector["height"],
                .planes = static_cast<std::uint8_t>(planes),
                .dropped_planes = static_cast<std::uint8_t>(planes - 1 - vector["missing_msbs"].get<int>()),
                .style = vector["causal"].get<bool>() ? block_style::causal : std::uint8_t{0}},
               flattened(vector["samples"]));
    Coded coded;
    coded.blocks.reset(1);
    coded.blocks.blocks[0].zero_planes = vector["missing_msbs"];
    coded.append(0, from_hex(vector["cleanup"]), 1);
    const ByteString cleanup = coded.bytes;
    if (passes > 1) coded.append(0, from_hex(vector["refinement"]), passes - 1);
    for (const Device& on : every_teamwork()) {
        EXPECT_EQ(encode(on, blocks).bytes, cleanup);
        EXPECT_EQ(decode(on, blocks, coded), flattened(vector.value("decoded", vector["samples"])));
    }
}

TEST(HtKernels, GiveTheKnownAnswersAtEveryWidth) {
    NEEDS_SHARED();
    const auto vectors = nlohmann::json::parse(std::ifstream(shared("htj2k/vectors.json")))["blocks"];
    ASSERT_GE(vectors.size(), 14U);
    for (const auto& vector : vectors) {
        if (vector["Mb"] <= 15) check_known_answer(vector, SampleType::i16);
        if (vector["Mb"] <= 30) check_known_answer(vector, SampleType::i32);
        check_known_answer(vector, SampleType::i64);
    }
}

/// Every legal shape, whole and cut, with contents that strain each stream.
Blocks random_blocks(SampleType type, int most_planes, int count, Random& random) {
    Blocks blocks{{type, {}}, {}};
    for (int i = 0; i < count; ++i) {
        const int width_log2 = i < 3 || random.one_in(2) ? 6 : random.small(2, 10);
        const int height = 1 << std::min(12 - width_log2, 10);
        const bool whole = i < 2 || random.one_in(rounds(3, 30));
        const QuantisedBlock block{
            .width = static_cast<std::uint16_t>(whole ? 1 << width_log2 : random.small(1, 1 << width_log2)),
            .height = static_cast<std::uint16_t>(whole ? std::min(height, rounds(1024, 20))
                                                       : random.small(1, std::min(height, rounds(1024, 12)))),
            .planes = static_cast<std::uint8_t>(i < 2 ? most_planes : random.small(1, most_planes))};
        const std::int64_t most = (std::int64_t{1} << block.planes) - 1;
        const int rarity = 1 << random.small(0, 9);
        Indices values(static_cast<std::size_t>(block.width) * block.height);
        for (std::int64_t& value : values) {
            const std::int64_t noise = random.between(-most, most);
            const std::array<std::int64_t, 6> kinds{noise,
                                                    -(most + 1) / 2,  // All ones in MagSgn, so stuffing throughout.
                                                    random.one_in(rarity) ? noise : 0,
                                                    noise / (std::int64_t{1} << random.small(0, block.planes)),
                                                    random.one_in(rarity) ? -1 : 0,
                                                    random.one_in(40) ? noise : -most};
            value = i % 17 == 16 ? 0 : kinds.at(i % kinds.size());
        }
        blocks.add(block, values);
    }
    return blocks;
}

TEST(HtKernels, TeamsAndSoloKernelsWriteTheSameBytesAndReadThemBack) {
    Random random(11);
    for (const auto& [type, planes] : {std::pair(SampleType::i16, 15), {SampleType::i32, 30}, {SampleType::i64, 61}}) {
        const Blocks blocks = random_blocks(type, planes, rounds(400, 18), random);
        const Coded coded = encode(device(Teamwork::solo), blocks);
        for (const Device& on : every_teamwork()) {
            SCOPED_TRACE(testing::Message() << planes << " planes, teamwork " << static_cast<int>(on.teamwork()));
            EXPECT_TRUE(encode(on, blocks).bytes == coded.bytes);
            EXPECT_TRUE(decode(on, blocks, coded) == blocks.indices);
        }
    }
}

TEST(HtKernels, WriteTheBytesOfAScalarTwinAndReadThemBack) {
    Random random(12);
    for (const auto& [type, planes] : {std::pair(SampleType::i16, 15), {SampleType::i64, 61}}) {
        const Blocks blocks = random_blocks(type, planes, rounds(60, 4), random);
        const Coded coded = encode(device(), blocks);
        ByteString expected;
        for (const QuantisedBlock& block : blocks.batch.blocks) {
            const auto own = std::span(blocks.indices).subspan(block.offset, std::size_t{block.width} * block.height);
            if (std::ranges::count(own, 0) == std::ssize(own)) continue;
            std::ranges::copy(ht::twin_cleanup(own, block.width, block.height), std::back_inserter(expected));
        }
        ASSERT_TRUE(coded.bytes == expected) << planes;
        EXPECT_TRUE(decode(device(), blocks, coded) == blocks.indices) << planes;
    }
}

TEST(HtKernels, CorruptBytesGiveAnErrorOrTheSameIndicesEverywhere) {
    Random random(13);
    int errors = 0;
    for (int round = 0; round < rounds(300, 24); ++round) {
        Blocks blocks{{SampleType::i16, {}}, {}};
        const QuantisedBlock block{.width = static_cast<std::uint16_t>(random.small(1, 64)), .height = 6, .planes = 12};
        Indices values(block.width * std::size_t{6});
        for (std::int64_t& value : values) value = random.between(-90, 90);
        blocks.add(block, values);
        Coded coded = encode(device(), blocks);
        for (int damage = random.small(1, 4); damage > 0; --damage) {
            const std::size_t from_end = random.size(1, random.one_in(3) ? 2 : static_cast<int>(coded.bytes.size()));
            coded.bytes[coded.bytes.size() - from_end] = random.one_in(3) ? 0xFF : random.small(0, 255);
        }
        std::vector<Indices> results;
        for (const Device& on : every_teamwork()) {
            results.emplace_back();
            errors +=
                fails(ErrorKind::corrupt, "not valid HT", [&] { results.back() = decode(on, blocks, coded); }) ? 1 : 0;
            EXPECT_EQ(results.back(), results.front()) << "round " << round;
        }
    }
    EXPECT_GT(errors, 0);
}

TEST(HtKernels, AMagnitudeBeyondTheBlocksPlanesIsAnError) {
    Blocks blocks{{SampleType::i16, {}}, {}};
    blocks.add({.width = 64, .height = 64, .planes = 2}, Indices(4096, -32768));
    for (const Device& on : every_teamwork()) {
        EXPECT_TRUE(fails(ErrorKind::argument, "more than its 2 bit-planes", [&] { encode(on, blocks); }));
    }
}

/// Blocks of noise in six planes, which take several times what a photograph's would.
Blocks noisy_blocks(int count) {
    Random random(14);
    Blocks blocks{{SampleType::i16, {}}, {}};
    for (Indices values(std::size_t{64} * 56); count > 0; --count) {
        for (std::int64_t& value : values) value = random.between(-63, 63);
        blocks.add({.width = 64, .height = 56, .planes = 6}, values);
    }
    return blocks;
}

TEST(HtKernels, TeamsCodeAgainWhenTheirPoolWasTooSmall) {
    const Blocks noisy = noisy_blocks(rounds(40, 3));
    const Blocks blank{noisy.batch, Indices(noisy.indices.size())};
    const ByteString expected = encode(Device::host(), noisy).bytes;
    for (const Device& on : every_teamwork()) {
        Workspace workspace(on.state());
        const auto encoder = make_ht_encoder(workspace, noisy.batch);
        for (const Blocks* frame : {&blank, &noisy, &noisy, &blank}) {
            const Coded coded = encode_with(*encoder, on.state(), upload_indices(on.state(), *frame));
            EXPECT_TRUE(coded.bytes == (frame == &noisy ? expected : ByteString()));
        }
    }
}

TEST(HtKernels, OnlyBlocksWhoseStepChangesAreCodedAgain) {
    const Blocks blocks = noisy_blocks(3);
    const CoarserStep none{0, 0, 6}, coarse{0.03F, 0.22F, 1}, fine{1, 0.22F, 6};
    // The last one outgrows the pool, so that the kept segment is lost too.
    const std::vector<std::vector<CoarserStep>> tries{
        {coarse, none, none}, {coarse, coarse, none}, {coarse, fine, fine}};
    for (const Device& on : every_teamwork()) {
        DeviceState& state = on.state();
        const Buffer indices = upload_indices(state, blocks), chosen = upload_indices(state, blocks);
        Workspace workspace(state), other_workspace(state);
        const auto encoder = make_requantising_encoder(workspace, blocks.batch);
        for (const std::vector<CoarserStep>& steps : tries) {
            encoder->set_steps(steps, chosen, &steps == tries.data());
            const Coded coded = encode_with(*encoder, state, indices);
            const auto fresh = make_requantising_encoder(other_workspace, blocks.batch);
            fresh->set_steps(steps, chosen, true);
            EXPECT_TRUE(coded.bytes == encode_with(*fresh, state, indices).bytes);
            EXPECT_EQ(std::ssize(coded.blocks.segments), 3 - std::ranges::count(steps, 0.0F, &CoarserStep::scale));
        }
        // With the same steps it does not even look at the indices.
        encoder->set_steps(tries.back(), chosen, false);
        const Buffer zeros = upload_indices(state, {blocks.batch, Indices(blocks.indices.size())});
        EXPECT_EQ(encode_with(*encoder, state, zeros).blocks.segments.size(), 3U);
    }
}

TEST(HtKernels, PlaceholdersAndSetsSplitOverLayersDecode) {
    NEEDS_SHARED();
    const auto vectors = nlohmann::json::parse(std::ifstream(shared("htj2k/vectors.json")));
    ASSERT_EQ(vectors["codestreams"].size(), 2U);
    for (const auto& stream : vectors["codestreams"]) {
        const auto is_named = [&](const auto& block) { return block["name"] == stream["block"]; };
        std::vector<double> expected;
        for (const std::int64_t index :
             flattened(std::find_if(vectors["blocks"].begin(), vectors["blocks"].end(), is_named)->at("decoded"))) {
            expected.push_back(static_cast<double>(index) + 32768);
        }
        EXPECT_EQ(samples_of(download(Decoder(device()).decode(from_hex(stream["hex"]))).view()), expected);
    }
}

}  // namespace
}  // namespace pelwave::test
