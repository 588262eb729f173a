#pragma once

#include <pelwave/inspect.hpp>
#include <pelwave/y4m.hpp>

#include "io/mxf/klv.hpp"

// The header metadata and the index of a track that is written.
namespace pelwave::detail::mxf {

constexpr std::uint32_t body_stream = 1, index_stream = 0x81;
/// The end of its packets' key: the first and only picture, which is a codestream.
constexpr std::uint32_t picture_track_number = 0x15010801;

/// The segments of a main header that a descriptor repeats, without their markers and lengths.
struct MainSegments {
    /// Throws unless it is a raw codestream.
    explicit MainSegments(ByteSpan codestream);

    std::string siz, cod, qcd, cap;

    bool operator==(const MainSegments&) const = default;
};

struct TrackDescription {
    FileInfo frame;
    MainSegments segments;
    /// With a rate.
    VideoTags tags;
    /// In UTC, as MXF has it.
    std::string time;
    /// Random. Every identifier in the file is made of it.
    std::string seed;
};

/// With the operational pattern and the essence containers.
Partition header_partition(const TrackDescription& track);
/// The primer and the sets. They have the same length whatever the duration is.
std::string header_metadata(const TrackDescription& track, std::optional<std::uint64_t> duration);
/// For the frames from `first` on, which start at those offsets of the essence's stream.
std::string index_segments(const TrackDescription& track, std::uint64_t first, std::span<const std::uint64_t> offsets);

}  // namespace pelwave::detail::mxf
