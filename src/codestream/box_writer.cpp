#include <fmt/core.h>

#include <pelwave/georeferencing.hpp>

#include "codestream/box_types.hpp"
#include "codestream/boxes.hpp"
#include "codestream/put_box.hpp"
#include "geo/plain_name.hpp"

namespace pelwave::detail {

namespace {

template <typename Bytes>
void put_uuid_box(ByteVector& out, std::string_view identifier, const Bytes& content) {
    if (content.empty()) return;
    put_box(out, "uuid", [&] {
        put_all(out, identifier);
        put_all(out, content);
    });
}

void put_gml_boxes(ByteVector& out, const std::string& gml) {
    if (gml.empty()) return;
    put_box(out, "asoc", [&] {
        put_box(out, "lbl ", [&] { put_all(out, gml_label::data); });
        put_box(out, "asoc", [&] {
            put_box(out, "lbl ", [&] { put_all(out, gml_label::root); });
            put_box(out, "xml ", [&] { put_all(out, gml); });
        });
    });
}

}  // namespace

void put_boxes(ByteVector& out, const ImageSize& size, Container container, const Metadata& metadata,
               std::span<const std::string> xml) {
    const std::string_view brand = container == Container::jph ? "jph " : "jp2 ";
    put_all(out, box_signature);
    put_box(out, "ftyp", [&] {
        put_all(out, brand);
        put_number(out, 0, 4);
        put_all(out, brand);
    });
    put_header_box(out, size, container, metadata);
    put_uuid_box(out, uuid::geotiff, metadata.geotiff);
    put_gml_boxes(out, metadata.gml);
    put_uuid_box(out, uuid::xmp, metadata.xmp);
    put_uuid_box(out, uuid::exif, metadata.exif);
    put_uuid_box(out, uuid::dpx, metadata.dpx);
    for (const std::string& document : xml) put_box(out, "xml ", [&] { put_all(out, document); });
    put_box(out, "jp2c", [] {});
}

std::vector<std::string> box_warnings(const ImageSize& size, Container container, const Metadata& metadata) {
    if (container == Container::bare) {
        const std::string lost = to_string(metadata);
        if (lost.empty()) return {};
        return {"a bare codestream drops " + lost + "; .jp2 and .jph keep such metadata"};
    }
    std::vector<std::string> warnings = header_box_warnings(size, container, metadata);
    if (!metadata.unread.empty())
        warnings.push_back("not carried over: " + to_string(Metadata{.unread = metadata.unread}));
    if (const auto no_data = no_data_value(metadata)) {
        warnings.push_back(fmt::format(
            "the no-data value ({}) is kept for decoding to TIFF, but GDAL does not see it in a JPEG 2000 file",
            plain_name(*no_data)));
    }
    return warnings;
}

std::vector<std::string> lossy_warnings(const Metadata& metadata) {
    const auto no_data = no_data_value(metadata);
    if (!no_data) return {};
    return {fmt::format("lossy coding changes the no-data pixels ({}) and those near them; lossless coding keeps them",
                        plain_name(*no_data))};
}

void set_codestream_length(ByteVector& out, std::size_t boxes_end, std::uint64_t length) {
    // A length of 0 means "to the end of the file".
    set_number(out, boxes_end - 8, length + 8 > UINT32_MAX ? 0 : length + 8, 4);
}

}  // namespace pelwave::detail
