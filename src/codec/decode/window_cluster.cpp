#include "codec/decode/window_cluster.hpp"

#include <cmath>
#include <tuple>

#include <pelwave/parallel.hpp>

namespace pelwave::detail {

namespace {

struct RegionOfRequest {
    std::size_t request;
    /// Within the picture.
    Rect area;
};

/// Halves a set of regions by position until the regions of each set fill much of its bounds.
class RegionClustering {
public:
    RegionClustering(const ImageSize& size, int reduce, std::uint64_t budget, std::vector<RequestCluster>& clusters)
        : margin_(std::int64_t{64} << reduce), clusters_(clusters) {
        // Several clusters keep several threads and slots busy.
        const double most_samples = std::min(8e6, static_cast<double>(budget) / 64);
        most_pixels_ = std::ldexp(most_samples, 2 * reduce) / static_cast<double>(size.components.size());
    }

    void add(std::span<RegionOfRequest> regions) {
        Rect bounds;
        double wanted = 0;
        double touched = 0;
        for (const RegionOfRequest& region : regions) {
            bounds = bounds.join(region.area);
            wanted += pixels_in(region.area);
            touched += pixels_in(region.area.widened(margin_));
        }
        const bool fits = pixels_in(bounds) <= most_pixels_ && wanted <= 4 * most_pixels_;
        if (regions.size() == 1 || (fits && pixels_in(bounds) <= 2 * touched)) {
            const Point corner{static_cast<std::size_t>(bounds.x0), static_cast<std::size_t>(bounds.y0)};
            RequestCluster& cluster = clusters_.emplace_back(RequestCluster{{}, Box::at(corner, bounds.extent())});
            for (const RegionOfRequest& region : regions) cluster.members.push_back(region.request);
            return;
        }
        const bool across = bounds.width() > bounds.height();
        const std::size_t half = regions.size() / 2;
        std::ranges::nth_element(
            regions, regions.begin() + static_cast<std::ptrdiff_t>(half), {},
            [&](const RegionOfRequest& region) { return across ? region.area.x0 : region.area.y0; });
        add(regions.first(half));
        add(regions.subspan(half));
    }

private:
    /// About how far a region's code-blocks reach beyond it.
    std::int64_t margin_;
    double most_pixels_;
    std::vector<RequestCluster>& clusters_;
};

const Selection& selection_in(const DecodeRequest& request, const DecodeContext& context) {
    return request.selection ? *request.selection : context.default_selection;
}

/// Empty for a request that cannot be in a cluster.
Rect region_of(const DecodeRequest& request, const Selection& selection) {
    const Extent picture = request.reader.file().size().area.extent();
    const auto* frame = std::get_if<WritableFrame>(&request.target);
    const auto is_consumer = [](const Output& plane) { return std::holds_alternative<Consumer>(plane.picture()); };
    if (!selection.region || selection.region->x >= picture.width || selection.region->y >= picture.height ||
        selection.reduce < 0 || selection.reduce > max_levels ||
        (frame != nullptr && std::ranges::any_of(frame->planes, is_consumer))) {
        return {};
    }
    const Box& box = *selection.region;
    const auto signed_of = [](std::size_t value) { return static_cast<std::int64_t>(value); };
    return {signed_of(box.x), signed_of(box.y), signed_of(box.x + std::min(box.width, picture.width - box.x)),
            signed_of(box.y + std::min(box.height, picture.height - box.y))};
}

Selection with_region(Selection selection, const Box& region) {
    selection.region = region;
    return selection;
}

}  // namespace

std::vector<RequestCluster> cluster_requests(std::span<const DecodeRequest> requests, const DecodeContext& context) {
    using Key = std::tuple<const OpenFile*, int, std::optional<int>, Colours, std::vector<int>>;
    std::map<Key, std::vector<RegionOfRequest>> alike;
    std::vector<RequestCluster> clusters;
    for (std::size_t index = 0; index < requests.size(); ++index) {
        if (requests[index].reader.tiles() != nullptr) continue;
        const Selection& own = selection_in(requests[index], context);
        if (const Rect area = region_of(requests[index], own); area.empty()) {
            clusters.push_back({{index}});
        } else {
            const Key key{&requests[index].reader.file(), own.reduce, own.layers, own.colours, own.components};
            alike[key].push_back({index, area});
        }
    }
    for (auto& [key, regions] : alike) {
        RegionClustering(std::get<0>(key)->size(), std::get<1>(key), context.device.state().budget(), clusters)
            .add(regions);
    }
    // Requests then begin roughly in the caller's order.
    std::ranges::sort(clusters, {}, [](const RequestCluster& cluster) { return cluster.members[0]; });
    return clusters;
}

ClusterTask::ClusterTask(DecodeContext& context, std::span<const DecodeRequest> requests, const RequestCluster& cluster)
    : DecodeTask(context, requests[cluster.members[0]].reader,
                 with_region(selection_in(requests[cluster.members[0]], context), cluster.bounds)) {
    for (const std::size_t index : cluster.members)
        members_.push_back(std::make_unique<DecodeTask>(context, requests[index]));
}

void ClusterTask::estimate() {
    if (!request_) open();
}

void ClusterTask::load(Arrival /*arrival*/) {
    estimate();
    request_->plan_packets(context_.packet_plans);
    const bool is_sound = request_->packets().warnings().empty() && !request_->headers.is_truncated;
    if (!is_sound || !fits_at_once()) fail(ErrorKind::unsupported, "the regions must be decoded apart");

    std::vector<std::vector<std::uint32_t>> touched(members_.size());
    parallel_for(members_.size(), [&](std::size_t index) {
        DecodeTask& member = *members_[index];
        member.batch_stop = batch_stop;
        member.guard([&] {
            member.throw_if_cancelled();
            member.estimate();
            request_->list_blocks(member.area(), touched[index]);
        });
    });
    std::vector<bool> is_touched(request_->packet_plan()->layout().block_count());
    for (const std::vector<std::uint32_t>& blocks : touched) {
        for (const std::uint32_t block : blocks) is_touched[block] = true;
    }
    const auto blocks = std::make_shared<std::vector<std::uint32_t>>();
    for (std::uint32_t block = 0; block < is_touched.size(); ++block) {
        if (is_touched[block]) blocks->push_back(block);
    }
    if (blocks->empty()) fail(ErrorKind::unsupported, "the regions have no block to share");
    blocks_ = blocks;
    pack_.emplace(request_->pack_of(*blocks));

    double output_bytes = 0;
    for (DecodeTask* member : outputs()) {
        for (const ComponentInfo& output : member->request().selection.outputs)
            output_bytes += static_cast<double>(output.extent.pixels() * divide_up(output.bits, 8));
    }
    demand = Demand::of(sizes().samples(), sizes().working_bytes() + sizes().output_bytes() + output_bytes,
                        context_.device.state());
}

std::vector<DecodeTask*> ClusterTask::outputs() {
    std::vector<DecodeTask*> good;
    for (const auto& member : members_) {
        if (!member->has_failed()) good.push_back(member.get());
    }
    return good;
}

std::vector<DecodeResult> ClusterTask::take_results(Scheduler& scheduler) {
    std::vector<Task*> good;
    for (DecodeTask* member : outputs()) good.emplace_back(member)->batch_stop = batch_stop;
    // After a fault of the device, a sink may have had some bytes already.
    if (has_failed() && outcome.error->kind() == ErrorKind::device) {
        for (Task* member : good) member->outcome = outcome;
    } else if (has_failed()) {
        scheduler.run(good);
    }
    std::vector<DecodeResult> results;
    results.reserve(members_.size());
    for (const auto& member : members_) {
        member->guard([&] { member->report_progress(1); });
        results.push_back(member->take_result());
    }
    return results;
}

}  // namespace pelwave::detail
