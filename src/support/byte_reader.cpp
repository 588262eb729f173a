#include "support/byte_reader.hpp"

#include <algorithm>

#include "support/fail.hpp"

namespace pelwave::detail {

ByteReader::ByteReader(const Source& source, ByteRange range, const char* what)
    : source_(source), end_(range.end), what_(what), window_end_(range.begin) {
    if (const ByteSpan memory = source.memory(); !memory.empty()) {
        first_ = next_ = memory.data() + range.begin;
        limit_ = memory.data() + range.end;
        window_end_ = range.end;
    }
}

bool ByteReader::take_marker(std::uint16_t code) {
    if (left() < 2) return false;
    const std::uint64_t start = position();
    if (u16() == code) return true;
    seek(start);
    return false;
}

std::string ByteReader::text(std::uint64_t count) {
    if (count > left()) fail_past_end();
    std::string bytes(count, '\0');
    for (char& letter : bytes) letter = static_cast<char>(byte());
    return bytes;
}

void ByteReader::append_rest_to(std::vector<std::uint8_t>& target) {
    const ByteRange rest = take(left());
    target.resize(target.size() + rest.size());
    source_.read(rest.begin, std::span(target).last(rest.size()));
}

void ByteReader::seek(std::uint64_t place) {
    if (place <= window_end_ && window_end_ - place <= static_cast<std::uint64_t>(limit_ - first_)) {
        next_ = limit_ - (window_end_ - place);
    } else {
        first_ = next_ = limit_ = nullptr;
        window_end_ = place;
    }
}

void ByteReader::refill() {
    constexpr std::uint64_t window_bytes = 1024;
    if (left() == 0) fail_past_end();
    window_.resize(std::min(left(), window_bytes));
    source_.read(window_end_, window_);
    window_end_ += window_.size();
    first_ = next_ = window_.data();
    limit_ = first_ + window_.size();
}

void ByteReader::fail_past_end() const {
    if (end_ == source_.size())
        fail(ErrorKind::cut_short, "cut short: the data ends at byte {}, inside {}", end_, what_);
    fail(ErrorKind::corrupt, "corrupt: the content of {} runs past its end at byte {}", what_, end_);
}

void read_or_zeros(const Source& source, std::uint64_t offset, std::span<std::uint8_t> target) {
    const std::size_t held = std::min<std::uint64_t>(target.size(), source.size() - std::min(source.size(), offset));
    if (held > 0) source.read(offset, target.first(held));
    std::ranges::fill(target.subspan(held), 0);
}

}  // namespace pelwave::detail
