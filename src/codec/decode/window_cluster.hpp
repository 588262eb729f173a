#pragma once

#include "codec/decode/decode_task.hpp"

namespace pelwave::detail {

/// Requests of a batch, by their indices. Several are regions of one file that lie so close together that they share
/// code-blocks.
struct RequestCluster {
    std::vector<std::size_t> members;
    /// Around those regions.
    Box bounds{};
};

/// Each request is in just one, but for those of tiled pictures, which are in none.
std::vector<RequestCluster> cluster_requests(std::span<const DecodeRequest> requests, const DecodeContext& context);

/// Decodes the blocks of a cluster's regions once, runs the wavelet over their bounds, and copies each region out.
class ClusterTask final : public DecodeTask {
public:
    ClusterTask(DecodeContext& context, std::span<const DecodeRequest> requests, const RequestCluster& cluster);

    void estimate() override;
    void load(Arrival arrival) override;
    [[nodiscard]] std::vector<DecodeTask*> outputs() override;
    [[nodiscard]] std::shared_ptr<const std::vector<std::uint32_t>> chosen_blocks() const override { return blocks_; }

    /// After the task has run. If it failed, the members run apart, so that only those at fault fail.
    std::vector<DecodeResult> take_results(Scheduler& scheduler);

private:
    std::vector<std::unique_ptr<DecodeTask>> members_;
    std::shared_ptr<const std::vector<std::uint32_t>> blocks_;
};

}  // namespace pelwave::detail
