#include "codestream/box_types.hpp"
#include "codestream/boxes.hpp"
#include "codestream/put_box.hpp"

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

}  // namespace

void put_boxes(ByteVector& out, const ImageSize& size, Container container, const Metadata& metadata) {
    const std::string_view brand = container == Container::jph ? "jph " : "jp2 ";
    put_all(out, box_signature);
    put_box(out, "ftyp", [&] {
        put_all(out, brand);
        put_number(out, 0, 4);
        put_all(out, brand);
    });
    put_header_box(out, size, container, metadata);
    put_uuid_box(out, uuid::geotiff, metadata.geotiff);
    put_uuid_box(out, uuid::xmp, metadata.xmp);
    put_uuid_box(out, uuid::exif, metadata.exif);
    put_box(out, "jp2c", [] {});
}

std::vector<std::string> box_warnings(const ImageSize& size, Container container, const Metadata& metadata) {
    if (container != Container::bare) return header_box_warnings(size, container, metadata);
    const std::string lost = to_string(metadata);
    if (lost.empty()) return {};
    return {"a bare codestream drops " + lost + "; .jp2 and .jph keep such metadata"};
}

void set_codestream_length(ByteVector& out, std::size_t boxes_end, std::uint64_t length) {
    // A length of 0 means "to the end of the file".
    set_number(out, boxes_end - 8, length + 8 > UINT32_MAX ? 0 : length + 8, 4);
}

}  // namespace pelwave::detail
