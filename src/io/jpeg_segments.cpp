#include "io/jpeg_segments.hpp"

#include <algorithm>
#include <cctype>
#include <map>

#include "io/colour_tags.hpp"
#include "support/fail.hpp"
#include "support/lost_names.hpp"
#include "support/tiff_directory.hpp"

namespace pelwave::detail {

namespace {

/// The index of CIPA DC-007, which lists the pictures that follow the first.
bool is_multi_picture_index(int marker, std::string_view content) {
    return marker == jpeg_marker::app2 && content.starts_with("MPF");
}

void check_jpeg_process(int marker, std::string_view content) {
    constexpr int sof0 = 0xC0, dht = 0xC4, jpg = 0xC8, dac = 0xCC, sof55 = 0xF7;
    const auto refuse = [](const std::string& kind) {
        fail(ErrorKind::unsupported, "{} is not supported (FFmpeg converts most such files to PNG)", kind);
    };
    if (marker == sof55) refuse("JPEG-LS");
    if ((marker & 0xF0) != sof0 || marker == dht || marker == jpg || marker == dac || content.size() < 3) return;
    if ((marker & 4) != 0) refuse("hierarchical JPEG");
    if ((marker & 3) == 3) refuse("lossless JPEG");
    if (content[0] == 12) refuse("JPEG of 12 bits");
    if (content[1] == 0 && content[2] == 0) refuse("JPEG whose height follows its first scan (DNL)");
}

class JpegMetadata {
public:
    void take(int marker, std::string_view content) {
        using namespace jpeg_marker;
        const auto is = [&](int wanted, std::string_view label) {
            return marker == wanted && content.starts_with(label);
        };
        if (is(app1, jpeg_exif_label) && metadata_.exif.empty()) {
            metadata_.exif.assign(content.begin() + jpeg_exif_label.size(), content.end());
        } else if (is(app1, jpeg_xmp_label) && metadata_.xmp.empty()) {
            metadata_.xmp = content.substr(jpeg_xmp_label.size());
            metadata_.xmp.erase(metadata_.xmp.find_last_not_of('\0') + 1);
        } else if (is(app2, jpeg_icc_label) && content.size() >= jpeg_icc_label.size() + 2) {
            take_profile_part(content.substr(jpeg_icc_label.size()));
        } else if (is(app1, "http://ns.adobe.com/xmp/extension/")) {
            lost.add("extended XMP");
        } else if (is(app13, "Photoshop")) {
            lost.add("IPTC and Photoshop's resources");
        } else if (is_multi_picture_index(marker, content)) {
            lost.add("the further pictures (MPF)");
        } else if (marker == com) {
            // Like a TIFF's Software tag, these name only the writer.
            if (!is(com, "Lavc") && !is(com, "CREATOR: gd-jpeg")) lost.add("the comment");
        } else if (marker >= app0 && marker <= app15 && !is(app0, "JFIF") && !is(app0, "JFXX") && !is(app0, "AVI1") &&
                   !is(app14, "Adobe")) {
            const std::string_view start = content.substr(0, 24);
            const std::string label(start.begin(), std::ranges::find_if(start, [](unsigned char letter) {
                                        return std::isprint(letter) == 0;
                                    }));
            lost.add(fmt::format("APP{}", marker - app0) + (label.empty() ? "" : " (" + label + ")"));
        }
    }

    Metadata finish() {
        for (const auto& [number, part] : profile_parts_)
            metadata_.icc_profile.insert(metadata_.icc_profile.end(), part.begin(), part.end());
        if (is_profile_damaged_ || profile_parts_.size() != stated_parts_) {
            metadata_.icc_profile.clear();
            lost.add("the ICC profile (damaged)");
        }
        return metadata_;
    }

    LostNames lost;

private:
    /// A part starts with its number, from 1, and the count of them all.
    void take_profile_part(std::string_view part) {
        const auto number = static_cast<std::uint8_t>(part[0]);
        stated_parts_ = static_cast<std::uint8_t>(part[1]);
        if (number == 0 || number > stated_parts_ || !profile_parts_.emplace(number, part.substr(2)).second)
            is_profile_damaged_ = true;
    }

    Metadata metadata_;
    std::map<int, std::string> profile_parts_;
    std::size_t stated_parts_ = 0;
    bool is_profile_damaged_ = false;
};

}  // namespace

std::uint64_t walk_jpeg(const PeekBytes& peek, const std::function<void(int, std::string_view)>& visit) {
    constexpr int tem = 0x01, rst0 = 0xD0, soi = 0xD8, eoi = 0xD9;
    // A segment that starts in the first half of a window lies in it whole.
    constexpr std::size_t half_window = 128 << 10;
    for (std::uint64_t start = 2;;) {
        const std::string window = peek(2 * half_window, start);
        const auto byte = [&](std::size_t index) { return static_cast<std::uint8_t>(window[index]); };
        std::size_t index = 0;
        while ((index = std::min(window.find('\xFF', index), window.size())) < half_window) {
            if (index + 1 >= window.size()) return 0;
            const int marker = byte(++index);
            if (marker == eoi) return start + index + 1;
            if (marker == soi) return 0;
            if (marker <= tem || marker == 0xFF || (marker & 0xF8) == rst0) continue;
            if (index + 2 >= window.size()) return 0;
            const std::size_t length = std::max(byte(index + 1) << 8 | byte(index + 2), 2);
            if (index + 1 + length > window.size()) return 0;
            visit(marker, std::string_view(window).substr(index + 3, length - 2));
            index += 1 + length;
        }
        start += index;
    }
}

std::uint64_t jpeg_length(InputStream& stream) {
    bool has_index = false;
    const std::uint64_t end =
        walk_jpeg([&](std::size_t count, std::uint64_t offset) { return stream.peek(count, offset); },
                  [&](int marker, std::string_view content) { has_index |= is_multi_picture_index(marker, content); });
    return has_index ? 0 : end;
}

Metadata read_jpeg_segments(const Source& source, std::vector<std::string>& warnings) {
    const auto peek = [&](std::size_t count, std::uint64_t offset) {
        std::string bytes(std::min<std::uint64_t>(count, source.size() - std::min(source.size(), offset)), '\0');
        if (!bytes.empty()) source.read(offset, {reinterpret_cast<std::uint8_t*>(bytes.data()), bytes.size()});
        return bytes;
    };
    constexpr int sos = 0xDA;
    JpegMetadata segments;
    bool has_scan = false;
    const std::uint64_t end = walk_jpeg(peek, [&](int marker, std::string_view content) {
        // Damage in a scan can look like any marker.
        has_scan |= marker == sos;
        if (!has_scan) check_jpeg_process(marker, content);
        segments.take(marker, content);
    });
    constexpr std::size_t longest_filling = 4096;
    const std::string rest = end == 0 ? "" : peek(longest_filling + 1, end);
    if (rest.size() > longest_filling || rest.find_first_not_of(std::string_view("\0\xFF\r\n", 4)) != rest.npos)
        segments.lost.add(fmt::format("the {} bytes after the picture", source.size() - end));
    Metadata metadata = segments.finish();
    unwrap_description(metadata);
    segments.lost.warn(warnings);
    if (const auto warning = exif_orientation_warning(metadata.exif)) warnings.push_back(*warning);
    return metadata;
}

}  // namespace pelwave::detail
