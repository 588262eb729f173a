#include <ImfChannelList.h>
#include <ImfInputPart.h>
#include <ImfPartType.h>
#include <ImfStandardAttributes.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <set>

#include "io/damage.hpp"
#include "io/exr/exr_input.hpp"
#include "io/formats.hpp"
#include "io/lost_names.hpp"
#include "io/primaries.hpp"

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
        if (header.hasType() && Imf::isDeepData(header.type()))
            fail(ErrorKind::unsupported, "deep OpenEXR is not supported (oiiotool can flatten it)");
        if (!input_.file->partComplete(part))
            damage_.note(ErrorKind::cut_short, "cut short: the OpenEXR file was never finished");
        window_ = header.dataWindow();
        order_channels(header.channels());
        const Extent extent{static_cast<std::size_t>(window_.size().x) + 1,
                            static_cast<std::size_t>(window_.size().y) + 1};
        shape_ = picture_shape(extent, common_format(header.channels()), channels_.size());
        check_size(header, source.size());
        read_attributes(header);
    }

private:
    /// Colours, alpha, and then the others by name.
    void order_channels(const Imf::ChannelList& list) {
        std::set<std::string> others;
        for (auto channel = list.begin(); channel != list.end(); ++channel) {
            if (channel.channel().xSampling != 1 || channel.channel().ySampling != 1)
                fail(ErrorKind::unsupported,
                     "OpenEXR with subsampled channels, such as luminance and chroma, is not supported (oiiotool makes "
                     "RGB of it)");
            others.insert(channel.name());
        }
        if (others.empty()) fail(ErrorKind::corrupt, "corrupt OpenEXR: it has no channels");
        const auto take = [&](const std::string& name) {
            if (others.erase(name) > 0) channels_.push_back(name);
        };
        const bool has_alpha = others.size() > 1 && others.erase("A") > 0;
        for (const char* name : {"R", "G", "B"}) take(name);
        if (channels_.empty()) take("Y");
        const bool is_grey = channels_ == std::vector<std::string>{"Y"};
        const bool has_colours = channels_.size() == 3 || is_grey;
        if (has_colours && has_alpha) channels_.emplace_back("A");
        std::size_t first_named = has_colours ? channels_.size() : 0;
        channels_.insert(channels_.end(), others.begin(), others.end());
        metadata_.colour_space = is_grey || channels_.size() == 1 ? ColourSpace::grey
                                 : has_colours                    ? ColourSpace::rgb
                                                                  : ColourSpace::other;
        while (first_named < channels_.size() && channels_[first_named] == plain_channel_name(first_named))
            ++first_named;
        const bool loses_names = first_named < channels_.size();
        if (!has_colours && has_alpha) channels_.emplace_back("A");
        if (has_alpha) metadata_.alpha = Alpha::premultiplied;
        if (loses_names)
            warnings_.push_back("the channels' names are not carried over; their order is " + listed(channels_));
    }

    Format common_format(const Imf::ChannelList& list) {
        std::set<Imf::PixelType> types;
        for (const std::string& name : channels_) types.insert(list[name].type);
        if (types.size() > 1 && types.contains(Imf::UINT))
            fail(ErrorKind::unsupported,
                 "OpenEXR with channels of both integers and floats is not supported (oiiotool can pick channels)");
        if (types.size() > 1) warnings_.emplace_back("the half channels are widened to the 32 bits of the others");
        return Format(types.contains(Imf::UINT)    ? SampleType::u32
                      : types.contains(Imf::FLOAT) ? SampleType::f32
                                                   : SampleType::f16);
    }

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
        for (const std::string& name : channels_)
            stored_bytes +=
                static_cast<double>(shape_.extent.pixels()) * (header.channels()[name].type == Imf::HALF ? 2 : 4);
        if (stored_bytes > greatest_exr_ratio(compression) * static_cast<double>(file_bytes))
            damage_.note(ErrorKind::cut_short, fmt::format("cut short: {} bytes are too few for a picture of {}",
                                                           file_bytes, to_string(shape_)));
    }

    /// The format's samples are linear light.
    bool describe_colour(const Imf::Chromaticities& stated) {
        const auto& [red, green, blue, white] = stated;
        const auto primaries = primaries_at({white.x, white.y, red.x, red.y, green.x, green.y, blue.x, blue.y});
        if (!primaries || metadata_.colour_space == ColourSpace::other) return primaries == ColourPrimaries::bt709;
        metadata_.colour = ColourDescription{*primaries, TransferCurve::linear};
        return true;
    }

    void read_attributes(const Imf::Header& header) {
        // These say how the samples are stored, or name only the writer.
        std::set<std::string> no_loss{
            "channels",  "chunkCount", "compression", "dataWindow", "displayWindow", "dwaCompressionLevel",
            "lineOrder", "preview",    "tiles",       "type",       "version",       "Software",
            "software",  "writer"};
        if (header.screenWindowCenter() == Imath::V2f(0, 0)) no_loss.insert("screenWindowCenter");
        if (header.screenWindowWidth() == 1) no_loss.insert("screenWindowWidth");
        const double aspect = header.pixelAspectRatio();
        if (Imf::hasXDensity(header) && std::isnormal(Imf::xDensity(header)) && Imf::xDensity(header) > 0) {
            const double across = Imf::xDensity(header) / metres_per_inch;
            metadata_.resolution = Resolution{across, across * aspect};
            no_loss.insert("xDensity");
        }
        if (aspect == 1 || metadata_.resolution) no_loss.insert("pixelAspectRatio");
        if (Imf::hasChromaticities(header) && describe_colour(Imf::chromaticities(header)))
            no_loss.insert("chromaticities");
        LostNames lost;
        if (window_ != header.displayWindow() || window_.min != Imath::V2i(0, 0))
            lost.add("the place of the pixels in the display window");
        for (auto attribute = header.begin(); attribute != header.end(); ++attribute) {
            if (!no_loss.contains(attribute.name())) lost.add(attribute.name());
        }
        lost.warn(warnings_);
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
