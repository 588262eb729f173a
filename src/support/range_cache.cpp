#include "support/range_cache.hpp"

#include <algorithm>

namespace pelwave::detail {

namespace {

/// Boxes that follow a codestream then bring its end marker with them.
constexpr std::uint64_t read_behind_bytes = 16;
/// About what a server sends in the time of a round trip.
constexpr std::uint64_t longest_joined_gap = 1 << 20;

}  // namespace

void RangeCache::read(std::uint64_t offset, std::span<std::uint8_t> target) const {
    while (!target.empty()) {
        const auto [start, bytes] = find(offset);
        if (bytes) {
            const std::size_t count = std::min<std::uint64_t>(target.size(), start + bytes->size() - offset);
            std::copy_n(bytes->data() + (offset - start), count, target.data());
            offset += count;
            target = target.subspan(count);
            continue;
        }
        const std::lock_guard lock(source_mutex_);
        if (target.size() > most_prefetched_bytes) return source_->read(offset, target);
        if (find(offset).second) continue;
        fetch({offset - std::min(offset, read_behind_bytes),
               std::min(size_, offset + std::max<std::uint64_t>(target.size(), read_ahead_bytes_))});
    }
}

void RangeCache::prefetch(std::vector<ByteRange> ranges) const {
    const auto is_kept = [&](ByteRange& range) {
        range.end = std::min(range.end, size_);
        range.begin = first_missing(range);
        return range.begin >= range.end;
    };
    if (std::ranges::all_of(ranges, is_kept)) return;
    const std::lock_guard lock(source_mutex_);
    std::ranges::sort(ranges, {}, &ByteRange::begin);
    std::vector<ByteRange> joined;
    for (ByteRange& range : ranges) {
        if (is_kept(range)) continue;
        if (joined.empty() || range.begin > joined.back().end + longest_joined_gap) joined.push_back(range);
        joined.back().end = std::max(joined.back().end, range.end);
    }
    std::uint64_t allowed = most_prefetched_bytes;
    for (const ByteRange& range : joined) {
        if (range.size() > allowed) return;
        allowed -= range.size();
        fetch(range);
    }
}

std::pair<std::uint64_t, RangeCache::Bytes> RangeCache::find(std::uint64_t offset) const {
    const std::lock_guard lock(kept_mutex_);
    const auto after = kept_.upper_bound(offset);
    if (after == kept_.begin()) return {};
    const auto& [start, bytes] = *std::prev(after);
    return {start, offset < start + bytes->size() ? bytes : nullptr};
}

std::uint64_t RangeCache::first_missing(const ByteRange& range) const {
    for (std::uint64_t offset = range.begin;;) {
        const auto [start, bytes] = find(offset);
        if (!bytes || offset >= range.end) return std::min(offset, range.end);
        offset = start + bytes->size();
    }
}

void RangeCache::fetch(const ByteRange& range) const {
    const auto bytes = std::make_shared<std::vector<std::uint8_t>>(range.size());
    source_->read(range.begin, *bytes);

    const std::lock_guard lock(kept_mutex_);
    const auto drop = [&](auto kept) {
        kept_bytes_ -= kept->second->size();
        ages_.erase(std::ranges::find(ages_, kept->first));
        return kept_.erase(kept);
    };
    auto kept = kept_.lower_bound(range.begin);
    while (kept != kept_.end() && kept->first + kept->second->size() <= range.end) kept = drop(kept);
    while (!ages_.empty() && kept_bytes_ + range.size() > 2 * most_prefetched_bytes) drop(kept_.find(ages_.front()));
    kept_[range.begin] = bytes;
    ages_.push_back(range.begin);
    kept_bytes_ += range.size();
}

}  // namespace pelwave::detail
