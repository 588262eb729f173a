#include "io/format_table.hpp"

#include <algorithm>
#include <cctype>

#include <pelwave/dicom.hpp>
#include <pelwave/mxf.hpp>

#include "io/rows.hpp"
#include "support/fail.hpp"

namespace pelwave {

using namespace detail;

namespace {

constexpr std::array<PictureFormat, 12> picture_formats{{
    {"PNG", {".png"}, PictureForm::png},
    {"JPEG", {".jpg", ".jpeg"}, PictureForm::jpeg},
    {"TIFF", {".tif", ".tiff"}, PictureForm::tiff, true, true},
    {"OpenEXR", {".exr"}, PictureForm::exr, true, true},
    {"PBM", {".pbm"}, std::nullopt, false},
    {"PGM", {".pgm"}, PictureForm::pgm},
    {"PPM", {".ppm"}, PictureForm::ppm},
    {"PNM", {".pnm"}, PictureForm::pnm},
    {"PAM", {".pam"}, PictureForm::pam, true, true},
    {"PFM", {".pfm"}, PictureForm::pfm},
    {"PGX", {".pgx"}, PictureForm::pgx},
    {"DPX", {".dpx"}, std::nullopt},
}};

template <typename Predicate>
std::vector<std::string_view> extensions_where(Predicate&& is_wanted) {
    std::vector<std::string_view> extensions;
    for (const PictureFormat& format : picture_formats) {
        if (is_wanted(format)) extensions.insert(extensions.end(), format.extensions.begin(), format.extensions.end());
    }
    std::erase(extensions, "");
    return extensions;
}

struct ForeignFormat {
    std::size_t offset;
    std::string_view signature;
    const char* name;
    const char* way_out = "FFmpeg converts it";
};

constexpr const char* by_libvips = "libvips converts it";
constexpr const char* by_gdal = "gdal_translate converts it to TIFF";
constexpr const char* by_video_pipe = "FFmpeg turns it into Y4M, with -f yuv4mpegpipe";

/// The first that fits counts.
constexpr auto foreign_formats = std::to_array<ForeignFormat>({
    {0, "BM", "BMP"},
    {0, "GIF8", "GIF"},
    {8, "WEBP", "WebP"},
    {4, "ftypavi", "AVIF", by_libvips},
    {4, "ftyphei", "HEIF", by_libvips},
    {4, "ftyphev", "HEIF", by_libvips},
    {4, "ftypmif1", "HEIF or AVIF", by_libvips},
    {4, "ftypmsf1", "HEIF or AVIF", by_libvips},
    {4, "ftypcrx", "a Canon raw file", "LibRaw converts it"},
    {4, "ftypqt", "QuickTime", by_video_pipe},
    {4, "ftyp", "MP4", by_video_pipe},
    {8, "AVI ", "AVI", by_video_pipe},
    {0, "\x1A\x45\xDF\xA3", "Matroska or WebM", by_video_pipe},
    {0, "\xFF\x0A", "JPEG XL", "djxl converts it"},
    {4, "JXL ", "JPEG XL", "djxl converts it"},
    {0, "II\xBC", "JPEG XR", "JxrDecApp converts it"},
    {0, "%PDF", "PDF", "pdfimages -all takes its pictures out"},
    {0, "%!PS", "PostScript", "Ghostscript renders it"},
    {0, "\x01\xDA", "an SGI picture"},
    {0, "8BPS", "a Photoshop document"},
    {0, "qoif", "QOI"},
    {0, "DDS ", "DDS"},
    {0, "#?R", "Radiance HDR"},
    {0, "\x80\x2A\x5F\xD7", "Cineon", "oiiotool converts it to DPX"},
    {0, "SIMPLE  =", "FITS", by_gdal},
    {0, "NITF", "NITF", by_gdal},
    {0, "\x89HDF", "HDF5 or netCDF", by_gdal},
    {0, "\x93NUMPY", "a NumPy array", "pelwave's Python package encodes arrays"},
    {0, "<svg", "SVG", by_libvips},
    {0, "<?xml", "XML, such as SVG or a VRT", "libvips or gdal_translate converts those"},
    {0, "\x1F\x8B", "gzip", "unpack it first"},
    {0, "PK\x03\x04", "a ZIP archive", "unpack it first"},
    {0, "version https://git-lfs", "a Git LFS pointer", "git lfs pull fetches the file"},
});

}  // namespace

const PictureFormat& detail::format_of(PictureForm form) {
    const auto* found = std::ranges::find(picture_formats, form, &PictureFormat::form);
    if (found == picture_formats.end()) fail(ErrorKind::argument, "{} is no PictureForm", static_cast<int>(form));
    return *found;
}

std::vector<std::string_view> detail::read_picture_extensions() {
    return extensions_where([](const PictureFormat&) { return true; });
}

std::vector<std::string_view> detail::written_picture_extensions() {
    return extensions_where([](const PictureFormat& format) { return format.is_written; });
}

std::string detail::picture_format_names() {
    std::string names;
    for (const PictureFormat& format : picture_formats) names += (names.empty() ? "" : ", ") + std::string(format.name);
    return names;
}

std::string detail::foreign_format(std::string_view start) {
    if (is_dicom(MemorySource(as_byte_span(start)))) return "it is DICOM, which only info, decode and transcode take";
    if (is_mxf(MemorySource(as_byte_span(start)))) return "it is MXF, which info, decode, transcode and convert take";
    for (const auto& [offset, signature, name, way_out] : foreign_formats) {
        if (start.size() > offset && start.substr(offset).starts_with(signature))
            return fmt::format("it is {}, which pelwave does not read ({})", name, way_out);
    }
    return "";
}

PictureForm picture_form(const std::filesystem::path& path) {
    const std::string extension = lower_case_extension(path);
    for (const PictureFormat& format : picture_formats) {
        if (format.form && !extension.empty() && std::ranges::count(format.extensions, extension) > 0)
            return *format.form;
    }
    const auto known = extensions_where([](const PictureFormat& format) { return format.form.has_value(); });
    fail(ErrorKind::argument, "the extension '{}' is not one of {}", path.extension().string(),
         listed({known.begin(), known.end()}));
}

std::string lower_case_extension(const std::filesystem::path& path) {
    std::string extension = path.extension().string();
    for (char& letter : extension) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    return extension;
}

}  // namespace pelwave
