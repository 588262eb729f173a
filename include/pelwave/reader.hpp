#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include <pelwave/export.hpp>
#include <pelwave/inspect.hpp>
#include <pelwave/stream.hpp>
#include <pelwave/tiled_picture.hpp>

namespace pelwave {

namespace detail {
class OpenFile;
class OpenTiles;
class TileContainer;
}  // namespace detail

/// How far the boxes are applied to the samples.
enum class Colours : std::uint8_t {
    channels,    ///< Through any palette, with the colours first and in order, then alpha. Nothing is rescaled.
    components,  ///< As the codestream has them.
    srgb,        ///< The finished picture: 8-bit sRGB, with straight alpha if the file has alpha.
};

/// What is wanted of a file. `DecodeOptions` explains the fields.
struct Selection {
    bool planar = false;
    int reduce = 0;
    std::optional<Box> region = std::nullopt;
    std::optional<int> layers = std::nullopt;
    Colours colours = Colours::channels;
    std::vector<int> components{};
    std::string output_colour{};
    int output_bits = 0;
    bool output_ycbcr = false;

    /// Whether it asks for the finished picture, in sRGB or in other colours.
    [[nodiscard]] bool is_finished() const { return colours == Colours::srgb || !output_colour.empty(); }
    bool operator==(const Selection&) const = default;
};

struct ReaderOptions {
    /// Gives the best picture that a truncated file allows, or one that lacks nearly all its packets, with a warning in
    /// place of an error.
    bool partial = false;
    ParseLimits limits{};
    /// They take the place of the colours and the metadata in the boxes.
    std::shared_ptr<const ContainerLabels> labels = nullptr;
    /// The least that is read at once from a source that is not local.
    std::size_t read_ahead_bytes = 64 << 10;
    /// Leaves out the inverse RCT or ICT, so that the first three components come as luma and chroma.
    bool skip_colour_transform = false;
    /// For a file that is opened anew for each tile. Without TLM, the first request reads no further than its tiles, if
    /// each declares a single tile-part. Damage after them goes unnoticed.
    bool skip_later_tiles = false;
};

/// An open JPEG 2000 file, for any number of requests. Opening parses the boxes and the main header, and throws if they
/// are bad. Tile and packet indexes are kept as they are learnt. It needs no device, is thread-safe, and copies share
/// it.
///
/// It also opens a TIFF of JPEG 2000 tiles, such as a slide. A reduction then starts from the nearest level of the
/// pyramid, and tiles of 8-bit Y'CbCr give RGB. And it opens OpenEXR with HTJ2K or LJ2K, whose chunks are its tiles.
class PELWAVE_API Reader {
public:
    explicit Reader(const std::filesystem::path& path, const ReaderOptions& options = {});
    /// The bytes must outlive the reader.
    explicit Reader(ByteSpan bytes, const ReaderOptions& options = {});
    /// Unless the source `is_local`, it is read in few, joined ranges, by one thread at a time, through a cache.
    explicit Reader(std::shared_ptr<const Source> source, const ReaderOptions& options = {});

    explicit Reader(TiledPicture picture, const ReaderOptions& options = {});

    /// What the boxes and the main header say, which leaves out `plt` and `tile_parts`. It reads nothing.
    [[nodiscard]] FileInfo header() const;

    /// As `decoded_info`: the extent, channels and metadata are those that decoding the selection gives.
    [[nodiscard]] FileInfo info(const Selection& selection = {}) const;

    /// Throws for a picture whose tiles are codestreams of their own.
    [[nodiscard]] ComponentCodingInfo coding(std::size_t component) const;

    /// The pictures of a TIFF, such as the channels and slices of an OME-TIFF, or the parts of an OpenEXR file. A
    /// reader starts at the first.
    [[nodiscard]] std::size_t page_count() const;
    [[nodiscard]] Reader page(std::size_t index) const;

    /// One of `FileInfo::pyramid` as the full size, for regions in its own pixels and for factors other than 2.
    [[nodiscard]] Reader level(std::size_t index) const;

    /// A reader has one of the two. `file` throws for a tiled picture.
    [[nodiscard]] const detail::OpenTiles* tiles() const { return tiles_.get(); }
    [[nodiscard]] detail::OpenFile& file() const;

private:
    std::shared_ptr<detail::OpenFile> file_;
    std::shared_ptr<const detail::TileContainer> container_;
    std::shared_ptr<const detail::OpenTiles> tiles_;
};

}  // namespace pelwave
