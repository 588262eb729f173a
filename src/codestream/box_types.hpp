#pragma once

#include <array>
#include <cstdint>
#include <string_view>

// The constants of JP2 (T.800, annex I), JPX (T.801, annex M) and JPH (T.814, annex D) files.
namespace pelwave::detail {

constexpr std::array<std::uint8_t, 12> box_signature{0, 0, 0, 12, 'j', 'P', ' ', ' ', '\r', '\n', 0x87, '\n'};

namespace colour_method {
constexpr int enumerated = 1, restricted_icc = 2, any_icc = 3, vendor = 4, parameterised = 5;
}

namespace channel_type {
constexpr int colour = 0, alpha = 1, premultiplied_alpha = 2, unspecified = 0xFFFF;
}

namespace gml_label {
constexpr std::string_view data = "gml.data", root = "gml.root-instance";
}

namespace uuid {
constexpr std::string_view xmp = "\xBE\x7A\xCF\xCB\x97\xA9\x42\xE8\x9C\x71\x99\x94\x91\xE3\xAF\xAC";
constexpr std::string_view geotiff = "\xB1\x4B\xF8\xBD\x08\x3D\x4B\x43\xA5\xAE\x8C\xD7\xD5\xA6\xCE\x03";
constexpr std::string_view exif = "JpgTiffExif->JP2";
constexpr std::string_view adobe_exif = "\x05\x37\xCD\xAB\x9D\x0C\x44\x31\xA7\x2A\xFA\x56\x1F\x2A\x11\x3E";
/// Ours.
constexpr std::string_view dpx = "\x6B\x1F\x52\xD4\x93\x7A\x4C\x61\xB8\x2E\x5D\xC7\x19\xE4\xA3\x86";
}  // namespace uuid

}  // namespace pelwave::detail
