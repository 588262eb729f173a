#include <algorithm>
#include <array>
#include <mutex>

#include <pelwave/decoder.hpp>
#include <pelwave/encoder.hpp>
#include <pelwave/mxf.hpp>

#include "codestream/parameters.hpp"
#include "io/mxf/frame_index.hpp"
#include "io/mxf/track_metadata.hpp"
#include "io/mxf/track_rules.hpp"
#include "io/sources.hpp"
#include "support/fail.hpp"

namespace pelwave {

using namespace detail;

namespace {

/// Where a second codestream starts within a packet, or else its end.
std::uint64_t second_codestream_in(const Source& source, ByteRange packet) {
    ByteReader in(source, packet, "a codestream");
    if (in.u16() != marker::soc) return packet.end;
    for (int code = in.u16(); code != marker::eoc; code = in.u16()) {
        const std::uint64_t start = in.position() - 2;
        std::uint64_t length = 2 + in.u16();
        if (code == marker::sot) length = in.number(6) & UINT32_MAX;
        if (length < 4 || length > packet.end - start - 2) return packet.end;
        in.seek(start + length);
    }
    // Some writers pad the first.
    while (in.left() >= 4) {
        if (in.take_marker(marker::soc)) return in.position() - 2;
        if (in.byte() != 0) break;
    }
    return packet.end;
}

/// Makes frames of fields. They are coded again, which is quick and gives them every selection and output.
class Weaver {
public:
    explicit Weaver(const Device& device) : decoder_(device), encoder_(device, {.colour_transform = false}) {}

    /// The upper field comes first.
    Codestream weave(const std::array<Reader, 2>& fields) {
        const Selection as_coded{.colours = Colours::components};
        std::vector<HostImage> planes;
        std::array<WritableFrame, 2> targets;
        Frame frame;
        for (const ComponentInfo& component : fields[0].info(as_coded).channels) {
            const Shape field{component.extent, Format::integer(component.bits, component.is_signed)};
            const HostImage& plane =
                planes.emplace_back(Shape{{field.extent.width, 2 * field.extent.height}, field.format});
            const Pitches every_other_row{Bytes(static_cast<std::ptrdiff_t>(2 * field.row_bytes()))};
            targets[0].planes.emplace_back(WritableView(plane.bytes(), field, every_other_row));
            targets[1].planes.emplace_back(
                WritableView(plane.bytes().subspan(field.row_bytes()), field, every_other_row));
            frame.planes.emplace_back(plane.view());
            frame.subsampling.push_back(component.subsampling);
        }
        const std::array requests{DecodeRequest{fields[0], as_coded, targets[0]},
                                  DecodeRequest{fields[1], as_coded, targets[1]}};
        for (const DecodeResult& result : decoder_.run_batch(requests)) result.throw_if_failed();
        return encoder_.encode(frame, {ColourSpace::other});
    }

private:
    Decoder decoder_;
    Encoder encoder_;
};

}  // namespace

struct MxfTrack::Content {
    Content(std::shared_ptr<const Source> file, ReaderOptions chosen)
        : source(std::move(file)), options(std::move(chosen)), metadata(*source), index(*source, metadata.duration()) {
        if (index.count() == 0)
            throw index.break_off.value_or(Error(ErrorKind::corrupt, "the MXF track has no frames"));
        const ByteRange packet = index.packet(0);
        const FileInfo first = Reader(part_of(packet), options).header();

        header.has_fields = metadata.stores_fields(first);
        header.is_stereoscopic = metadata.is_stereoscopic;
        has_fields_in_one_packet = header.has_fields && second_codestream_in(*source, packet) != packet.end;
        if (header.is_stereoscopic || (header.has_fields && !has_fields_in_one_packet)) packets_a_frame = 2;
        header.frames = index.count() / packets_a_frame;
        header.tags = metadata.tags(first, header.has_fields && packets_a_frame == 2 && index.per_edit_unit() == 1U);
        header.asset_id = metadata.asset_id;
        const std::string& pattern = metadata.first_partition.operational_pattern;
        if (mxf::is_label(pattern, mxf::op1a_label)) header.operational_pattern = "OP1a";
        if (mxf::is_label(pattern, mxf::op_atom_label)) header.operational_pattern = "OP-Atom";
        note_losses();

        std::optional<Metadata> colours = metadata.colours(first);
        if (!colours && header.has_fields) colours = first.metadata;
        if (colours && !options.labels) options.labels = std::make_shared<ContainerLabels>(std::move(*colours));
    }

