#pragma once

#include <pelwave/picture_file.hpp>

#include "support/byte_reader.hpp"

// PNM, PAM, PFM and PGX: a header of text, and then the samples.
namespace pelwave::detail {

/// Text editors put this before a plain PNM.
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// The text of a header, or of a plain picture: words between white space and comments.
class RasterText {
public:
    /// `form` names the file in errors.
    RasterText(ByteReader& in, const char* form) : in_(in), form_(form) {}

    /// These take the white space character that follows too.
    std::uint32_t number(const char* name);
    std::string word(const char* name);

    /// The next character that is neither white space nor a comment.
    int next_mark();
    /// Without the white space around it.
    std::string rest_of_line();

    [[nodiscard]] int last_space() const { return last_space_; }

private:
    int skip_comment();

    ByteReader& in_;
    const char* form_;
    int last_space_ = 0;
};

struct RasterHeader {
    const char* form = "PNM";
    Extent extent{};
    std::size_t components = 1;
    Format sample{};
    /// Of an integer sample.
    std::int64_t maximum = 0;
    bool is_text = false;
    /// A bit for a pixel, where 1 is black.
    bool is_bitmap = false;
    bool big_endian = true;
    bool bottom_up = false;
    /// After the one white space character that ends the header, and which that is.
    std::uint64_t end = 0;
    int last_space = 0;
    Metadata metadata{};
    std::vector<std::string> warnings{};

    /// For text, the least.
    [[nodiscard]] std::uint64_t stored_row_bytes() const;
};

/// The source need hold no more than the header.
RasterHeader read_raster_header(const Source& source);

}  // namespace pelwave::detail
