#include "io/mxf/frame_index.hpp"

#include <algorithm>

#include "io/mxf/items.hpp"
#include "support/fail.hpp"

namespace pelwave::detail::mxf {
namespace {

[[noreturn]] void fail_for_index() {
    fail(ErrorKind::corrupt, "corrupt MXF: its index does not lead to its frames");
}

/// Adds where the segment's edit units start in the essence's stream. Segments may be repeated.
void add_entries(const Items& segment, std::vector<std::uint64_t>& offsets) {
    // An entry has three bytes about prediction before its offset.
    constexpr std::size_t first_entry = 8, least_entry_bytes = 11, offset_place = 3;
    const std::string entries = segment.bytes(item::index_entries.tag);
    const std::uint64_t entry_bytes = number_in(entries, 4, 4);
    std::uint64_t unit = segment.number(item::index_start.tag);
    if (entry_bytes < least_entry_bytes || unit > offsets.size()) fail_for_index();
    for (std::size_t at = first_entry; at + entry_bytes <= entries.size(); at += entry_bytes) {
        if (unit++ == offsets.size()) offsets.push_back(number_in(entries, at + offset_place, 8));
    }
}

}  // namespace

std::vector<std::uint64_t> listed_partitions(const Source& source) {
    // Each entry is a stream's number and a place. The list ends in its own length.
    constexpr std::size_t entry_bytes = 12;
    const std::uint64_t length = ByteReader(source, {source.size() - 4, source.size()}, "the MXF file").u32();
    if (length > source.size()) return {};
    const Packet packet = packet_at(source, source.size() - length);
    const std::string list = packet.is(key::random_index) ? value_of(source, packet) : "";
    std::vector<std::uint64_t> places;
    for (std::size_t at = 0; at + entry_bytes <= list.size(); at += entry_bytes)
        places.push_back(number_in(list, at + 4, 8));
    return places;
}

FrameIndex::FrameIndex(const Source& source, std::optional<std::uint64_t> duration) : source_(source) {
    try {
        read_index();
        if (duration.value_or(places_.size()) != places_.size()) fail_for_index();
        per_edit_unit_ = per_place_;
    } catch (const Error& error) {
        if (!is_damage(error)) throw;
        walk();
        if (duration && !break_off && count() % *duration == 0) per_edit_unit_ = count() / *duration;
    }
}

void FrameIndex::read_index() {
    std::vector<std::uint64_t> offsets;
    // Where each stretch of the essence's stream lies in the file.
    std::map<std::uint64_t, std::uint64_t> stretches;
    std::uint32_t stream = 0;
    std::uint64_t end = 0;
    for (const std::uint64_t place : listed_partitions(source_)) {
        if (place < end) fail_for_index();
        const Partition partition = partition_at(source_, place);
        end = partition.content + partition.header_bytes;
        for (const std::uint64_t index_end = end + partition.index_bytes; end < index_end;) {
            const Packet packet = packet_at(source_, end);
            if (packet.is(key::index_segment)) add_entries(Items(value_of(source_, packet)), offsets);
            end = packet.value.end;
        }
        if (stream == 0) stream = partition.body_stream;
        if (stream != 0 && partition.body_stream == stream)
            stretches[partition.body_offset] = end = after_fill(source_, end);
    }
    for (const std::uint64_t offset : offsets) {
        const auto after = stretches.upper_bound(offset);
        if (after == stretches.begin() || offset > source_.size()) fail_for_index();
        const auto& [first_offset, first_place] = *std::prev(after);
        places_.push_back(first_place + offset - first_offset);
    }
    if (places_.empty() || std::ranges::adjacent_find(places_, std::greater_equal()) != places_.end()) fail_for_index();

    // The first edit unit shows how many packets each has, and the last must have as many.
    const auto count_in = [&](std::size_t place) {
        std::size_t count = 0;
        for (auto packet = find(places_[place], end_of(place)); packet;
             packet = find(packet->value.end, end_of(place))) {
            key_ = packet->key;
            ++count;
        }
        return count;
    };
    per_place_ = count_in(0);
    if (per_place_ == 0 || per_place_ > 2 || count_in(places_.size() - 1) != per_place_) fail_for_index();
}

void FrameIndex::walk() {
    places_.clear();
    per_place_ = 1;
    key_.clear();
    try {
        for (std::uint64_t place = 0;;) {
            if (place == source_.size()) fail(ErrorKind::cut_short, "cut short: the MXF file ends before its footer");
            const Packet packet = packet_at(source_, place);
            if (packet.is_partition() && static_cast<PartitionKind>(packet.key[13]) == PartitionKind::footer) return;
            if (is_ours(packet)) {
                key_ = packet.key;
                places_.push_back(place);
            }
            place = packet.value.end;
        }
    } catch (const Error& error) {
        if (!is_damage(error)) throw;
        break_off = error;
    }
}

bool FrameIndex::is_ours(const Packet& packet) const {
    return key_.empty() ? packet.is_codestream() : packet.key == key_;
}

std::uint64_t FrameIndex::end_of(std::size_t place) const {
    return place + 1 < places_.size() ? places_[place + 1] : source_.size();
}

std::optional<Packet> FrameIndex::find(std::uint64_t place, std::uint64_t end) const {
    while (place < end) {
        Packet packet = packet_at(source_, place);
        if (is_ours(packet)) return packet;
        place = packet.value.end;
    }
    return std::nullopt;
}

ByteRange FrameIndex::packet(std::size_t index) const {
    const std::size_t place = index / per_place_;
    std::optional<Packet> packet = find(places_.at(place), end_of(place));
    if (packet && index % per_place_ == 1) packet = find(packet->value.end, end_of(place));
    if (!packet) fail_for_index();
    return packet->value;
}

std::size_t FrameIndex::largest() const {
    std::size_t best = count() - 1;
    std::uint64_t most = packet(best).size();
    for (std::size_t place = 0; place + 1 < places_.size(); ++place) {
        // Sound and partitions lie between them too, so a distance is only a bound.
        if (end_of(place) - places_[place] <= most) continue;
        for (std::size_t index = place * per_place_; index < (place + 1) * per_place_; ++index) {
            const std::uint64_t bytes = packet(index).size();
            if (bytes > most) best = index;
            most = std::max(most, bytes);
        }
    }
    return best;
}

}  // namespace pelwave::detail::mxf