    void note_losses() {
        if (metadata.has_other_essence) header.warnings.emplace_back("its sound and other tracks are passed over");
        if (header.is_stereoscopic)
            header.warnings.emplace_back("it is stereoscopic, and the right eye is passed over");
        const std::optional<std::uint64_t> duration = metadata.duration();
        const bool lacks_frames = duration && header.frames < *duration && index.per_edit_unit() != 1U;
        if (!index.break_off && !lacks_frames && header.frames > 0) return;

        const Error cause = index.break_off.value_or(Error(ErrorKind::corrupt, "corrupt MXF: frames are missing"));
        const std::string of_all = lacks_frames ? fmt::format(" of {}", *duration) : "";
        header.break_off.emplace(cause.kind(),
                                 fmt::format("{}; its whole frames are {}{}", cause.what(), header.frames, of_all));
        if (header.frames == 0) throw Error(*header.break_off);
    }

    [[nodiscard]] std::shared_ptr<const Source> part_of(ByteRange range) const {
        return std::make_shared<SourcePart>(source, range.begin, range.size());
    }

    Weaver& weaver_on(const Device& device) {
        const std::lock_guard lock(mutex);
        const auto found = std::ranges::find_if(weavers, [&](const auto& one) { return one.first == device; });
        return *(found != weavers.end() ? *found : weavers.emplace_back(device, std::make_unique<Weaver>(device)))
                    .second;
    }

    std::shared_ptr<const Source> source;
    ReaderOptions options;
    mxf::TrackMetadata metadata;
    mxf::FrameIndex index;
    TrackHeader header;
    std::size_t packets_a_frame = 1;
    bool has_fields_in_one_packet = false;

    std::mutex mutex;
    std::vector<std::pair<Device, std::unique_ptr<Weaver>>> weavers;
};

bool is_mxf(const Source& source) {
    std::array<std::uint8_t, 16> start{};
    read_or_zeros(source, 0, start);
    return mxf::Packet{{start.begin(), start.end()}, {}}.is_partition();
}

MxfTrack::MxfTrack(const std::filesystem::path& path, const ReaderOptions& options)
    : MxfTrack(std::make_shared<FileSource>(path), options) {}

MxfTrack::MxfTrack(std::shared_ptr<const Source> source, const ReaderOptions& options) {
    if (!source) fail(ErrorKind::argument, "a track needs a source");
    if (!is_mxf(*source)) fail(ErrorKind::unsupported, "not MXF: it does not start with a partition");
    content_ = std::make_shared<Content>(std::move(source), options);
}

const TrackHeader& MxfTrack::header() const {
    return content_->header;
}

const ReaderOptions& MxfTrack::reader_options() const {
    return content_->options;
}

std::shared_ptr<const Source> MxfTrack::codestream(std::size_t frame, int part) const {
    if (frame >= header().frames)
        fail(ErrorKind::argument, "there is no frame {}: the track has {}, counted from 0", frame, header().frames);
    if (part != 0 && (part != 1 || (!header().has_fields && !header().is_stereoscopic)))
        fail(ErrorKind::argument, "a frame of this track has no part {}", part);
    if (!content_->has_fields_in_one_packet)
        return content_->part_of(content_->index.packet(frame * content_->packets_a_frame + part));
    const ByteRange both = content_->index.packet(frame);
    const std::uint64_t middle = second_codestream_in(*content_->source, both);
    if (middle == both.end) fail(ErrorKind::corrupt, "corrupt MXF: frame {} has only one field", frame);
    return content_->part_of(part == 0 ? ByteRange{both.begin, middle} : ByteRange{middle, both.end});
}

Reader MxfTrack::frame(std::size_t index) const {
    if (header().has_fields) fail(ErrorKind::argument, "the track stores fields, and weaving them needs a device");
    return Reader(codestream(index), reader_options());
}

Reader MxfTrack::frame(std::size_t index, const Device& device) const {
    if (!header().has_fields) return frame(index);
    const int upper = content_->metadata.is_first_field_lower() ? 1 : 0;
    const Codestream woven = content_->weaver_on(device).weave(
        {Reader(codestream(index, upper), reader_options()), Reader(codestream(index, 1 - upper), reader_options())});
    return Reader(std::make_shared<OwnedSource>(MemorySource(woven.bytes())), reader_options());
}

ProfileCheck MxfTrack::check_profile() const {
    const std::size_t largest = std::min(content_->index.largest() / content_->packets_a_frame, header().frames - 1);
    const FileInfo frame = inspect(*codestream(largest), reader_options().limits, true);
    const Ratio rate = header().tags.rate;
    const double parts = header().has_fields || header().is_stereoscopic ? 2 : 1;
    ProfileCheck check =
        pelwave::check_profile(frame, rate.is_known() ? std::optional(parts * rate.value()) : std::nullopt, true);
    std::ranges::move(mxf::track_faults(check.profile, frame, header().tags), std::back_inserter(check.broken_rules));
    return check;
}

}  // namespace pelwave
