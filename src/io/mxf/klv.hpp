#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/byte_reader.hpp"

// MXF is a row of packets, each a key, a length and a value (SMPTE ST 377-1). Keys and labels have 16 bytes, and
// numbers are big-endian.
namespace pelwave::detail::mxf {

/// Keys and labels are spelt in hexadecimal, without the 060e2b34 that starts them all. Dots are for reading.
namespace key {
/// The next two bytes are its `PartitionKind`, and whether it is closed and complete.
constexpr std::string_view partition = "02050101.0d010201.01";
constexpr std::string_view primer = "02050101.0d010201.01050100";
constexpr std::string_view random_index = "02050101.0d010201.01110100";
constexpr std::string_view index_segment = "02530101.0d010201.01100100";
/// The next byte is its `SetKind`.
constexpr std::string_view metadata_set = "02530101.0d010101.0101";
constexpr std::string_view fill = "01010102.03010210.01000000";
/// The last four bytes are the track's number. Its third is 8 for a codestream.
constexpr std::string_view picture = "01020101.0d010301.15";
}  // namespace key

/// The next byte of an essence container's label is its `Mapping`.
constexpr std::string_view container_label = "04010101.0d010301.02";
constexpr std::string_view op1a_label = "04010101.0d010201.0101", op_atom_label = "04010102.0d010201.10";

enum class PartitionKind : std::uint8_t { header = 2, body = 3, footer = 4 };
enum class Mapping : std::uint8_t { encrypted = 0x0B, jpeg2000 = 0x0C, several = 0x7F };

enum class SetKind : std::uint8_t {
    sequence = 0x0F,
    source_clip = 0x11,
    timecode = 0x14,
    content_storage = 0x18,
    essence_data = 0x23,
    cdci_descriptor = 0x28,
    rgba_descriptor = 0x29,
    preface = 0x2F,
    identification = 0x30,
    material_package = 0x36,
    source_package = 0x37,
    track = 0x3B,
    jpeg2000_descriptor = 0x5A,
    stereoscopic_descriptor = 0x63,
};

/// The 16 bytes, with zeros after those that are spelt.
std::string label(std::string_view spelt);
/// Whether the bytes start as spelt. The registry's version, which is the eighth, does not count.
bool is_label(std::string_view bytes, std::string_view spelt);

/// What lies past the bytes counts as absent, and gives 0.
std::uint64_t number_in(std::string_view bytes, std::size_t offset, std::size_t count);
std::string big_endian(std::uint64_t value, std::size_t count);

struct Packet {
    std::string key;
    ByteRange value;

    [[nodiscard]] bool is(std::string_view spelt) const { return is_label(key, spelt); }
    [[nodiscard]] bool is_partition() const { return is(key::partition) && key[13] >= 2 && key[13] <= 4; }
    [[nodiscard]] bool is_codestream() const { return is(key::picture) && key[14] == 8; }
};

/// Throws unless a whole packet starts there.
Packet packet_at(const Source& source, std::uint64_t place);
/// Of a packet that describes the file. Throws if it is larger than any such.
std::string value_of(const Source& source, const Packet& packet);
/// The key and the length.
std::string packet_start(const std::string& key, std::uint64_t length);

/// The values of a set, by their tags.
class Items {
public:
    explicit Items(std::string_view set);
    [[nodiscard]] bool has(std::uint16_t tag) const { return values_.contains(tag); }
    /// Empty or 0 if it is absent.
    [[nodiscard]] std::string bytes(std::uint16_t tag) const;
    [[nodiscard]] std::uint64_t number(std::uint16_t tag) const;

private:
    std::map<std::uint16_t, std::string> values_;
};

struct Partition {
    PartitionKind kind = PartitionKind::header;
    /// Whether its header metadata is final.
    bool is_closed = true;
    int minor_version = 3;
    /// Where it, the one before and the footer start.
    std::uint64_t place = 0;
    std::uint64_t previous = 0;
    std::uint64_t footer = 0;
    /// Header metadata follows it, then index segments, and then essence.
    std::uint64_t header_bytes = 0;
    std::uint64_t index_bytes = 0;
    std::uint32_t index_stream = 0;
    /// How much of the essence's stream came before.
    std::uint64_t body_offset = 0;
    std::uint32_t body_stream = 0;
    std::string operational_pattern{};
    std::vector<std::string> containers{};
    /// After reading: where its header metadata would start.
    std::uint64_t content = 0;
};

/// Throws unless one starts there.
Partition partition_at(const Source& source, std::uint64_t place);
std::string packet_of(const Partition& partition);
/// The place of the first packet from there on that is not filling.
std::uint64_t after_fill(const Source& source, std::uint64_t place);
/// A count and a size, and then the entries.
std::string batch_of(const std::vector<std::string>& entries, std::size_t entry_bytes = 16);

}  // namespace pelwave::detail::mxf
