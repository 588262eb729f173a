#include <algorithm>
#include <cmath>
#include <ctime>
#include <random>
#include <set>
#include <utility>

#include <pelwave/mxf.hpp>

#include "colour/colorimetry.hpp"
#include "io/mxf/colour_labels.hpp"
#include "io/mxf/header_sets.hpp"
#include "io/mxf/track_rules.hpp"
#include "support/fail.hpp"

namespace pelwave {

using namespace detail;
using namespace detail::mxf;

namespace {

std::string time_now() {
    const std::time_t now = std::time(nullptr);
    std::tm utc{};
    gmtime_r(&now, &utc);
    std::string time = big_endian(1900 + utc.tm_year, 2);
    for (const int field : {utc.tm_mon + 1, utc.tm_mday, utc.tm_hour, utc.tm_min, utc.tm_sec, 0})
        time += big_endian(field, 1);
    return time;
}

std::string random_seed() {
    std::random_device random;
    std::string seed;
    while (seed.size() < 16) seed += big_endian(random(), 4);
    return seed;
}

Ratio track_rate(Ratio rate, bool is_dcp, std::vector<std::string>& warnings) {
    if (!rate.is_known()) {
        warnings.emplace_back(
            "the frames state no rate, so the track has 24 a second, unless the option rate says otherwise");
        return {24, 1};
    }
    const auto whole = static_cast<std::uint32_t>(std::max(std::lround(rate.value()), 1L));
    if (is_dcp && rate.value() != whole) {
        warnings.push_back(
            fmt::format("a DCP has a whole rate, so {:.5g} frames a second play at {}; the sound must follow",
                        rate.value(), whole));
    }
    return is_dcp || rate.value() == whole ? Ratio{whole, 1} : rate;
}

/// A descriptor must state them.
ColourDescription track_colours(const FileInfo& frame, const VideoTags& tags, std::vector<std::string>& warnings) {
    const std::optional<ColourDescription> stated = colour_of(tags) ? colour_of(tags) : frame.metadata.colour;
    if (!stated) {
        const bool is_ycbcr =
            frame.metadata.colour_space == ColourSpace::sycc ||
            (frame.components.size() >= 3 && frame.components[1].extent != frame.components[0].extent);
        warnings.emplace_back(
            "the frames do not state their colours, so the track says BT.709, unless the option input_colour says "
            "otherwise");
        const bool is_full = !is_ycbcr || std::ranges::count(tags.extensions, "XCOLORRANGE=FULL") > 0;
        return named_colour("rec709", is_ycbcr, is_full);
    }
    if (label_of(primaries_labels, stated->primaries).empty() || label_of(transfer_labels, stated->transfer).empty())
        warnings.push_back(fmt::format("the track's header has no labels for its colours ({})", to_string(*stated)));
    return *stated;
}

TrackDescription describe_track(ByteSpan codestream, const VideoTags& given, std::vector<std::string>& warnings) {
    TrackDescription track{
        .frame = {}, .segments = MainSegments(codestream), .tags = {}, .time = time_now(), .seed = random_seed()};
    const FileInfo& frame = track.frame = inspect(MemorySource(codestream));
    constexpr std::size_t most_components = 4;
    if (frame.components.size() > most_components || frame.components[0].bits > 16 || frame.components[0].is_signed)
        fail(ErrorKind::unsupported, "an MXF track holds up to four components of up to 16 unsigned bits");

    VideoTags& tags = track.tags = find_video_comment(frame.comments).value_or(VideoTags());
    tags.rate = track_rate(given.rate.is_known() ? given.rate : tags.rate, is_cinema(frame), warnings);
    if (given.interlacing != Interlacing::unknown) tags.interlacing = given.interlacing;
    if (given.pixel_aspect.is_known()) tags.pixel_aspect = given.pixel_aspect;
    if (colour_of(given)) set_colour(tags, colour_of(given));
    set_colour(tags, is_cinema(frame) ? cinema_colour : track_colours(frame, tags, warnings));
    if (is_cinema(frame) && std::exchange(tags.interlacing, Interlacing::progressive) > Interlacing::progressive)
        warnings.emplace_back("the frames are interlaced, and a cinema shows them as they are");
    return track;
}

}  // namespace

class MxfWriter::Track {
public:
    Track(Sink& sink, TrackDescription description) : sink_(sink), description_(std::move(description)) {
        partitions_.push_back(header_partition(description_));
        put(header(std::nullopt));
    }

    void add(ByteSpan codestream, std::vector<std::string>& warnings) {
        check(codestream, warnings);
        // IMF's partitions are indexed one by one, and a DCP has a single one.
        constexpr double partition_seconds = 60;
        if (!is_dcp() && static_cast<double>(offsets_.size()) >= partition_seconds * description_.tags.rate.value())
            put_index(PartitionKind::body);
        if (offsets_.empty())
            put_partition({.kind = PartitionKind::body, .body_offset = body_bytes_, .body_stream = body_stream});

        const std::string start =
            packet_start(label(key::picture).substr(0, 12) + big_endian(picture_track_number, 4), codestream.size());
        put(start);
        put(codestream);
        offsets_.push_back(std::exchange(body_bytes_, body_bytes_ + start.size() + codestream.size()));
        ++frames_;
    }

