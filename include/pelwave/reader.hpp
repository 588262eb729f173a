#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include <pelwave/export.hpp>
#include <pelwave/inspect.hpp>
#include <pelwave/stream.hpp>

namespace pelwave {

namespace detail {
class OpenFile;
}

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
};

struct ReaderOptions {
    /// Gives the best picture that a truncated file allows, or one that lacks nearly all its packets, with a warning in
    /// place of an error.
    bool partial = false;
    ParseLimits limits{};
};

/// An open JPEG 2000 file, for any number of requests. Opening parses the boxes and the main header, and throws if they
/// are bad. Tile and packet indexes are kept as they are learnt. It needs no device, is thread-safe, and copies share
/// it.
class PELWAVE_API Reader {
public:
    explicit Reader(const std::filesystem::path& path, const ReaderOptions& options = {});
    /// The bytes must outlive the reader.
    explicit Reader(ByteSpan bytes, const ReaderOptions& options = {});
    /// Unless the source `is_local`, it is read in few, joined ranges, by one thread at a time, through a cache.
    explicit Reader(std::shared_ptr<const Source> source, const ReaderOptions& options = {});

    /// What the boxes and the main header say, which leaves out `plt` and `tile_parts`. It reads nothing.
    [[nodiscard]] FileInfo header() const;

    /// As `decoded_info`: the extent, channels and metadata are those that decoding the selection gives.
    [[nodiscard]] FileInfo info(const Selection& selection = {}) const;

    [[nodiscard]] detail::OpenFile& file() const { return *file_; }

private:
    std::shared_ptr<detail::OpenFile> file_;
};

}  // namespace pelwave
