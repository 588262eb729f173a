#include "io/formats.hpp"
#include "support/fail.hpp"

namespace pelwave {

using namespace detail;

namespace {

void write_raster(const std::string& header, const HostView& picture, int channels, Sink& sink) {
    constexpr std::size_t chunk_bytes = 1 << 20;
    std::vector<std::uint8_t> chunk(header.begin(), header.end());
    std::vector<std::uint8_t> row;
    const std::size_t height = picture.shape().extent.height;
    for (std::size_t y = 0; y < height; ++y) {
        pack_row(picture, y, channels, row);
        chunk.insert(chunk.end(), row.begin(), row.end());
        if (chunk.size() < chunk_bytes && y + 1 < height) continue;
        sink.write(chunk);
        chunk.clear();
    }
}

}  // namespace

FrameFile pnm_file(const FrameLayout& frame) {
    if (frame.is_subsampled()) fail(ErrorKind::unsupported, "PNM holds no subsampled chroma (.y4m and .raw do)");
    const Format format = Format::integer(frame.bits, frame.is_signed);
    check_writable({frame.extent, format, frame.components}, PictureForm::pnm);
    FrameLayout layout = frame.plain();
    layout.interleaved = layout.big_endian = true;
    return {fmt::format("P{}\n{} {}\n{}\n", frame.components == 1 ? 5 : 6, frame.extent.width, frame.extent.height,
                        format.maximum()),
            layout};
}

void detail::write_pnm(const HostView& picture, int channels, Sink& sink) {
    FrameLayout frame = layout_of(picture.shape());
    frame.components = channels;
    write_raster(pnm_file(frame).header, picture, channels, sink);
}

void detail::write_pgx(const HostView& picture, Sink& sink) {
    const Shape& shape = picture.shape();
    write_raster(fmt::format("PG ML {}{} {} {}\n", shape.format.is_signed() ? '-' : '+', shape.format.bits(),
                             shape.extent.width, shape.extent.height),
                 picture, 1, sink);
}

}  // namespace pelwave
