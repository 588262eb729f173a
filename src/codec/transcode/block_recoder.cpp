#include "codec/transcode/block_recoder.hpp"

#include "codec/ht/ht_coder.hpp"
#include "codec/mq/mq_coder.hpp"
#include "device/kernel_types.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

RecodeJob job_of(const QuantisedBlock& block) {
    return {block.offset, block.row_step, block.width, block.height};
}

template <typename Row>
std::vector<Row> read_rows(Queue& queue, const Buffer& buffer, std::size_t count) {
    std::vector<Row> rows(count);
    queue.finish_after([&] { queue.read("read lengths", buffer, rows.data(), Rows::run(count * sizeof(Row))); });
    return rows;
}

}  // namespace

BlockRecoder::BlockRecoder(DeviceState& device, BlockCoder coder, std::size_t block_count)
    : device_(device), coder_(coder), queue_(device.make_side_queue(false), false) {
    coded_.reset(block_count);
}

std::uint64_t BlockRecoder::bytes_for(const QuantisedBlock& block, SampleType index_type) const {
    const std::uint64_t indices = std::uint64_t{block.height} * block.row_step * size_of(index_type);
    // The bytes of either coder are no more than the indices, and are held once more while they are gathered.
    const std::uint64_t encoding =
        coder_ == BlockCoder::ht ? 2 * indices + sigprop_room : mq_encoder_scratch_bytes(block, index_type);
    return 2 * indices + std::max(decoder_scratch_bytes(block, index_type), encoding);
}

KernelName BlockRecoder::kernel(SampleType index_type, std::string_view name) const {
    return {device_.programs().get("codec/transcode/recode.cl", fmt::format("-DINDEX={}", kernel_type(index_type))),
            name};
}

void BlockRecoder::add(BlockBatch batch, const SegmentPack& pack) {
    const std::vector<std::uint64_t> lowest_planes = decode(batch, pack);
    std::vector<std::uint32_t> uneven;
    for (std::uint32_t index = 0; index < batch.blocks.size(); ++index) {
        QuantisedBlock& block = batch.blocks[index];
        const std::uint64_t planes = lowest_planes[index];
        block.style = recoded_style(block.style, coder_);
        block.dropped_planes = planes == 0 ? 0 : std::countr_zero(planes);
        if (std::popcount(planes) > 1) uneven.push_back(index);
    }
    try {
        queue_.finish_after([&] { coder_ == BlockCoder::ht ? encode_ht(batch, uneven) : encode_mq(batch, uneven); });
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::argument) throw;
        fail(ErrorKind::unsupported, "the file cannot be carried over exactly: {}", error.what());
    }
    first_block_ += static_cast<std::uint32_t>(batch.blocks.size());
}

std::vector<std::uint64_t> BlockRecoder::decode(const BlockBatch& batch, const SegmentPack& pack) {
    const QuantisedBlock& last = batch.blocks.back();
    device_.reserve(indices_, (last.offset + last.height * last.row_step) * size_of(batch.index_type));
    const PinnedMemory packed = device_.allocate_pinned(pack.size());
    pack.read_into(packed.bytes());
    std::vector<RecodeJob> jobs(batch.blocks.size());
    std::ranges::transform(batch.blocks, jobs.begin(), job_of);

    Buffer bytes;
    device_.reserve(bytes, pack.size() + coded_bytes_slack);
    const Buffer job_table = device_.upload_table(jobs);
    const Buffer lowest_planes = device_.upload_table(std::vector<std::uint64_t>(jobs.size()));
    const std::unique_ptr<BlockDecoder> decoder = make_block_decoder(device_, batch);
    pack.naming_places([&] {
        decoder->prepare(pack.coded());
        queue_.finish_after([&] {
            queue_.write("upload codestream", packed.data(), bytes, Rows::run(packed.size()));
            decoder->send(queue_);
            decoder->enqueue(queue_, bytes, indices_);
            queue_.launch("drop middles", kernel(batch.index_type, "drop_middles"), {jobs.size(), device_.team_size()},
                          {job_table, indices_, lowest_planes});
            decoder->finish(queue_);
        });
    });
    return read_rows<std::uint64_t>(queue_, lowest_planes, jobs.size());
}

void BlockRecoder::encode_ht(BlockBatch& batch, const std::vector<std::uint32_t>& uneven) {
    std::vector<SigPropJob> jobs;
    for (const std::uint32_t index : uneven) {
        QuantisedBlock& block = batch.blocks[index];
        jobs.push_back({job_of(block), block.dropped_planes++, (block.style & block_style::causal) != 0});
    }
    const std::unique_ptr<BlockEncoder> cleanups = make_ht_encoder(device_, batch);
    cleanups->enqueue(queue_, indices_);
    keep(cleanups->collect(queue_), cleanups->bytes());
    if (jobs.empty()) return;

    Buffer bytes;
    Buffer lengths;
    device_.reserve(bytes, jobs.size() * sigprop_room + coded_bytes_slack);
    device_.reserve(lengths, jobs.size() * sizeof(std::uint16_t));
    const Buffer job_table = device_.upload_table(jobs);
    queue_.launch("SigProp", kernel(batch.index_type, "encode_sigprop"), {jobs.size(), 1},
                  {job_table, indices_, bytes, lengths});
    CodedBlocks passes;
    passes.reset(batch.blocks.size());
    for (const std::uint16_t length : read_rows<std::uint16_t>(queue_, lengths, jobs.size())) {
        passes.append(uneven[passes.segments.size()], passes.segments.size() * sigprop_room, length, 1, 0);
    }
    keep(passes, bytes);
}

void BlockRecoder::encode_mq(const BlockBatch& batch, const std::vector<std::uint32_t>& uneven) {
    const std::unique_ptr<MqEncoder> encoder = make_mq_encoder(device_, batch, !uneven.empty());
    encoder->enqueue(queue_, indices_);
    if (uneven.empty()) {
        const CodedBlocks& whole = encoder->collect(queue_);
        return keep(whole, encoder->bytes());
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
    keep(cut, encoder->bytes());
}

void BlockRecoder::keep(const CodedBlocks& part, const Buffer& bytes) {
    Assembly runs;
    // With these styles, a block has no more than one segment from each encoder.
    for (std::uint32_t index = 0; index < part.blocks.size(); ++index) {
        const CodedBlock& block = part.blocks[index];
        if (block.first_segment == no_index) continue;
        const Segment& segment = part.segments[block.first_segment];
        if (CodedBlock& kept = coded_.blocks[first_block_ + index]; kept.passes == 0)
            kept.zero_planes = block.zero_planes;
        coded_.append(first_block_ + index, spill_.size() + runs.size, segment.length, segment.passes, 0);
        runs.append(segment.offset, segment.length, false);
    }
    if (runs.size > 0) spill_.append(Gatherer(device_).gather(queue_, runs, bytes).bytes());
}

}  // namespace pelwave::detail
