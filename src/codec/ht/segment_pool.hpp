#pragma once

#include <functional>

#include "codec/block_coder.hpp"
#include "codec/ht/jobs.h"

namespace pelwave::detail {

/// The memory for the segments of an HT encoder's blocks, and the list of where they lie. A solo job has room for the
/// most that it can need. A team takes what it does need from a pool, which is sized by recent frames.
class SegmentPool {
public:
    SegmentPool(Workspace& workspace, std::span<const HtEncodeJob> jobs);

    /// Gives up all segments. `first_guess` gives the pool's bytes while no frame has told.
    void clear(const std::function<std::uint64_t()>& first_guess);

    /// Queues the transfer of the lengths, and of the starts if they are wanted.
    void enqueue_read(Queue& queue, bool with_starts) const;
    /// After that: whether every team found room. If not, they will once the pool is cleared.
    bool has_fitted();

    [[nodiscard]] const HtPool& for_kernels() const { return pool_; }
    [[nodiscard]] const Buffer& bytes() const { return bytes_.get(); }
    [[nodiscard]] CleanupPlaces places() const { return {places_, word_of_starts(pool_.job_count)}; }

    [[nodiscard]] std::span<const std::uint16_t> lengths() const {
        return {on_host<std::uint16_t>(0), pool_.job_count};
    }
    [[nodiscard]] std::uint64_t start_of(std::size_t job) const {
        return on_host<std::uint64_t>(word_of_starts(pool_.job_count))[job];
    }

private:
    template <typename Value>
    [[nodiscard]] const Value* on_host(std::size_t word) const {
        return reinterpret_cast<const Value*>(host_places_.get().data() + word * sizeof(std::uint64_t));
    }
    [[nodiscard]] std::size_t place_bytes(bool with_starts) const;

    ScratchBuffer& bytes_;
    ScratchPinned& host_places_;
    Buffer places_;
    HtPool pool_{};
    std::optional<std::uint64_t> wanted_units_;
};

}  // namespace pelwave::detail
