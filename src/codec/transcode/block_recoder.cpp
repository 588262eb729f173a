#include "codec/transcode/block_recoder.hpp"

#include <utility>

#include "codec/ht/ht_coder.hpp"
#include "codec/mq/mq_coder.hpp"
#include "device/kernel_types.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

RecodeJob job_of(const QuantisedBlock& block) {
    return {block.offset, block.row_step, block.width, block.height};
}

}  // namespace

std::uint64_t recoding_bytes(const QuantisedBlock& block, SampleType index_type, BlockCoder coder) {
    const std::uint64_t indices = std::uint64_t{block.height} * block.row_step * size_of(index_type);
    // The bytes of either coder are no more than the indices, and are held once more while they are gathered.
    const std::uint64_t encoding =
        coder == BlockCoder::ht ? 2 * indices + sigprop_room : mq_encoder_scratch_bytes(block);
    return 2 * indices + decoder_scratch_bytes(block) + decoder_spare_bytes(block) + encoding;
}

template <typename Row>
std::vector<Row> BlockRecoder::read_rows(const Buffer& buffer, std::size_t count) {
    auto* const rows = reinterpret_cast<Row*>(workspace_.pinned("recoding rows").reserve(count * sizeof(Row)).data());
    queue_.finish_after([&] { queue_.read("read lengths", buffer, rows, Rows::run(count * sizeof(Row))); });
    return {rows, rows + count};
}

KernelName BlockRecoder::kernel(SampleType index_type, std::string_view name) const {
    return {device_.programs().get("codec/transcode/recode.cl", fmt::format("-DINDEX={}", kernel_type(index_type))),
            name};
}

BlockRecoder::Recoded BlockRecoder::recode(BlockBatch batch, const PackedGroup& packs, BlockCoder coder, Group& group) {
    std::int64_t indices = 0;
    for (QuantisedBlock& block : batch.blocks) {
        block.offset = std::exchange(indices, indices + std::int64_t{block.height} * block.row_step);
    }
    indices_.reserve(indices * size_of(batch.index_type));
    const std::vector<std::uint64_t> lowest_planes = decode(batch, packs, group);
    std::vector<std::uint32_t> uneven;
    for (std::uint32_t index = 0; index < batch.blocks.size(); ++index) {
        QuantisedBlock& block = batch.blocks[index];
        const std::uint64_t planes = lowest_planes[index];
        block.style = recoded_style(block.style, coder);
        block.dropped_planes = planes == 0 ? 0 : std::countr_zero(planes);
        if (std::popcount(planes) > 1) uneven.push_back(index);
    }
    try {
        return coder == BlockCoder::ht ? encode_ht(batch, uneven) : encode_mq(batch, uneven);
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::argument) throw;
        fail(ErrorKind::unsupported, "the file cannot be carried over exactly: {}", error.what());
    }
}

std::vector<std::uint64_t> BlockRecoder::decode(const BlockBatch& batch, const PackedGroup& packs, Group& group) {
    std::vector<RecodeJob> jobs(batch.blocks.size());
    std::ranges::transform(batch.blocks, jobs.begin(), job_of);
    const Buffer job_table = device_.upload_table(jobs);
    const Buffer& bytes = workspace_.buffer("codestreams").reserve(packs.size() + coded_bytes_slack);
    const Buffer& lowest_planes = workspace_.buffer("lowest planes").reserve(jobs.size() * sizeof(std::uint64_t));
    const KernelName drop_middles = kernel(batch.index_type, "drop_middles");
    const std::unique_ptr<BlockDecoder> decoder = make_block_decoder(workspace_, batch);
    const Buffer& spare = workspace_.buffer("decoder's spare").reserve(decoder->spare_bytes());
    packs.naming_offsets([&] {
        decoder->prepare(packs.coded());
        queue_.finish_after([&] {
            const Transfer transfer{device_, "upload codestream", bytes, true, group.is_alone, group.threads};
            transfer.upload(queue_, packs.runs(), &workspace_.pinned("codestreams"));
            device_.in_turn([&] {
                decoder->send(queue_);
                queue_.zero("drop middles", lowest_planes, jobs.size() * sizeof(std::uint64_t));
                decoder->enqueue(queue_, bytes, indices_.get(), spare);
                queue_.launch("drop middles", drop_middles, {jobs.size(), device_.team_size()},
                              {job_table, indices_.get(), lowest_planes});
            });
            group.commands_are_queued();
            decoder->finish(queue_);
        });
    });
    return read_rows<std::uint64_t>(lowest_planes, jobs.size());
}

