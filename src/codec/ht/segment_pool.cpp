#include "codec/ht/segment_pool.hpp"

#include <iterator>

#include "support/arithmetic.hpp"

namespace pelwave::detail {

SegmentPool::SegmentPool(Workspace& workspace, std::span<const HtEncodeJob> jobs)
    : bytes_(workspace.buffer("coded blocks")), host_places_(workspace.pinned("HT places")) {
    pool_.job_count = jobs.size();
    if (!jobs.empty()) pool_.start = jobs.back().bytes + jobs.back().capacity;
    std::vector<std::uint64_t> places(word_of_starts(pool_.job_count));
    std::ranges::transform(jobs, std::back_inserter(places), &HtEncodeJob::bytes);
    places_ = workspace.device().upload_table(places);
}

void SegmentPool::clear(const std::function<std::uint64_t()>& first_guess) {
    if (!wanted_units_) wanted_units_ = divide_up<std::uint64_t>(first_guess(), pool_unit);
    host_places_.reserve(place_bytes(true));
    const Buffer& bytes = bytes_.reserve(pool_.start + *wanted_units_ * pool_unit + coded_bytes_slack);
    pool_.units = std::min<std::uint64_t>((bytes->bytes - pool_.start - coded_bytes_slack) / pool_unit, UINT32_MAX);
    pool_.counter ^= 1;
}

std::size_t SegmentPool::place_bytes(bool with_starts) const {
    return (std::size_t{word_of_starts(pool_.job_count)} + (with_starts ? pool_.job_count : 0)) * sizeof(std::uint64_t);
}

void SegmentPool::enqueue_read(Queue& queue, bool with_starts) const {
    queue.read("read lengths", places_, host_places_.get().data(), Rows::run(place_bytes(with_starts)));
}

bool SegmentPool::has_fitted() {
    const std::uint64_t used = on_host<std::uint32_t>(word_of_counters(pool_.job_count))[pool_.counter];
    wanted_units_ = next_pool_size(wanted_units_.value_or(0), used);
    if (used > pool_.units) return false;
    // New memory would cost more than coding a frame again.
    wanted_units_ = std::min<std::uint64_t>(*wanted_units_, pool_.units);
    return true;
}

}  // namespace pelwave::detail
