#include <ImfChannelList.h>
#include <ImfIO.h>
#include <ImfOutputFile.h>
#include <ImfStandardAttributes.h>

#include <algorithm>

#include "colour/primaries.hpp"
#include "io/buffered_output.hpp"
#include "io/exr/exr_rows.hpp"
#include "io/formats.hpp"

namespace pelwave::detail {

namespace {

/// Rows in ZIP compression, which keeps every bit.
class ExrWriter final : public PictureWriter, private Imf::OStream {
public:
    ExrWriter(const Shape& shape, Sink& sink, const Metadata& metadata)
        : PictureWriter(shape), Imf::OStream(""), output_(sink, true), row_(interleaved_row_bytes(shape)) {
        errors_.guard([&] {
            Imf::Header header(static_cast<int>(shape.extent.width), static_cast<int>(shape.extent.height));
            header.compression() = Imf::ZIP_COMPRESSION;
            if (const auto& resolution = metadata.resolution) {
                Imf::addXDensity(header, static_cast<float>(resolution->x * metres_per_inch));
                header.pixelAspectRatio() = static_cast<float>(resolution->y / resolution->x);
            }
            if (const auto xy = metadata.colour ? chromaticities_of(metadata.colour->primaries) : std::nullopt) {
                const auto point = [&](std::size_t index) {
                    return Imath::V2f(Imath::V2d((*xy)[index], (*xy)[index + 1]));
                };
                Imf::addChromaticities(header, {point(2), point(4), point(6), point(0)});
            }
            const std::vector<std::string> names = exr::channel_names(shape.components(), metadata);
            for (const std::string& name : names) header.channels().insert(name, Imf::Channel(exr_type(shape.format)));
            file_.emplace(static_cast<Imf::OStream&>(*this), header, 0)
                .setFrameBuffer(one_row_buffer(names, shape.format, 0, row_.data()));
        });
    }
    ExrWriter(const ExrWriter&) = delete;
    ExrWriter& operator=(const ExrWriter&) = delete;
    /// Closing the file calls this stream's functions.
    ~ExrWriter() override { file_.reset(); }

private:
    void write_row(std::size_t /*y*/, ByteSpan row) override {
        std::copy(row.begin(), row.end(), row_.begin());
        errors_.guard([&] { file_->writePixels(1); });
    }

    void write_end() override {
        errors_.guard([&] { file_.reset(); });
        output_.flush();
    }

    void write(const char* bytes, int count) override {
        errors_.callback([&] { output_.write(as_byte_span({bytes, static_cast<std::size_t>(count)})); });
    }
    std::uint64_t tellp() override { return output_.position(); }
    void seekp(std::uint64_t position) override { output_.seek(position); }

    ExrErrors errors_{ErrorKind::file, "cannot write the OpenEXR file"};
    BufferedOutput output_;
    std::vector<std::uint8_t> row_;
    std::optional<Imf::OutputFile> file_;
};

}  // namespace

std::unique_ptr<PictureWriter> create_exr(const Shape& shape, Sink& sink, const Metadata& metadata) {
    return std::make_unique<ExrWriter>(shape, sink, metadata);
}

}  // namespace pelwave::detail
