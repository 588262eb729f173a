#include "io/tiff/tiff_pages.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <sstream>

#include "io/damage.hpp"
#include "io/formats.hpp"
#include "io/tiff/tiff_file.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

constexpr std::string_view imagej_start = "ImageJ=";
constexpr std::string_view tifffile_start = R"({"shape": [)";

/// 0 if none starts there.
std::uint64_t number_in(std::string_view text, std::size_t start) {
    std::uint64_t number = 0;
    std::from_chars(text.data() + std::min(start, text.size()), text.data() + text.size(), number);
    return number;
}

/// Of the slices that follow each other after one directory, as ImageJ, tifffile and MetaMorph count them.
std::uint64_t stated_slices(const TiffFile& file, const TiffDirectory& directory) {
    constexpr std::uint16_t metamorph_planes_tag = 33629;
    if (const auto* planes = directory.find(metamorph_planes_tag)) return planes->count;
    const std::string text = directory.text(TIFFTAG_IMAGEDESCRIPTION);
    constexpr std::string_view key = "\nimages=";
    if (const std::size_t start = text.find(key); text.starts_with(imagej_start) && start != text.npos)
        return number_in(text, start + key.size());
    if (!text.starts_with(tifffile_start) || text.find(R"("truncated": true)") == text.npos) return 1;
    std::uint64_t samples = 1;
    for (std::size_t start = tifffile_start.size() - 1; start < text.find(']'); start = text.find(' ', start + 1))
        samples *= number_in(text, start + 1);
    for (const std::uint32_t tag : {TIFFTAG_IMAGEWIDTH, TIFFTAG_IMAGELENGTH})
        samples /= std::max(file.field<std::uint32_t>(tag), 1U);
    return samples / std::max<int>(file.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL), 1);
}

/// Of a page in uncompressed strips that follow each other. Else nothing.
std::optional<std::uint64_t> contiguous_bytes(const TiffFile& file) {
    if (TIFFIsTiled(file.get()) != 0 ||
        file.field<std::uint16_t>(TIFFTAG_COMPRESSION, COMPRESSION_NONE) != COMPRESSION_NONE)
        return std::nullopt;
    const std::uint64_t start = TIFFGetStrileOffset(file.get(), 0);
    std::uint64_t end = start;
    for (std::uint32_t strip = 0; strip < TIFFNumberOfStrips(file.get()); ++strip) {
        const std::uint64_t bytes = TIFFGetStrileByteCount(file.get(), strip);
        if (bytes == 0 || TIFFGetStrileOffset(file.get(), strip) != end) return std::nullopt;
        end += bytes;
    }
    const bool is_planar = file.field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
    const std::uint64_t bytes = TIFFScanlineSize64(file.get()) * file.field<std::uint32_t>(TIFFTAG_IMAGELENGTH) *
                                (is_planar ? file.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL, 1) : 1);
    return bytes > 0 ? std::optional(bytes) : std::nullopt;
}

/// The slices of a file with one directory.
std::vector<TiffPage> stack_pages(const Source& source, const TiffFile& file, TiffPage page) {
    constexpr std::uint64_t most_slices = 1 << 22;
    page.stated_slices = stated_slices(file, TiffDirectory(source, page.directory));
    const std::optional<std::uint64_t> bytes = page.stated_slices > 1 ? contiguous_bytes(file) : std::nullopt;
    if (!bytes) return {page};
    const std::uint64_t start = TIFFGetStrileOffset(file.get(), 0);
    const bool ends_at_directory = page.directory > start;
    const std::uint64_t held = (ends_at_directory ? page.directory : std::max(source.size(), start)) - start;
    // A slice that was copied out of a stack can keep its description.
    if (held == *bytes || (ends_at_directory && held / *bytes < page.stated_slices)) return {page};
    // Of a truncated stack, one more page tells of all those that are missing.
    page.slices = std::min(page.stated_slices, held / *bytes + 1);
    if (page.slices > most_slices)
        fail(ErrorKind::limit, "a stack of {} slices is past the limit of {}", page.slices, most_slices);
    std::vector<TiffPage> pages(page.slices, page);
    for (std::size_t slice = 0; slice < pages.size(); ++slice) pages[slice].shift = slice * *bytes;
    pages.back().ends_truncated_stack = held / *bytes < page.stated_slices;
    return pages;
}