BlockRecoder::Recoded BlockRecoder::encode_ht(BlockBatch& batch, const std::vector<std::uint32_t>& uneven) {
    std::vector<SigPropJob> jobs;
    for (const std::uint32_t index : uneven) {
        QuantisedBlock& block = batch.blocks[index];
        jobs.push_back({job_of(block), block.dropped_planes++, (block.style & block_style::causal) != 0});
    }
    const std::unique_ptr<BlockEncoder> cleanups = make_ht_encoder(workspace_, batch);
    queue_.finish_after([&] { cleanups->enqueue(queue_, indices_.get()); });
    Recoded recoded = gathered(cleanups->collect(queue_), cleanups->bytes());
    if (jobs.empty()) return recoded;

    // The SigProp passes go after a copy of the cleanups, so that one more gather puts each beside its block.
    const std::uint64_t start = recoded.size;
    const Buffer& bytes =
        workspace_.buffer("coded blocks").reserve(start + jobs.size() * sigprop_room + coded_bytes_slack);
    const Buffer& lengths = workspace_.buffer("SigProp lengths").reserve(jobs.size() * sizeof(std::uint16_t));
    const Buffer job_table = device_.upload_table(jobs);
    queue_.finish_after([&] {
        queue_.copy("SigProp", recoded.bytes, bytes, start);
        queue_.launch("SigProp", kernel(batch.index_type, "encode_sigprop"), {jobs.size(), 1},
                      {job_table, indices_.get(), bytes, start, lengths});
    });
    const std::vector<std::uint16_t> pass_lengths = read_rows<std::uint16_t>(lengths, jobs.size());
    for (std::size_t job = 0; job < jobs.size(); ++job)
        recoded.coded.append(uneven[job], start + job * sigprop_room, pass_lengths[job], 1, 0);
    recoded.bytes.reset();
    return gathered(std::move(recoded.coded), bytes);
}

BlockRecoder::Recoded BlockRecoder::encode_mq(const BlockBatch& batch, const std::vector<std::uint32_t>& uneven) {
    const std::unique_ptr<MqEncoder> encoder = make_mq_encoder(workspace_, batch, !uneven.empty());
    queue_.finish_after([&] { encoder->enqueue(queue_, indices_.get()); });
    if (uneven.empty()) {
        const CodedBlocks& whole = encoder->collect(queue_);
        return gathered(whole, encoder->bytes());
    }
    const MeasuredBlocks& measured = encoder->collect_passes(queue_);
    CodedBlocks cut;
    cut.reset(batch.blocks.size());
    for (std::uint32_t index = 0; index < batch.blocks.size(); ++index) {
        const BlockPasses& block = measured.blocks[index];
        const int passes = block.passes - (std::ranges::binary_search(uneven, index) ? 2 : 0);
        cut.blocks[index].zero_planes = block.zero_planes;
        if (passes > 0) cut.append(index, block.offset, measured.ends[block.first_end + passes - 1].length, passes, 0);
    }
    return gathered(std::move(cut), encoder->bytes());
}

BlockRecoder::Recoded BlockRecoder::gathered(CodedBlocks coded, const Buffer& bytes) {
    Assembly runs;
    for (const CodedBlock& block : coded.blocks) {
        for (std::uint32_t index = block.first_segment; index != no_index; index = coded.segments[index].next) {
            Segment& segment = coded.segments[index];
            const std::uint64_t from = std::exchange(segment.offset, runs.size);
            runs.append(from, segment.length, false);
        }
    }
    if (runs.size == 0) return {std::move(coded), nullptr, 0};
    return {std::move(coded), Gatherer(workspace_).gather_on_device(queue_, runs, bytes), runs.size};
}

}  // namespace pelwave::detail
