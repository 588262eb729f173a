#include "io/formats.hpp"
#include "support/fail.hpp"

// What takes the place of a form whose library was missing from the build.
namespace pelwave::detail {

namespace {

[[maybe_unused, noreturn]] void refuse_tiff() {
    fail(ErrorKind::unsupported, "TIFF needs libtiff 4.5 or later, and pelwave was built without it");
}

[[maybe_unused, noreturn]] void refuse_exr() {
    fail(ErrorKind::unsupported, "OpenEXR needs its library, version 3 or later, and pelwave was built without it");
}

[[maybe_unused, noreturn]] void refuse_jpeg() {
    fail(ErrorKind::unsupported, "JPEG needs libjpeg-turbo 2 or later, and pelwave was built without it");
}

}  // namespace

void check_built([[maybe_unused]] PictureForm form) {
#ifndef PELWAVE_HAS_JPEG
    if (form == PictureForm::jpeg) refuse_jpeg();
#endif
#ifndef PELWAVE_HAS_TIFF
    if (form == PictureForm::tiff) refuse_tiff();
#endif
#ifndef PELWAVE_HAS_EXR
    if (form == PictureForm::exr) refuse_exr();
#endif
}

#ifndef PELWAVE_HAS_JPEG
std::unique_ptr<PictureReader> open_jpeg(const Source&, const PictureReadOptions&) {
    refuse_jpeg();
}
std::unique_ptr<PictureWriter> create_jpeg(const Shape&, Sink&, const Metadata&, int) {
    refuse_jpeg();
}
#endif

#ifndef PELWAVE_HAS_TIFF
std::vector<TiffPage> tiff_pages(const Source&) {
    refuse_tiff();
}
std::unique_ptr<PictureReader> open_tiff(const Source&, const TiffPage&, const PictureReadOptions&) {
    refuse_tiff();
}
std::optional<StoredFrame> find_tiff_frame(const Source&, const TiffPage&) {
    refuse_tiff();
}
std::string tiff_header(const Shape&, const Metadata&) {
    refuse_tiff();
}
std::unique_ptr<PictureWriter> create_tiff(const Shape&, Sink&, const Metadata&) {
    refuse_tiff();
}
int tiff_depth(const Format&) {
    refuse_tiff();
}
bool is_sound_geotiff(ByteSpan) {
    refuse_tiff();
}
#endif

#ifndef PELWAVE_HAS_EXR
std::size_t exr_parts(const Source&) {
    refuse_exr();
}
std::unique_ptr<PictureReader> open_exr(const Source&, std::size_t, const PictureReadOptions&) {
    refuse_exr();
}
std::unique_ptr<PictureWriter> create_exr(const Shape&, Sink&, const Metadata&) {
    refuse_exr();
}
#endif

}  // namespace pelwave::detail