Extent extent_of(const TiffFile& file) {
    return {file.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH), file.field<std::uint32_t>(TIFFTAG_IMAGELENGTH)};
}

/// Each side of an overview is rounded by itself, at every level.
bool is_overview(const Extent& reduced, const Extent& page) {
    const auto scale = [](std::size_t part, std::size_t whole, double rounding) {
        return (static_cast<double>(part) + rounding) / static_cast<double>(std::max<std::size_t>(whole, 1));
    };
    return scale(reduced.width, page.width, -2) <= scale(reduced.height, page.height, 2) &&
           scale(reduced.height, page.height, -2) <= scale(reduced.width, page.width, 2);
}

/// From the file's current directory on. Throws where the directories break off.
void add_pages(TiffFile& file, std::vector<TiffPage>& pages) {
    for (Extent page;;) {
        const auto type = file.field<std::uint32_t>(TIFFTAG_SUBFILETYPE);
        if ((type & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == 0) {
            pages.push_back({TIFFCurrentDirOffset(file.get())});
            page = extent_of(file);
        } else if (!pages.empty()) {
            pages.back().has_mask |= (type & FILETYPE_MASK) != 0;
            pages.back().has_side_picture |= !is_overview(extent_of(file), page);
        }
        if (TIFFLastDirectory(file.get()) != 0) return;
        file.take_warnings();
        file.check(TIFFReadDirectory(file.get()) == 1);
    }
}

}  // namespace

std::vector<TiffPage> tiff_pages(const Source& source) {
    TiffFile file(source);
    const TiffPage first{TIFFCurrentDirOffset(file.get())};
    if (TIFFLastDirectory(file.get()) != 0) return stack_pages(source, file, first);
    std::vector<TiffPage> pages;
    std::shared_ptr<const Error> break_off;
    try {
        add_pages(file, pages);
    } catch (const Error& error) {
        if (!is_damage(error)) throw;
        // ImageJ puts the other directories after the last slice, and has no need of them.
        if (TiffDirectory(source).text(TIFFTAG_IMAGEDESCRIPTION).starts_with(imagej_start) && pages.size() == 1) {
            if (std::vector<TiffPage> slices = stack_pages(source, TiffFile(source), first); slices.size() > 1)
                return slices;
        }
        break_off = std::make_shared<Error>(error);
    }
    if (pages.empty()) pages.push_back(first);
    for (TiffPage& page : pages) page.break_off = break_off;
    return pages;
}

void name_lost_description(const std::string& text, LostNames& lost) {
    if (text.starts_with(tifffile_start) &&
        (text.substr(text.find(']') + 1) == "}" || text.substr(text.find(']') + 1) == R"(, "truncated": true})"))
        return;
    if (!text.starts_with(imagej_start)) return lost.add("ImageDescription");
    constexpr std::array<std::string_view, 7> no_loss{"ImageJ", "images", "hyperstack", "loop", "min", "max", "mode"};
    std::vector<std::string> axes;
    std::vector<std::string> others;
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
        const std::string key = line.substr(0, line.find('='));
        if (key == "channels" || key == "slices" || key == "frames") {
            axes.push_back(fmt::format("{} {}", number_in(line, key.size() + 1), key));
        } else if (std::ranges::count(no_loss, key) == 0 && !key.empty() &&
                   std::ranges::all_of(key, [](unsigned char letter) { return std::isprint(letter) != 0; })) {
            others.push_back(key);
        }
    }
    if (axes.size() > 1) lost.add("the hyperstack's axes (" + listed(axes) + ")");
    if (!others.empty()) lost.add("ImageJ's description (" + listed(others) + ")");
}

}  // namespace pelwave::detail
