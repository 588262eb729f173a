#include "geo/geotiff.hpp"

#include <cstring>
#include <type_traits>

#include <pelwave/error.hpp>

#include "support/tiff_tags.hpp"
#include "support/tiff_writing.hpp"

namespace pelwave::detail {

namespace {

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
    visit(tiff::gdal_no_data, no_data);
    visit(50844, rpc);
}

template <typename Value>
constexpr TiffType tiff_type = sizeof(Value) == 1   ? TiffType::ascii
                               : sizeof(Value) == 2 ? TiffType::u16
                                                    : TiffType::f64;

}  // namespace

std::optional<GeoTiff> read_geotiff(const TiffDirectory& directory) {
    GeoTiff tags;
    bool is_sound = directory.is_whole();
    try {
        for_each_tag(tags, [&]<typename Values>(std::uint16_t tag, Values& values) {
            using Value = typename Values::value_type;
            const TiffDirectory::Entry* const entry = directory.find(tag);
            is_sound &= entry == nullptr || entry->type == tiff_type<Value>;
            const std::vector<std::uint8_t> bytes = directory.bytes(tag);
            values.resize(bytes.size() / sizeof(Value));
            if (!values.empty()) std::memcpy(values.data(), bytes.data(), values.size() * sizeof(Value));
        });
    } catch (const Error& error) {
        if (error.kind() == ErrorKind::file) throw;
        return std::nullopt;
    }
    for (std::string* text : {&tags.ascii_parameters, &tags.gdal_metadata, &tags.no_data})
        text->erase(text->find_last_not_of('\0') + 1);
    return is_sound ? std::optional(std::move(tags)) : std::nullopt;
}

std::optional<GeoTiff> read_geotiff(ByteSpan bytes) {
    if (bytes.empty()) return GeoTiff();
    const MemorySource source(bytes);
    return is_tiff(source) ? read_geotiff(TiffDirectory(source)) : std::nullopt;
}

std::vector<std::uint8_t> write_geotiff(const GeoTiff& tags) {
    if (tags == GeoTiff()) return {};
    // The header, and the pixel with a byte of padding.
    constexpr std::uint8_t pixel_offset = 8, directory_offset = 10;
    std::vector<std::uint8_t> file{'I', 'I', 42, 0, directory_offset, 0, 0, 0, 0, 0};
    TiffTags directory;
    for (const std::uint16_t tag : {tiff::image_width, tiff::image_length, tiff::compression, tiff::photometric,
                                    tiff::samples_per_pixel, tiff::rows_per_strip, tiff::strip_byte_counts}) {
        directory.set(tag, TiffType::u16, {1});
    }
    directory.set(tiff::bits_per_sample, TiffType::u16, {8});
    directory.set(tiff::strip_offsets, TiffType::u16, {pixel_offset});
    for_each_tag(tags, [&]<typename Values>(std::uint16_t tag, const Values& values) {
        using Value = typename Values::value_type;
        if (values.empty()) return;
        const auto* const first = reinterpret_cast<const std::uint8_t*>(values.data());
        // A text keeps its closing zero.
        const std::size_t count = values.size() + (std::is_same_v<Value, char> ? 1 : 0);
        directory.set_bytes(tag, tiff_type<Value>, {first, first + count * sizeof(Value)});
    });
    directory.append_to(file, 4, true);
    return file;
}

}  // namespace pelwave::detail
