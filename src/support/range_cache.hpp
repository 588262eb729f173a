#pragma once

#include <algorithm>
#include <deque>
#include <map>
#include <mutex>

#include "support/byte_reader.hpp"

namespace pelwave::detail {

/// Stands before a source whose every read is costly, such as a file on a server. It reads ahead, joins nearby ranges,
/// keeps the last 64 MiB, and lets only one thread at a time into the source.
class RangeCache final : public Source {
public:
    /// The most that is fetched before it is known to be needed.
    static constexpr std::uint64_t most_prefetched_bytes = 32 << 20;

    RangeCache(std::shared_ptr<const Source> source, std::uint64_t read_ahead_bytes)
        : source_(std::move(source)),
          size_(source_->size()),
          read_ahead_bytes_(std::min(read_ahead_bytes, most_prefetched_bytes)) {}

    [[nodiscard]] std::uint64_t size() const override { return size_; }
    void read(std::uint64_t offset, std::span<std::uint8_t> target) const override;

    /// Fetches what it lacks of these in few reads, up to `most_prefetched_bytes`.
    void prefetch(std::vector<ByteRange> ranges) const;

private:
    using Bytes = std::shared_ptr<const std::vector<std::uint8_t>>;

    /// The kept range that holds a byte, by its start; null if there is none.
    std::pair<std::uint64_t, Bytes> find(std::uint64_t offset) const;
    /// The first byte of the range that is not kept, or its end.
    std::uint64_t first_missing(const ByteRange& range) const;
    /// Under `source_mutex_`.
    void fetch(const ByteRange& range) const;

    std::shared_ptr<const Source> source_;
    std::uint64_t size_;
    std::uint64_t read_ahead_bytes_;
    mutable std::mutex source_mutex_;
    mutable std::mutex kept_mutex_;
    /// By their starts. None lies within another.
    mutable std::map<std::uint64_t, Bytes> kept_;
    /// Their starts, the oldest first.
    mutable std::deque<std::uint64_t> ages_;
    mutable std::uint64_t kept_bytes_ = 0;
};

}  // namespace pelwave::detail
