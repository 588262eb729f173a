#include "io/buffered_output.hpp"

#include <algorithm>

namespace pelwave::detail {

namespace {

constexpr std::uint64_t buffer_bytes = 1 << 20;
/// From this size on, a copy costs more than a write of its own.
constexpr std::size_t least_direct_bytes = 64 << 10;

}  // namespace

void BufferedOutput::write(ByteSpan bytes) {
    while (size() < position_) {
        tail_.resize(tail_.size() + std::min(position_ - size(), buffer_bytes));
        flush_if_full();
    }
    if (position_ < flushed_) {
        const std::size_t count = std::min<std::uint64_t>(bytes.size(), flushed_ - position_);
        sink_.overwrite(position_, bytes.first(count));
        position_ += count;
        bytes = bytes.subspan(count);
    }
    if (bytes.empty()) return;
    if (!holds_all_ && position_ == size() && bytes.size() >= least_direct_bytes) {
        flush();
        send(bytes);
        position_ = flushed_;
        return;
    }
    const ByteSpan replacing = bytes.first(std::min<std::uint64_t>(bytes.size(), size() - position_));
    std::copy(replacing.begin(), replacing.end(), tail_.data() + (position_ - flushed_));
    tail_.insert(tail_.end(), bytes.data() + replacing.size(), bytes.data() + bytes.size());
    position_ += bytes.size();
    flush_if_full();
}

void BufferedOutput::flush() {
    send(tail_);
    tail_.clear();
}

void BufferedOutput::send(ByteSpan bytes) {
    if (failure_) std::rethrow_exception(failure_);
    try {
        if (!bytes.empty()) sink_.write(bytes);
    } catch (...) {
        failure_ = std::current_exception();
        throw;
    }
    flushed_ += bytes.size();
}

void BufferedOutput::flush_if_full() {
    if (!holds_all_ && tail_.size() >= buffer_bytes) flush();
}

}  // namespace pelwave::detail
