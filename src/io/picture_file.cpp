#include <pelwave/picture_file.hpp>

#include <algorithm>
#include <cctype>
#include <cstring>
#include <map>

#include <pelwave/inspect.hpp>

#include "image/shape.hpp"
#include "io/formats.hpp"
#include "support/fail.hpp"

namespace pelwave {

using namespace detail;

namespace {

LoadedPicture read_dpx(const Source& source) {
    const StoredFrame frame = find_dpx_frame(source);
    const FrameLayout& layout = frame.layout;
    std::vector<std::uint8_t> stored(layout.bytes());
    source.read(frame.offset, stored);
    const HostImage pixels({layout.extent, Format::integer(layout.bits, false, layout.components)});
    unpack(layout, stored, {reinterpret_cast<std::uint8_t*>(pixels.bytes().data()), pixels.bytes().size()});
    return {pixels, frame.warnings};
}

class LoadedReader final : public PictureReader {
public:
    explicit LoadedReader(const LoadedPicture& picture) : pixels_(picture.pixels) {
        shape_ = pixels_.shape();
        warnings_ = picture.warnings;
        metadata_.colour_space = shape_.components() < 3 ? ColourSpace::grey : ColourSpace::rgb;
        if (shape_.components() % 2 == 0) metadata_.alpha = Alpha::straight;
    }

private:
    void read_row(std::size_t y, std::span<std::uint8_t> row) override {
        std::memcpy(row.data(), pixels_.view().row(y), row.size());
    }

    HostImage pixels_;
};

class GatheringWriter final : public PictureWriter {
public:
    GatheringWriter(const Shape& shape, PictureForm form, Sink& sink)
        : PictureWriter(shape),
          pixels_({shape.extent, Format(shape.format.type(), shape.components(), shape.format.bits())}),
          form_(form),
          sink_(sink) {}

private:
    void write_row(std::size_t y, ByteSpan row) override { std::memcpy(pixels_.view().row(y), row.data(), row.size()); }
    void write_end() override { write_picture(pixels_.view(), form_, sink_); }

    HostImage pixels_;
    PictureForm form_;
    Sink& sink_;
};

}  // namespace

std::unique_ptr<PictureReader> open_picture(const Source& source, std::size_t page) {
    return std::make_unique<LoadedReader>(read_picture(source, page));
}

std::size_t page_count(const Source&) {
    return 1;
}

std::unique_ptr<PictureWriter> create_picture(const Shape& shape, PictureForm form, Sink& sink, const Metadata&) {
    check_writable(shape, form);
    return std::make_unique<GatheringWriter>(shape, form, sink);
}

std::optional<StoredFrame> find_stored_frame(const Source& source) {
    const PictureKind kind = picture_kind(source);
    if (kind == PictureKind::dpx) return find_dpx_frame(source);
    return kind == PictureKind::binary_pnm ? find_pnm_frame(source) : std::nullopt;
}

PictureForm picture_form(const std::filesystem::path& path) {
    static const std::map<std::string, PictureForm> forms{{".png", PictureForm::png},
                                                          {".pgm", PictureForm::pgm},
                                                          {".ppm", PictureForm::ppm},
                                                          {".pnm", PictureForm::pnm},
                                                          {".pgx", PictureForm::pgx}};
    const auto found = forms.find(lower_case_extension(path));
    if (found == forms.end()) {
        fail(ErrorKind::argument, "the extension '{}' is not one of .png, .pgm, .ppm, .pnm and .pgx",
             path.extension().string());
    }
    return found->second;
}

std::string lower_case_extension(const std::filesystem::path& path) {
    std::string extension = path.extension().string();
    for (char& letter : extension) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    return extension;
}

LoadedPicture read_picture(const Source& source, std::size_t page) {
    if (page > 0) fail(ErrorKind::argument, "the file has no page {}", page);
    if (source.size() == 0) fail(ErrorKind::cut_short, "the file is empty");
    const PictureKind kind = picture_kind(source);
    if (kind == PictureKind::png) return read_png(source);
    if (kind == PictureKind::dpx) return read_dpx(source);
    if (kind != PictureKind::none) return read_pnm(source, kind == PictureKind::marked_pnm ? 3 : 0);
    if (is_jpeg2000(source)) fail(ErrorKind::unsupported, "not a PNG, PNM or DPX picture: it is JPEG 2000 already");
    fail(ErrorKind::unsupported, "not a PNG, PNM, DPX or JPEG 2000 file");
}

std::vector<std::string> check_writable(const Shape& shape, PictureForm form, const Metadata&) {
    if (form > PictureForm::pgx) fail(ErrorKind::unsupported, "this build cannot write PAM, PFM, TIFF or OpenEXR");
    check_plain(shape, "written to one of these files");
    const Format& format = shape.format;
    const int components = shape.components();
    const auto refuse = [&](std::string_view reason) {
        fail(ErrorKind::unsupported, "{}, and the picture is {}", reason, to_string(shape));
    };
    if (format.is_float() || size_of(format.type()) > 2) refuse("these files hold integers of up to 16 bits");
    if (shape.extent.pixels() == 0) refuse("these files cannot be empty");
    if (form == PictureForm::pgx) {
        if (components != 1) refuse("a PGX file holds one component");
        return {};
    }
    if (format.is_signed()) refuse("PNG and PNM hold no signed samples (.pgx does)");
    if (form == PictureForm::pgm && components != 1) refuse("a PGM file holds one component (.ppm three, .png four)");
    if (form != PictureForm::png) {
        if (components != 1 && components != 3) refuse("PNM holds one or three components (.png up to four, .pgx any)");
        return {};
    }
    if (components > 4) refuse("PNG holds up to four components (.pgx any)");
    if (png_depth(shape) == format.bits()) return {};
    return {fmt::format("the {}-bit samples are stored unscaled in a {}-bit PNG, so viewers show them dark",
                        format.bits(), png_depth(shape))};
}

void write_picture(const HostView& picture, PictureForm form, Sink& sink, const Metadata&) {
    check_writable(picture.shape(), form);
    if (form == PictureForm::png) return write_png(picture, sink);
    if (form == PictureForm::pgx) return write_pgx(picture, sink);
    write_pnm(picture, form == PictureForm::ppm ? 3 : picture.shape().components(), sink);
}

void detail::pack_row(const HostView& picture, std::size_t y, int channels, std::vector<std::uint8_t>& row) {
    const Format& format = picture.shape().format;
    const std::size_t width = picture.shape().extent.width;
    const std::size_t stored_bytes = size_of(format.type());
    const std::size_t sample_bytes = format.bits() > 8 ? 2 : 1;
    row.resize(width * channels * sample_bytes);
    if (stored_bytes == 1 && format.channels() == channels) {
        std::memcpy(row.data(), picture.row(y), row.size());
        return;
    }
    for (int channel = 0; channel < channels; ++channel) {
        const int component = channel % picture.shape().components();
        const std::byte* from =
            picture.row(y, component / format.channels()) + component % format.channels() * stored_bytes;
        std::uint8_t* to = row.data() + channel * sample_bytes;
        for (std::size_t x = 0; x < width; ++x, from += format.pixel_bytes(), to += channels * sample_bytes) {
            to[sample_bytes - 1] = static_cast<std::uint8_t>(from[0]);
            if (sample_bytes == 2) to[0] = static_cast<std::uint8_t>(from[1]);
        }
    }
}

}  // namespace pelwave
