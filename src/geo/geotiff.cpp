#include "geo/geotiff.hpp"

#include <bit>
#include <type_traits>

namespace pelwave::detail {

namespace {

constexpr std::size_t entry_bytes = 12;

/// In the order of their numbers, as a directory must have them.
template <typename Tags, typename Visit>
void for_each_tag(Tags& tags, Visit visit) {
    auto& [scale, tie_points, transformation, keys, doubles, ascii, rpc, gdal_metadata, no_data] = tags;
    visit(33550, scale);
    visit(33922, tie_points);
    visit(34264, transformation);
    visit(34735, keys);
    visit(34736, doubles);
    visit(34737, ascii);
    visit(42112, gdal_metadata);
    visit(42113, no_data);
    visit(50844, rpc);
}

/// ASCII, SHORT or DOUBLE.
template <typename Value>
constexpr std::uint64_t tiff_type = sizeof(Value) == 1   ? 2
                                    : sizeof(Value) == 2 ? 3
                                                         : 12;

class DirectoryReader {
public:
    explicit DirectoryReader(ByteSpan bytes) : bytes_(bytes), is_big_endian_(bytes[0] == 'M') {}

    std::optional<GeoTiff> read() {
        if (number(0, 2) != (is_big_endian_ ? 0x4D4D : 0x4949) || number(2, 2) != 42) return std::nullopt;
        const std::uint64_t directory = number(4, 4);
        GeoTiff tags;
        for (std::uint64_t index = 0, count = number(directory, 2); index < count && is_sound_; ++index) {
            const std::uint64_t entry = directory + 2 + index * entry_bytes;
            for_each_tag(tags, [&, found = number(entry, 2)](std::uint64_t tag, auto& values) {
                if (tag == found && values.empty()) read_values(entry, values);
            });
        }
        for (std::string* text : {&tags.ascii_parameters, &tags.gdal_metadata, &tags.no_data})
            text->erase(text->find_last_not_of('\0') + 1);
        return is_sound_ ? std::optional(std::move(tags)) : std::nullopt;
    }

private:
    bool holds(std::uint64_t offset, std::uint64_t size) { return is_sound_ &= offset + size <= bytes_.size(); }

    std::uint64_t number(std::uint64_t offset, std::size_t size) {
        if (!holds(offset, size)) return 0;
        std::uint64_t value = 0;
        for (std::size_t i = 0; i < size; ++i)
            value = value << 8 | bytes_[offset + (is_big_endian_ ? i : size - 1 - i)];
        return value;
    }

    template <typename Values>
    void read_values(std::uint64_t entry, Values& values) {
        using Value = typename Values::value_type;
        const std::uint64_t size = number(entry + 4, 4) * sizeof(Value);
        const std::uint64_t start = size <= 4 ? entry + 8 : number(entry + 8, 4);
        is_sound_ &= number(entry + 2, 2) == tiff_type<Value>;
        if (!holds(start, size)) return;
        for (std::uint64_t offset = start; offset < start + size; offset += sizeof(Value)) {
            if constexpr (std::is_same_v<Value, double>) {
                values.push_back(std::bit_cast<double>(number(offset, sizeof(Value))));
            } else {
                values.push_back(static_cast<Value>(number(offset, sizeof(Value))));
            }
        }
    }

    ByteSpan bytes_;
    bool is_big_endian_;
    bool is_sound_ = true;
};

void put_little_endian(std::vector<std::uint8_t>& out, std::uint64_t value, std::size_t size) {
    for (std::size_t i = 0; i < size; ++i) out.push_back(static_cast<std::uint8_t>(value >> (8 * i)));
}

class DirectoryWriter {
public:
    static constexpr std::uint16_t pixel_offset = 8;

    template <typename Values>
    // NOLINTNEXTLINE(performance-unnecessary-value-param): a text gets its closing zero.
    void add(std::uint64_t tag, Values values) {
        using Value = typename Values::value_type;
        if (values.empty()) return;
        if constexpr (std::is_same_v<Value, char>) values.push_back('\0');
        put_little_endian(entries_, tag, 2);
        put_little_endian(entries_, tiff_type<Value>, 2);
        put_little_endian(entries_, values.size(), 4);
        const bool is_inline = values.size() * sizeof(Value) <= 4;
        const std::size_t entry_end = entries_.size() + 4;
        if (!is_inline) put_little_endian(entries_, pixel_offset + data_.size(), 4);
        for (const Value value : values) {
            if constexpr (std::is_same_v<Value, double>) {
                put_little_endian(data_, std::bit_cast<std::uint64_t>(value), sizeof(Value));
            } else {
                put_little_endian(is_inline ? entries_ : data_, static_cast<std::uint16_t>(value), sizeof(Value));
            }
        }
        entries_.resize(entry_end);
        data_.resize(data_.size() + data_.size() % 2);
    }

    [[nodiscard]] std::vector<std::uint8_t> file() const {
        std::vector<std::uint8_t> out{'I', 'I', 42, 0};
        put_little_endian(out, pixel_offset + data_.size(), 4);
        out.insert(out.end(), data_.begin(), data_.end());
        put_little_endian(out, entries_.size() / entry_bytes, 2);
        out.insert(out.end(), entries_.begin(), entries_.end());
        put_little_endian(out, 0, 4);
        return out;
    }

private:
    /// The pixel comes first. Every value starts at an even byte.
    std::vector<std::uint8_t> data_{0, 0};
    std::vector<std::uint8_t> entries_;
};

}  // namespace

std::optional<GeoTiff> read_geotiff(ByteSpan bytes) {
    return bytes.empty() ? GeoTiff() : DirectoryReader(bytes).read();
}

std::vector<std::uint8_t> write_geotiff(const GeoTiff& tags) {
    if (tags == GeoTiff()) return {};
    DirectoryWriter writer;
    const auto add = [&](std::uint64_t tag, std::uint16_t value) { writer.add(tag, std::vector{value}); };
    add(256, 1);                              // ImageWidth
    add(257, 1);                              // ImageLength
    add(258, 8);                              // BitsPerSample
    add(259, 1);                              // Compression: none
    add(262, 1);                              // PhotometricInterpretation: grey
    add(273, DirectoryWriter::pixel_offset);  // StripOffsets
    add(277, 1);                              // SamplesPerPixel
    add(278, 1);                              // RowsPerStrip
    add(279, 1);                              // StripByteCounts
    for_each_tag(tags, [&](std::uint64_t tag, const auto& values) { writer.add(tag, values); });
    return writer.file();
}

}  // namespace pelwave::detail
