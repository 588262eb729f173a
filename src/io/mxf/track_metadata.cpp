#include "io/mxf/track_metadata.hpp"

#include <numeric>

#include "io/mxf/colour_labels.hpp"
#include "io/mxf/frame_index.hpp"
#include "io/mxf/items.hpp"
#include "io/mxf/track_rules.hpp"
#include "support/fail.hpp"

namespace pelwave::detail::mxf {
namespace {

bool has_mapping(std::string_view container, Mapping mapping) {
    return is_label(container, container_label) && static_cast<Mapping>(container[13]) == mapping;
}

Ratio ratio_in(std::uint64_t both) {
    return {static_cast<std::uint32_t>(both >> 32), static_cast<std::uint32_t>(both)};
}

/// Unknown if it does not fit.
Ratio lowest_terms(std::uint64_t above, std::uint64_t below) {
    const std::uint64_t common = std::max<std::uint64_t>(std::gcd(above, below), 1);
    if (std::max(above, below) / common > UINT32_MAX) return {};
    return {static_cast<std::uint32_t>(above / common), static_cast<std::uint32_t>(below / common)};
}

/// It is the second half of a package's UMID.
std::string uuid_text(std::string_view umid) {
    return fmt::format("{:08x}-{:04x}-{:04x}-{:04x}-{:012x}", number_in(umid, 16, 4), number_in(umid, 20, 2),
                       number_in(umid, 22, 2), number_in(umid, 24, 2), number_in(umid, 26, 6));
}

/// A file that was written as a stream has its final metadata in the footer.
std::optional<Partition> final_footer(const Source& source) {
    try {
        const std::vector<std::uint64_t> places = listed_partitions(source);
        if (places.empty()) return std::nullopt;
        const Partition footer = partition_at(source, places.back());
        return footer.is_closed && footer.header_bytes > 0 ? std::optional(footer) : std::nullopt;
    } catch (const Error& error) {
        if (!is_damage(error)) throw;
        return std::nullopt;
    }
}

}  // namespace

TrackMetadata::TrackMetadata(const Source& source) : first_partition(partition_at(source, 0)) {
    for (const std::string& container : first_partition.containers) {
        if (has_mapping(container, Mapping::encrypted))
            fail(ErrorKind::unsupported,
                 "the MXF track is encrypted (asdcp-unwrap -k takes its frames out, with the key)");
        has_other_essence |= !has_mapping(container, Mapping::jpeg2000) && !has_mapping(container, Mapping::several);
    }
    read_sets(source, first_partition.is_closed ? first_partition : final_footer(source).value_or(first_partition));

    const std::string container = descriptor_.bytes(item::essence_container.tag);
    if (container.empty()) {
        fail(ErrorKind::unsupported,
             "not JPEG 2000: the MXF file has no such pictures (FFmpeg turns other video into Y4M, with -f "
             "yuv4mpegpipe)");
    }
    constexpr char clip_wrapped = 2;
    if (container[14] == clip_wrapped)
        fail(ErrorKind::unsupported, "clip-wrapped MXF is not supported (bmxtranswrap wraps it by frames)");
    if (file_package_) asset_id = uuid_text(file_package_->bytes(item::package_id.tag));
}

void TrackMetadata::read_sets(const Source& source, const Partition& partition) {
    const std::uint64_t end = partition.content + partition.header_bytes;
    for (std::uint64_t place = partition.content; place < end;) {
        const Packet packet = packet_at(source, place);
        place = packet.value.end;
        if (packet.is(key::picture)) break;
        if (!packet.is(key::metadata_set)) continue;
        const Items items(value_of(source, packet));
        const auto kind = static_cast<SetKind>(packet.key[14]);
        is_stereoscopic |= kind == SetKind::stereoscopic_descriptor;
        if (kind == SetKind::source_package && !file_package_) file_package_ = items;
        const bool is_picture_track = kind == SetKind::track && items.number(item::track_number.tag) >> 24 == 0x15;
        if (is_picture_track && edit_rate_ == 0) edit_rate_ = items.number(item::edit_rate.tag);

        const bool is_picture = kind == SetKind::cdci_descriptor || kind == SetKind::rgba_descriptor;
        if (!is_picture || descriptor_.has(item::essence_container.tag)) continue;
        if (!has_mapping(items.bytes(item::essence_container.tag), Mapping::jpeg2000)) continue;
        descriptor_ = items;
        is_cdci_ = kind == SetKind::cdci_descriptor;
    }
}

std::optional<std::uint64_t> TrackMetadata::duration() const {
    const std::uint64_t stated = descriptor_.number(item::container_duration.tag);
    return stated == 0 || stated > INT64_MAX ? std::nullopt : std::optional(stated);
}

bool TrackMetadata::stores_fields(const FileInfo& first) const {
    // With these layouts the stored height is a field's, even where a codestream holds the whole frame.
    const std::uint64_t layout = descriptor_.number(item::frame_layout.tag);
    return (layout == separate_fields || layout == segmented_frame) && !is_stereoscopic &&
           first.extent.height * 2 / 3 < descriptor_.number(item::stored_height.tag);
}

bool TrackMetadata::is_first_field_lower() const {
    // The map has the first line of each field. They are an odd number apart where the first field is the upper.
    const std::string map = descriptor_.bytes(item::video_line_map.tag);
    const std::uint64_t first = number_in(map, 8, 4), second = number_in(map, 12, 4);
    return first > 0 && second > 0 && (first + second) % 2 == 0;
}

std::optional<Metadata> TrackMetadata::colours(const FileInfo& first) const {
    const std::size_t components = first.components.size();
    // FFmpeg describes every track as Y'CbCr.
    const bool is_ycbcr = is_cdci_ && components >= 3 && !first.colour_transform && !is_cinema(first) &&
                          first.metadata.colour_space != ColourSpace::rgb;
    ColourDescription colour{code_of(primaries_labels, descriptor_.bytes(item::primaries.tag)),
                             code_of(transfer_labels, descriptor_.bytes(item::transfer.tag))};
    const bool is_stated = colour != ColourDescription();
    if (!is_stated && (first.metadata.colour || is_cinema(first))) return std::nullopt;
    if (is_cinema(first) && colour.primaries == ColourPrimaries::unspecified) colour.primaries = ColourPrimaries::xyz;
    if (is_cdci_ && (is_ycbcr || components < 3)) {
        colour.full_range = descriptor_.has(item::black_level.tag) && descriptor_.number(item::black_level.tag) == 0;
    } else {
        colour.full_range = descriptor_.number(item::least_code.tag) == 0;
    }
    if (is_ycbcr) colour.matrix = code_of(matrix_labels, descriptor_.bytes(item::coding_equations.tag));
    if (colour.matrix == MatrixCoefficients::unspecified)
        colour.matrix = first.extent.width > 1024 ? MatrixCoefficients::bt709 : MatrixCoefficients::bt601;
    if (colour == ColourDescription()) return std::nullopt;

    return Metadata{.colour_space = components < 3 ? ColourSpace::grey
                                    : is_ycbcr     ? ColourSpace::sycc
                                                   : ColourSpace::rgb,
                    .alpha = components == 2 || components == 4 ? Alpha::straight : Alpha::none,
                    .colour = colour};
}

VideoTags TrackMetadata::tags(const FileInfo& first, bool is_by_field) const {
    VideoTags tags = find_video_comment(first.comments).value_or(VideoTags());
    const Ratio rate = ratio_in(edit_rate_ != 0 ? edit_rate_ : descriptor_.number(item::sample_rate.tag));
    if (rate.is_known())
        tags.rate = lowest_terms(rate.numerator, std::uint64_t{rate.denominator} * (is_by_field ? 2 : 1));

    const std::uint64_t layout = descriptor_.number(item::frame_layout.tag);
    const bool is_lower_earlier = is_first_field_lower() != (descriptor_.number(item::field_dominance.tag) == 2);
    tags.interlacing = layout != separate_fields && layout != mixed_fields ? Interlacing::progressive
                       : is_lower_earlier                                  ? Interlacing::bottom_first
                                                                           : Interlacing::top_first;
    const Ratio aspect = ratio_in(descriptor_.number(item::aspect_ratio.tag));
    if (aspect.is_known() && !tags.pixel_aspect.is_known()) {
        tags.pixel_aspect = lowest_terms(aspect.numerator * first.extent.height * (stores_fields(first) ? 2 : 1),
                                         aspect.denominator * first.extent.width);
    }
    if (const auto stated = colours(first)) set_colour(tags, stated->colour);
    return tags;
}

}  // namespace pelwave::detail::mxf
