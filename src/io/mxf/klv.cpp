#include "io/mxf/klv.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "support/fail.hpp"

namespace pelwave::detail::mxf {
namespace {

constexpr std::string_view smpte_prefix = "\x06\x0E\x2B\x34";
constexpr std::size_t key_bytes = 16, registry_version_byte = 7;

std::string start_of_label(std::string_view spelt) {
    std::string bytes(smpte_prefix);
    for (std::size_t at = 0; at + 1 < spelt.size(); at += 2) {
        if (spelt[at] == '.') ++at;
        std::uint8_t byte = 0;
        std::from_chars(&spelt[at], &spelt[at] + 2, byte, 16);
        bytes += static_cast<char>(byte);
    }
    return bytes;
}

}  // namespace

std::string label(std::string_view spelt) {
    std::string bytes = start_of_label(spelt);
    bytes.resize(key_bytes);
    return bytes;
}

bool is_label(std::string_view bytes, std::string_view spelt) {
    if (bytes.size() != key_bytes) return false;
    std::string start = start_of_label(spelt);
    start[registry_version_byte] = bytes[registry_version_byte];
    return bytes.starts_with(start);
}

std::uint64_t number_in(std::string_view bytes, std::size_t offset, std::size_t count) {
    if (offset + count > bytes.size()) return 0;
    std::uint64_t value = 0;
    for (const char byte : bytes.substr(offset, count)) value = value << 8 | static_cast<std::uint8_t>(byte);
    return value;
}

std::string big_endian(std::uint64_t value, std::size_t count) {
    std::string bytes;
    while (count-- > 0) bytes += static_cast<char>(value >> 8 * count);
    return bytes;
}

Packet packet_at(const Source& source, std::uint64_t place) {
    // A length below 128 is one byte. Otherwise that byte counts those that follow.
    std::array<std::uint8_t, key_bytes + 9> start{};
    read_or_zeros(source, place, start);
    const std::string head(start.begin(), start.end());
    const std::size_t more = start[key_bytes] < 128 ? 0 : start[key_bytes] - 128;
    const std::uint64_t left = source.size() - std::min(source.size(), place), head_bytes = key_bytes + 1 + more;
    if (left > key_bytes && (!head.starts_with(smpte_prefix) || more > 8))
        fail(ErrorKind::corrupt, "corrupt MXF: no packet starts at byte {}", place);
    const std::uint64_t length = more == 0 ? start[key_bytes] % 128 : number_in(head, key_bytes + 1, more);
    if (left < head_bytes || length > left - head_bytes)
        fail(ErrorKind::cut_short, "cut short: the MXF file ends in the packet at byte {}", place);
    return {head.substr(0, key_bytes), {place + head_bytes, place + head_bytes + length}};
}

std::string value_of(const Source& source, const Packet& packet) {
    constexpr std::uint64_t most_bytes = 16 << 20;
    if (packet.value.size() > most_bytes)
        fail(ErrorKind::corrupt, "corrupt MXF: the packet before byte {} is too long", packet.value.begin);
    return ByteReader(source, packet.value, "an MXF packet").text(packet.value.size());
}

std::string packet_start(const std::string& key, std::uint64_t length) {
    // Cinema's servers expect lengths of four bytes.
    const std::size_t more = length >> 24 == 0 ? 3 : 8;
    return key + big_endian(128 + more, 1) + big_endian(length, more);
}

Items::Items(std::string_view set) {
    while (set.size() >= 4) {
        const std::string_view value = set.substr(4, number_in(set, 2, 2));
        values_.emplace(number_in(set, 0, 2), value);
        set.remove_prefix(4 + value.size());
    }
}

std::string Items::bytes(std::uint16_t tag) const {
    return has(tag) ? values_.at(tag) : "";
}

std::uint64_t Items::number(std::uint16_t tag) const {
    const std::string value = bytes(tag);
    return number_in(value, 0, value.size());
}

std::uint64_t after_fill(const Source& source, std::uint64_t place) {
    while (place < source.size()) {
        const Packet packet = packet_at(source, place);
        if (!packet.is(key::fill)) break;
        place = packet.value.end;
    }
    return place;
}

Partition partition_at(const Source& source, std::uint64_t place) {
    constexpr std::size_t pattern_offset = 64, containers_offset = 88;
    const Packet packet = packet_at(source, place);
    if (!packet.is_partition() || packet.value.size() < containers_offset)
        fail(ErrorKind::corrupt, "corrupt MXF: no partition starts at byte {}", place);
    const std::string value = value_of(source, packet);
    Partition partition{.kind = static_cast<PartitionKind>(packet.key[13]),
                        .is_closed = packet.key[14] % 2 == 0,
                        .place = place,
                        .previous = number_in(value, 16, 8),
                        .footer = number_in(value, 24, 8),
                        .header_bytes = std::min(number_in(value, 32, 8), source.size()),
                        .index_bytes = std::min(number_in(value, 40, 8), source.size()),
                        .index_stream = static_cast<std::uint32_t>(number_in(value, 48, 4)),
                        .body_offset = number_in(value, 52, 8),
                        .body_stream = static_cast<std::uint32_t>(number_in(value, 60, 4)),
                        .operational_pattern = value.substr(pattern_offset, key_bytes),
                        .content = after_fill(source, packet.value.end)};
    for (std::size_t at = containers_offset; at + key_bytes <= value.size(); at += key_bytes)
        partition.containers.push_back(value.substr(at, key_bytes));
    return partition;
}

std::string batch_of(const std::vector<std::string>& entries, std::size_t entry_bytes) {
    std::string batch = big_endian(entries.size(), 4) + big_endian(entry_bytes, 4);
    for (const std::string& entry : entries) batch += entry;
    return batch;
}

std::string packet_of(const Partition& partition) {
    constexpr int major_version = 1, alignment = 1, open_and_incomplete = 1, closed_and_complete = 4;
    std::string value =
        big_endian(major_version, 2) + big_endian(partition.minor_version, 2) + big_endian(alignment, 4);
    for (const std::uint64_t field :
         {partition.place, partition.previous, partition.footer, partition.header_bytes, partition.index_bytes})
        value += big_endian(field, 8);
    value += big_endian(partition.index_stream, 4) + big_endian(partition.body_offset, 8) +
             big_endian(partition.body_stream, 4) + partition.operational_pattern + batch_of(partition.containers);

    std::string own_key = label(key::partition);
    own_key[13] = static_cast<char>(partition.kind);
    own_key[14] = partition.is_closed ? closed_and_complete : open_and_incomplete;
    return packet_start(own_key, value.size()) + value;
}

}  // namespace pelwave::detail::mxf
