// OpenEXR with HTJ2K or LJ2K. A chunk is a short header that orders the channels, and then a codestream. One that
// compression would not shorten holds its samples as they are.

#include <algorithm>
#include <cmath>
#include <cstring>

#include <pelwave/sample_type.hpp>

#include "codestream/tile_container.hpp"
#include "support/arithmetic.hpp"
#include "support/fail.hpp"

namespace pelwave::detail::exr {

namespace {

/// LJ2K pads a chunk until its sides are one more than a multiple of this.
constexpr std::size_t lj2k_alignment = 32;

std::uint32_t float_bits_of_half(std::uint32_t half) {
    const std::uint32_t exponent = half >> 10 & 31, fraction = half & 0x3FF;
    const std::uint32_t magnitude = exponent == 0
                                        ? std::bit_cast<std::uint32_t>(std::ldexp(static_cast<float>(fraction), -24))
                                        : (exponent == 31 ? 255 : exponent + 112) << 23 | fraction << 13;
    return (half & 0x8000) << 16 | magnitude;
}

/// Those of one part. It is thread-safe.
class Chunks {
public:
    Chunks(std::shared_ptr<const Source> source, const File& file, std::size_t index)
        : picture(file.parts[index].picture()),
          source_(std::move(source)),
          compression_(file.parts[index].compression()) {
        const Part& part = file.parts[index];
        const std::string window = part.value("dataWindow", "box2i"), tiles = part.value("tiles", "tiledesc");
        const auto side = [&](std::size_t offset) {
            const auto edge = [&](std::size_t at) {
                return std::int64_t{static_cast<std::int32_t>(number_at(window, at))};
            };
            return static_cast<std::size_t>(std::max<std::int64_t>(edge(offset + 8) - edge(offset) + 1, 0));
        };
        extent = {side(0), side(4)};
        tile = tiles.empty() ? Extent{extent.width, compression_ == htj2k_32 ? 32U : 256U}
                             : Extent{number_at(tiles, 0), number_at(tiles, 4)};
        const auto [least, most] = std::minmax({extent.width, extent.height, tile.width, tile.height});
        if (window.size() != 16 || least == 0 || most > INT32_MAX)
            fail(ErrorKind::corrupt, "corrupt OpenEXR: its window or its tiles have no size");
        // The part's number, the chunk's row or a tile's place and level, and its size.
        prefix_bytes_ = ((file.version & multi_part) != 0 ? 4 : 0) + (tiles.empty() ? 4 : 16) + 4;

        std::uint64_t table = file.end;
        for (const Part& earlier : std::span(file.parts).first(index))
            table += 8 * number_at(earlier.value("chunkCount", "int"), 0);
        // Any smaller levels follow those of the full size.
        const std::uint64_t count = divide_up(extent.width, tile.width) * divide_up(extent.height, tile.height);
        if (table > source_->size() || count > (source_->size() - table) / 8)
            fail(ErrorKind::cut_short, "cut short: the OpenEXR file ends in its table of chunks");
        offsets_ = ByteReader(*source_, {table, table + 8 * count}, "the table of chunks").text(8 * count);
        find_components();
    }

    [[nodiscard]] std::vector<std::uint8_t> codestream(std::size_t chunk) const {
        const ByteRange range = find(chunk);
        if (is_stored(chunk, range)) return {};
        ByteReader in(*source_, range, "a chunk");
        if (read_components(in) != components)
            fail(ErrorKind::unsupported, "the chunks order their channels differently");
        std::vector<std::uint8_t> bytes(in.left());
        if (bytes.empty()) fail(ErrorKind::corrupt, "corrupt OpenEXR: a chunk has no codestream");
        source_->read(in.position(), bytes);
        return bytes;
    }

    /// Each row has those of all channels, one after the other.
    [[nodiscard]] std::optional<HostImage> samples(std::size_t chunk) const {
        const ByteRange range = find(chunk);
        if (!is_stored(chunk, range)) return std::nullopt;
        const Extent size = extent_of(chunk);
        HostImage planes({size, Format(picture.type), static_cast<int>(components.size())});
        const std::vector<int> plane_of = inverse_of_components();
        ByteReader in(*source_, range, "a chunk");
        for (std::size_t y = 0; y < size.height; ++y) {
            for (std::size_t channel = 0; channel < components.size(); ++channel) {
                const SampleType type = picture.channels[channel].type;
                const std::string row = in.text(size.width * size_of(type));
                std::byte* const target = planes.view().row(y, plane_of[channel]);
                if (type == picture.type) std::memcpy(target, row.data(), row.size());
                for (std::size_t x = 0; type != picture.type && x < size.width; ++x) {
                    const std::uint32_t bits = float_bits_of_half(number_at(row, 2 * x, 2));
                    std::memcpy(target + 4 * x, &bits, 4);
                }
            }
        }
        return planes;
    }

    /// For each of the file's channels, its component.
    [[nodiscard]] std::vector<int> inverse_of_components() const {
        std::vector<int> inverse(components.size());
        for (int component = 0; component < std::ssize(components); ++component)
            inverse[components[component]] = component;
        return inverse;
    }

