#include <fmt/core.h>

#include "codestream/box_types.hpp"
#include "codestream/boxes.hpp"

namespace pelwave::detail {

namespace {

std::string shown_uuid(std::string_view bytes) {
    std::string text;
    for (std::size_t i = 0; i < bytes.size(); ++i) {
        text +=
            fmt::format("{}{:02x}", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "", static_cast<std::uint8_t>(bytes[i]));
    }
    return text;
}

}  // namespace

bool read_uuid_box(ByteReader& content, BoxInfo& box, Metadata& metadata) {
    const std::string identifier = content.text(16);
    box.text = shown_uuid(identifier);
    if (identifier == uuid::xmp && metadata.xmp.empty()) {
        metadata.xmp = content.text(content.left());
    } else if (identifier == uuid::geotiff && metadata.geotiff.empty()) {
        content.append_rest_to(metadata.geotiff);
    } else if (identifier == uuid::dpx && metadata.dpx.empty()) {
        content.append_rest_to(metadata.dpx);
    } else if ((identifier == uuid::exif || identifier == uuid::adobe_exif) && metadata.exif.empty()) {
        // Some writers keep the mark that Exif has in a JPEG file.
        if (content.take_marker('E' << 8 | 'x')) content.take(4);
        content.append_rest_to(metadata.exif);
    } else {
        return false;
    }
    return true;
}

}  // namespace pelwave::detail
