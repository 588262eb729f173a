#include <ImfChannelList.h>
#include <ImfInputPart.h>
#include <ImfPartType.h>
#include <ImfStandardAttributes.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "io/damage.hpp"
#include "io/exr/exr_input.hpp"
#include "io/formats.hpp"

namespace pelwave::detail {

namespace {

/// How many bytes one byte can stand for at most.
double greatest_exr_ratio(Imf::Compression compression) {
    switch (compression) {
        case Imf::NO_COMPRESSION: return 1;
        case Imf::RLE_COMPRESSION:
        case Imf::B44_COMPRESSION:
        case Imf::B44A_COMPRESSION: return 64;
        case Imf::PIZ_COMPRESSION: return 512;
        case Imf::ZIPS_COMPRESSION:
        case Imf::ZIP_COMPRESSION: return 1032;
        case Imf::PXR24_COMPRESSION: return 1032.0 * 4 / 3;
        default: return HUGE_VAL;
    }
}

class ExrReader final : public PictureReader {
public:
    ExrReader(const Source& source, int part, const PictureReadOptions& options)
        : input_(source), damage_(options, warnings_), index_(part) {
        const Imf::Header& header = input_.file->header(part);
        const exr::File file(source);
        if (std::ssize(file.parts) != input_.file->parts())
            fail(ErrorKind::corrupt, "corrupt OpenEXR: an attribute has a wrong size");
        const exr::Picture picture = file.parts[part].picture();
        if (!input_.file->partComplete(part))
            damage_.note(ErrorKind::cut_short, "cut short: the OpenEXR file was never finished");
        window_ = header.dataWindow();
        for (const int channel : picture.order) channels_.push_back(picture.channels[channel].name);
        metadata_ = picture.metadata;
        warnings_.insert(warnings_.end(), picture.warnings.begin(), picture.warnings.end());
        const Extent extent{static_cast<std::size_t>(window_.size().x) + 1,
                            static_cast<std::size_t>(window_.size().y) + 1};
        shape_ = picture_shape(extent, Format(picture.type), channels_.size());
        check_size(header, source.size());
    }

private:
    void check_size(const Imf::Header& header, std::uint64_t file_bytes) {
        const Imf::Compression compression = header.compression();
        const std::size_t chunk_rows = compression == Imf::DWAB_COMPRESSION ? 256 : 32;
        double band_bytes = static_cast<double>(interleaved_row_bytes(shape_));
        if (header.hasTileDescription()) {
            const Imf::TileDescription& tile = header.tileDescription();
            tile_rows_ = tile.ySize;
            band_bytes *= std::max(1.0, tile.xSize / static_cast<double>(shape_.extent.width)) * tile.ySize;
        } else {
            band_bytes *= static_cast<double>(chunk_rows);
        }
        check_band(shape_, band_bytes);
        double stored_bytes = 0;
        for (auto channel = header.channels().begin(); channel != header.channels().end(); ++channel)
            stored_bytes += static_cast<double>(shape_.extent.pixels()) * (channel.channel().type == Imf::HALF ? 2 : 4);
        if (stored_bytes > greatest_exr_ratio(compression) * static_cast<double>(file_bytes))
            damage_.note(ErrorKind::cut_short, fmt::format("cut short: {} bytes are too few for a picture of {}",
                                                           file_bytes, to_string(shape_)));
    }

    void read_row(std::size_t y, WritableBytes row) override {
        const auto decode = [&] {
            if (!part_) {
                row_.resize(row.size());
                part_.emplace(*input_.file, index_)
                    .setFrameBuffer(one_row_buffer(channels_, shape_.format, window_.min.x, row_.data()));
            }
            part_->readPixels(window_.min.y + static_cast<int>(y));
        };
        if (y >= damage_end_ && !damage_.attempt([&] { input_.errors.guard(decode); }))
            damage_end_ = (y / tile_rows_ + 1) * tile_rows_;
        if (y < damage_end_) return void(std::ranges::fill(row, 0));
        std::memcpy(row.data(), row_.data(), row.size());
    }

    ExrInput input_;
    Damage damage_;
    int index_;
    Imath::Box2i window_;
    std::vector<std::string> channels_;
    std::optional<Imf::InputPart> part_;
    std::vector<std::uint8_t> row_;
    std::size_t tile_rows_ = 1;
    /// The row after the last damaged chunk.
    std::size_t damage_end_ = 0;
};

}  // namespace

std::size_t exr_parts(const Source& source) {
    return ExrInput(source).file->parts();
}

std::unique_ptr<PictureReader> open_exr(const Source& source, std::size_t part, const PictureReadOptions& options) {
    return std::make_unique<ExrReader>(source, static_cast<int>(part), options);
}

}  // namespace pelwave::detail
