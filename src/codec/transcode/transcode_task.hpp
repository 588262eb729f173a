#pragma once

#include <pelwave/transcode.hpp>

#include "codec/decode/open_request.hpp"
#include "codec/scheduler/requests.hpp"
#include "codec/transcode/block_recoder.hpp"
#include "codestream/codestream_writer.hpp"
#include "support/spill_file.hpp"

namespace pelwave::detail {

/// What follows from a file's parameters and the new coder, which files of one kind share.
struct RecodeSetup {
    RecodeSetup(std::shared_ptr<PacketPlan> old_packets, BlockCoder new_coder, const ParseLimits& limits);

    /// The bytes of device memory that these blocks take.
    [[nodiscard]] double bytes_for(std::span<const QuantisedBlock> some) const;

    std::shared_ptr<PacketPlan> packets;
    BlockCoder coder;
    std::vector<std::string> warnings;
    /// Of the new file.
    Layout layout;
    /// In the order of the layouts, with no offsets yet.
    BlockBatch blocks;
    double samples = 0;
    double device_bytes = 0;
};

/// What the tasks of one Transcoder share.
struct TranscodeContext {
    Device device;
    TranscodeOptions options;
    PacketPlans packet_plans{16};
    Recent<const RecodeSetup> setups{4};
};

/// One request to transcode.
class TranscodeTask : public Task {
public:
    /// The source must outlive the task.
    TranscodeTask(TranscodeContext& context, const Source& source, Sink& sink, const TranscodeOptions& options);
    TranscodeTask(TranscodeContext& context, TranscodeRequest request);

    /// Reads the headers, and sets the demand.
    void estimate();
    void load(Arrival arrival) override;
    [[nodiscard]] bool can_share_launches(const Task& other) const override;

    // These follow `load`.
    [[nodiscard]] const RecodeSetup& setup() const { return *setup_; }
    [[nodiscard]] OpenRequest& request() { return *request_; }
    /// The most device memory that one round of recoding takes.
    [[nodiscard]] double round_bytes() const { return round_bytes_; }
    /// Null for a file that is too large to go at once.
    [[nodiscard]] const SegmentPack* pack() const { return pack_ ? &*pack_ : nullptr; }

    /// Writes the new file, whose blocks' segments lie in `block_bytes`.
    void write(const Source& block_bytes);
    RequestResult take_result();

    // What the slot leaves: the new blocks, with their bytes in a range of a buffer, or else in a file.
    CodedBlocks recoded;
    Buffer undelivered;
    ByteRange undelivered_range;
    std::unique_ptr<SpillFile> spill;

private:
    [[nodiscard]] Container container() const;

    TranscodeContext& context_;
    const Source* source_ = nullptr;
    std::optional<OpenFile> own_file_;
    std::optional<Reader> reader_;
    Sink* sink_;
    TranscodeOptions options_;
    std::optional<OpenRequest> request_;
    std::shared_ptr<const RecodeSetup> setup_;
    double round_bytes_ = 0;
    std::optional<SegmentPack> pack_;
};

}  // namespace pelwave::detail