    void finish() {
        if (!is_dcp()) put_index(PartitionKind::body);
        put_index(PartitionKind::footer, sink_.can_overwrite() ? "" : header_metadata(description_, frames_));

        std::string list;
        for (const Partition& partition : partitions_)
            list += big_endian(partition.body_stream, 4) + big_endian(partition.place, 8);
        const std::string start = packet_start(label(key::random_index), list.size() + 4);
        put(start + list + big_endian(start.size() + list.size() + 4, 4));
        if (!sink_.can_overwrite()) return;

        for (Partition& partition : partitions_) {
            partition.footer = partitions_.back().place;
            sink_.overwrite(partition.place,
                            as_byte_span(partition.place == 0 ? header(frames_) : packet_of(partition)));
        }
    }

private:
    [[nodiscard]] bool is_dcp() const { return is_cinema(description_.frame); }

    void put(ByteSpan bytes) {
        sink_.write(bytes);
        size_ += bytes.size();
    }
    void put(const std::string& bytes) { put(as_byte_span(bytes)); }

    /// Other programs add to a header in place, and need room for that.
    [[nodiscard]] std::string header(std::optional<std::uint64_t> duration) const {
        constexpr std::size_t header_room = 16384;
        Partition partition = partitions_[0];
        partition.is_closed = duration.has_value();
        partition.header_bytes = header_room - packet_of(partition).size();
        std::string bytes = packet_of(partition) + header_metadata(description_, duration);
        const std::string fill = label(key::fill);
        bytes += packet_start(fill, header_room - bytes.size() - packet_start(fill, 0).size());
        bytes.resize(header_room);
        return bytes;
    }

    void put_partition(Partition partition) {
        partition.minor_version = partitions_[0].minor_version;
        partition.operational_pattern = partitions_[0].operational_pattern;
        partition.containers = partitions_[0].containers;
        partition.place = size_;
        partition.previous = partitions_.back().place;
        if (partition.kind == PartitionKind::footer) partition.footer = size_;
        put(packet_of(partitions_.emplace_back(std::move(partition))));
    }

    /// A partition that indexes the frames since the last one, if there are any.
    void put_index(PartitionKind kind, const std::string& metadata = "") {
        const std::string segments = index_segments(description_, frames_ - offsets_.size(), offsets_);
        put_partition({.kind = kind,
                       .header_bytes = metadata.size(),
                       .index_bytes = segments.size(),
                       .index_stream = segments.empty() ? 0 : index_stream});
        put(metadata + segments);
        offsets_.clear();
    }

    void check(ByteSpan codestream, std::vector<std::string>& warnings) {
        const auto warn_once = [&](const std::string& warning) {
            if (warned_.insert(warning).second) warnings.push_back(warning);
        };
        const MainSegments segments(codestream);
        // All of SIZ but its first field, which is the profile.
        const auto grid_of = [](const std::string& siz) { return siz.substr(std::min<std::size_t>(siz.size(), 2)); };
        if (grid_of(segments.siz) != grid_of(description_.segments.siz))
            fail(ErrorKind::unsupported, "frame {} has another size, depth or tiling than the track's first", frames_);
        if (segments != description_.segments)
            warn_once("asdcplib refuses a track whose main header changes between frames");
        if (codestream.size() <= largest_frame_) return;

        largest_frame_ = codestream.size();
        const FileInfo frame = inspect(MemorySource(codestream));
        const ProfileCheck result = check_profile(frame, description_.tags.rate.value(), true);
        for (const std::string& rule : result.broken_rules) warn_once(rule);
        for (const std::string& rule : track_faults(result.profile, frame, description_.tags)) warn_once(rule);
    }

    Sink& sink_;
    const TrackDescription description_;
    std::vector<Partition> partitions_;
    std::uint64_t size_ = 0;
    std::uint64_t body_bytes_ = 0;
    std::uint64_t frames_ = 0;
    /// Where the frames that are not yet indexed start in the essence's stream.
    std::vector<std::uint64_t> offsets_;
    std::size_t largest_frame_ = 0;
    std::set<std::string> warned_;
};

MxfWriter::MxfWriter(Sink& sink, VideoTags tags) : sink_(&sink), tags_(std::move(tags)) {}
MxfWriter::MxfWriter(MxfWriter&&) noexcept = default;
MxfWriter& MxfWriter::operator=(MxfWriter&&) noexcept = default;
MxfWriter::~MxfWriter() = default;

std::vector<std::string> MxfWriter::add(ByteSpan codestream) {
    if (sink_ == nullptr) fail(ErrorKind::argument, "the track is finished");
    std::vector<std::string> warnings;
    if (!track_) track_ = std::make_unique<Track>(*sink_, describe_track(codestream, tags_, warnings));
    track_->add(codestream, warnings);
    return warnings;
}

void MxfWriter::finish() {
    if (!track_) fail(ErrorKind::argument, "a track is finished once, after at least one frame");
    sink_ = nullptr;
    std::exchange(track_, nullptr)->finish();
}

}  // namespace pelwave
