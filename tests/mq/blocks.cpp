#include "mq/blocks.hpp"

#include <array>

namespace pelwave::test::mq {

namespace {

template <typename Visitor>
auto visit_index_type(SampleType type, Visitor&& visitor) {
    if (type == SampleType::i16) return visitor(std::int16_t{});
    return type == SampleType::i32 ? visitor(std::int32_t{}) : visitor(std::int64_t{});
}

Buffer upload_indices(DeviceState& state, SampleType type, const Indices& indices) {
    return visit_index_type(type, [&](auto index) {
        return state.upload_table(std::vector<decltype(index)>(indices.begin(), indices.end()));
    });
}

template <typename Value>
std::vector<Value> read_values(DeviceState& state, const Buffer& buffer, std::size_t count) {
    std::vector<Value> values(count);
    state.queue().finish_after(
        [&] { state.queue().read("test", buffer, values.data(), Rows::run(count * sizeof(Value))); });
    return values;
}

template <typename Collect>
auto run_encoder(const Device& on, const Blocks& blocks, bool measures, Collect collect, bool spoils_indices = false) {
    DeviceState& state = on.state();
    Workspace workspace(state);
    const auto encoder = make_mq_encoder(workspace, blocks.batch, measures);
    const Buffer indices = upload_indices(state, blocks.batch.index_type, blocks.indices);
    if (spoils_indices) {
        encoder->consume(state.queue(), indices);
        state.queue().zero("test", indices, indices->bytes / 4 * 4);
    } else {
        encoder->enqueue(state.queue(), indices);
    }
    const auto& made = ((*encoder).*collect)(state.queue());
    return std::pair(made, read_values<std::uint8_t>(state, encoder->bytes(), encoder->bytes()->bytes));
}

}  // namespace

void Blocks::add(QuantisedBlock block, const Indices& values) {
    block.offset = std::ssize(indices);
    block.row_step = block.width;
    batch.blocks.push_back(block);
    indices.insert(indices.end(), values.begin(), values.end());
}

Blocks random_blocks(SampleType type, int most_planes, int count, int most_samples, Random& random) {
    Blocks blocks{{type, {}}, {}};
    for (int i = 0; i < count; ++i) {
        const int widest = std::min(1 << random.small(2, 10), most_samples / 4);
        const bool whole = random.one_in(4);
        const QuantisedBlock block{
            .width = static_cast<std::uint16_t>(whole ? widest : random.small(1, widest)),
            .height =
                static_cast<std::uint16_t>(random.small(whole ? most_samples / widest : 1, most_samples / widest)),
            .planes = static_cast<std::uint8_t>(i == 0 ? most_planes : random.small(1, most_planes)),
            .orientation = static_cast<std::uint8_t>(random.small(0, 3)),
            .style = static_cast<std::uint8_t>(i * 37 % 64)};
        const std::int64_t most = (std::int64_t{1} << block.planes) - 1;
        const int rarity = 1 << random.small(0, 7);
        Indices values(std::size_t{block.width} * block.height);
        for (std::int64_t& value : values) {
            const std::int64_t noise = random.between(-most, most);
            const std::array<std::int64_t, 5> kinds{noise, random.one_in(rarity) ? noise : 0,
                                                    noise / (std::int64_t{1} << random.small(0, block.planes)),
                                                    random.one_in(40) ? noise : -most,  // Raw bytes of 0xFF.
                                                    random.one_in(rarity) ? -1 : 0};
            value = i % 17 == 5 ? 0 : kinds.at(i % kinds.size());
        }
        blocks.add(block, values);
    }
    return blocks;
}

Coded encode(const Device& on, const Blocks& blocks) {
    const auto made = run_encoder(on, blocks, false, &MqEncoder::collect);
    return {made.first, made.second};
}

Coded encode_and_spoil_indices(const Device& on, const Blocks& blocks) {
    const auto made = run_encoder(on, blocks, false, &MqEncoder::collect, true);
    return {made.first, made.second};
}

Measured measure(const Device& on, const Blocks& blocks) {
    const auto made = run_encoder(on, blocks, true, &MqEncoder::collect_passes);
    return {made.first, made.second};
}

Indices decode(const Device& on, const Blocks& blocks, const Coded& coded) {
    DeviceState& state = on.state();
    const Buffer indices = upload_indices(state, blocks.batch.index_type, Indices(blocks.indices.size(), 77));
    ByteString padded = coded.bytes;
    padded.resize(padded.size() + coded_bytes_slack);
    const Buffer bytes = state.upload_table(padded);
    Workspace workspace(state);
    const auto decoder = make_block_decoder(workspace, blocks.batch);
    decoder->prepare(coded.blocks);
    decoder->send(state.queue());
    decoder->enqueue(state.queue(), bytes, indices, workspace.buffer("spare").reserve(decoder->spare_bytes()));
    decoder->finish(state.queue());
    return visit_index_type(blocks.batch.index_type, [&](auto index) {
        const auto values = read_values<decltype(index)>(state, indices, blocks.indices.size());
        return Indices(values.begin(), values.end());
    });
}

}  // namespace pelwave::test::mq