    const Picture picture;
    Extent extent;
    Extent tile;
    /// For each component of the codestreams, its channel in the file.
    std::vector<int> components;

private:
    [[nodiscard]] Extent extent_of(std::size_t chunk) const {
        const std::size_t columns = divide_up(extent.width, tile.width);
        return {std::min(tile.width, extent.width - chunk % columns * tile.width),
                std::min(tile.height, extent.height - chunk / columns * tile.height)};
    }

    [[nodiscard]] ByteRange find(std::size_t chunk) const {
        const std::uint64_t offset = number_at(offsets_, 8 * chunk, 8);
        if (offset == 0 || offset > source_->size())
            fail(ErrorKind::cut_short, "cut short: the OpenEXR file lacks this chunk");
        ByteReader in(*source_, {offset, source_->size()}, "a chunk");
        return in.take(number_at(in.text(prefix_bytes_), prefix_bytes_ - 4));
    }

    [[nodiscard]] bool is_stored(std::size_t chunk, ByteRange range) const {
        std::size_t pixel_bytes = 0;
        for (const Channel& channel : picture.channels) pixel_bytes += size_of(channel.type);
        return range.size() % pixel_bytes == 0 && range.size() / pixel_bytes == extent_of(chunk).pixels();
    }

    [[nodiscard]] std::vector<int> read_components(ByteReader& in) const {
        const std::string magic = in.text(2);
        if (magic == "HT" && compression_ == lj2k) {
            fail(ErrorKind::unsupported,
                 "LJ2K as OpenEXR 3.5.0 and 3.5.1 wrote it is not supported (a later exrmetrics rewrites it)");
        }
        if (magic != (compression_ == lj2k ? "HL" : "HT"))
            fail(ErrorKind::corrupt, "corrupt OpenEXR: a chunk is not HTJ2K");
        ByteReader header(*source_, in.take(in.u32()), "a chunk's header");
        std::vector<int> channels(header.u16());
        for (int& channel : channels) channel = header.u16();
        std::vector<int> sorted = channels, all = picture.order;
        std::ranges::sort(sorted);
        std::ranges::sort(all);
        if (sorted != all) fail(ErrorKind::corrupt, "corrupt OpenEXR: a chunk has other channels than its header");
        return channels;
    }

    /// A damaged chunk must not spoil the others.
    void find_components() {
        components = picture.order;
        for (std::size_t chunk = 0; chunk < offsets_.size() / 8; ++chunk) {
            try {
                const ByteRange range = find(chunk);
                if (is_stored(chunk, range)) continue;
                ByteReader in(*source_, range, "a chunk");
                components = read_components(in);
                return;
            } catch (const Error& error) {
                if (!is_damage(error)) throw;
            }
        }
    }

    std::shared_ptr<const Source> source_;
    int compression_;
    std::size_t prefix_bytes_ = 0;
    std::string offsets_;
};

class ExrContainer final : public TileContainer {
public:
    explicit ExrContainer(std::shared_ptr<const Source> source) : source_(std::move(source)), file_(*source_) {}

    [[nodiscard]] std::size_t page_count() const override { return file_.parts.size(); }

    [[nodiscard]] TiledPicture page(std::size_t index) const override {
        const int compression = file_.parts[index].compression();
        if (!is_jpeg2000(compression))
            fail(ErrorKind::unsupported,
                 "not JPEG 2000: this OpenEXR has another compression (convert and encode read it)");
        const auto chunks = std::make_shared<const Chunks>(source_, file_, index);
        const Picture& picture = chunks->picture;
        TiledPicture tiled{.levels = {{chunks->extent, chunks->tile, std::bind_front(&Chunks::codestream, chunks),
                                       std::bind_front(&Chunks::samples, chunks)}},
                           .metadata = picture.metadata,
                           .file_format = "OpenEXR",
                           .bytes = source_->size(),
                           .warnings = picture.warnings,
                           .padding = compression == lj2k ? lj2k_alignment - 1 : 0};
        if (chunks->components != picture.order) {
            const std::vector<int> component_of = chunks->inverse_of_components();
            for (const int channel : picture.order) tiled.order.push_back(component_of[channel]);
        }
        tiled.widens_halves =
            std::ranges::any_of(picture.channels, [&](const Channel& one) { return one.type != picture.type; });
        return tiled;
    }

private:
    std::shared_ptr<const Source> source_;
    File file_;
};

}  // namespace

}  // namespace pelwave::detail::exr

namespace pelwave {

std::shared_ptr<const detail::TileContainer> detail::open_exr_container(std::shared_ptr<const Source> source) {
    return std::make_shared<exr::ExrContainer>(std::move(source));
}

bool is_jpeg2000_exr(const Source& source) {
    return detail::is_exr(source) && detail::exr::is_jpeg2000(detail::exr::File(source).parts[0].compression());
}

}  // namespace pelwave
