#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <pelwave/picture_file.hpp>

// The one list of the formats of picture files.
namespace pelwave::detail {

struct PictureFormat {
    const char* name;
    std::array<std::string_view, 2> extensions;
    /// PBM is only read, and `dpx_file` writes DPX.
    std::optional<PictureForm> form;
    bool is_written = true;
    /// Whether it can tell further components from colours and alpha.
    bool holds_bands = false;
};

const PictureFormat& format_of(PictureForm form);

/// In lower case, with their dots.
std::vector<std::string_view> read_picture_extensions();
std::vector<std::string_view> written_picture_extensions();

/// "PNG, JPEG, TIFF" and so on.
std::string picture_format_names();

constexpr std::size_t foreign_signature_bytes = 132;

/// For the first bytes of a well-known format that pelwave does not read, a message with its name and the way out.
/// Else nothing.
std::string foreign_format(std::string_view start);

}  // namespace pelwave::detail
