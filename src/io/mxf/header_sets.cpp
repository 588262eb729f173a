#include "io/mxf/header_sets.hpp"

#include <cmath>
#include <numeric>

#include "codestream/parameters.hpp"
#include "io/colour_tags.hpp"
#include "io/mxf/colour_labels.hpp"
#include "io/mxf/items.hpp"
#include "io/mxf/track_rules.hpp"
#include "support/fail.hpp"

namespace pelwave::detail::mxf {
namespace {

using Values = std::vector<std::pair<Item, std::string>>;

constexpr std::string_view picture_data = "04010101.01030202.01", timecode_data = "04010101.01030201.01";
constexpr std::string_view product_uuid = "\x3E\x71\xC5\x9A\x48\x2D\x4F\x16\x9B\x53\xE8\x27\x6C\xD1\x84\xAF";

std::string u8(std::uint64_t value) {
    return big_endian(value, 1);
}

std::string u16(std::uint64_t value) {
    return big_endian(value, 2);
}

std::string u32(std::uint64_t value) {
    return big_endian(value, 4);
}

std::string u64(std::uint64_t value) {
    return big_endian(value, 8);
}

std::string bytes_of(Ratio ratio) {
    return u32(ratio.numerator) + u32(ratio.denominator);
}

std::string utf16(std::string_view ascii) {
    std::string text;
    for (const char letter : ascii) text += u16(letter);
    return text;
}

/// A UUID of version 4 for each number.
std::string identifier(const TrackDescription& track, std::uint64_t number) {
    std::string uuid = track.seed.substr(0, 10) + big_endian(number_in(track.seed, 10, 6) + number, 6);
    uuid[6] = static_cast<char>((uuid[6] & 0x0F) | 0x40);
    uuid[8] = static_cast<char>((uuid[8] & 0x3F) | 0x80);
    return uuid;
}

/// An item without bytes is left out.
std::string set_packet(const std::string& set_key, const Values& values) {
    std::string set;
    for (const auto& [item, value] : values) set += value.empty() ? "" : u16(item.tag) + u16(value.size()) + value;
    return packet_start(set_key, set.size()) + set;
}

/// The label says what Rsiz does.
std::string coding_label(const FileInfo& frame) {
    const int rsiz = frame.capabilities, kind = rsiz >> 8, main_level = rsiz & 15, sublevel = rsiz >> 4 & 15;
    if (frame.coder != BlockCoder::mq) return label("0401010d.04010202.03010801");
    if (is_cinema(frame)) return label(fmt::format("04010109.04010202.030101{:02x}", rsiz));
    if (kind < 4 || kind > 9) return label("04010107.04010202.03010100");
    // IMF's labels count through the sublevels of each main level in turn.
    int number = 1 + sublevel;
    for (int level = 0; level < main_level; ++level) number += level == 0 ? 1 : 1 + std::max(1, level - 2);
    return label(fmt::format("0401010d.04010202.0301{:02x}{:02x}", kind - 2, number));
}

Ratio display_aspect(const TrackDescription& track) {
    const Ratio pixel = track.tags.pixel_aspect.is_known() ? track.tags.pixel_aspect : Ratio{1, 1};
    std::uint64_t across = track.frame.extent.width * pixel.numerator,
                  down = track.frame.extent.height * pixel.denominator;
    // Cinema states the container's size.
    const std::uint64_t common = is_cinema(track.frame) ? 1 : std::gcd(across, down);
    for (across /= common, down /= common; std::max(across, down) > INT32_MAX; across /= 2) down /= 2;
    return {static_cast<std::uint32_t>(across), static_cast<std::uint32_t>(down)};
}

class HeaderSets {
public:
    HeaderSets(const TrackDescription& track, std::optional<std::uint64_t> duration)
        : track_(track),
          partition_(header_partition(track)),
          duration_(u64(duration.value_or(UINT64_MAX))),
          colour_(colour_of(track.tags).value_or(ColourDescription())) {
        for (const Item& item : item::of_index) labels_[item.tag] = item.label;
    }

    std::string bytes() {
        const std::string material_id = package_id(), file_id = package_id();
        const std::string material = add_package(SetKind::material_package, material_id, file_id, {});
        const std::string file = add_package(SetKind::source_package, file_id, "", add_descriptor());
        const std::string essence = add(SetKind::essence_data, {{item::linked_package, file_id},
                                                                {item::index_stream, u32(index_stream)},
                                                                {item::body_stream, u32(body_stream)}});
        const std::string storage = add(SetKind::content_storage, {{item::packages, batch_of({material, file})},
                                                                   {item::essence_data, batch_of({essence})}});
        add_preface(storage, file);

        std::vector<std::string> entries;
        entries.reserve(labels_.size());
        for (const auto& [tag, spelt] : labels_) entries.push_back(u16(tag) + label(fmt::format("010101{}", spelt)));
        const std::string primer = batch_of(entries, 18);
        return packet_start(label(key::primer), primer.size()) + primer + sets_;
    }

private:
    /// Returns the set's identifier. It goes before the sets that it refers to, since the preface must come first.
    std::string add(SetKind kind, Values values) {
        std::string own = identifier(track_, identifiers_++), set_key = label(key::metadata_set);
        set_key[14] = static_cast<char>(kind);
        values.emplace(values.begin(), item::instance, own);
        for (const auto& [item, value] : values) {
            if (!value.empty()) labels_[item.tag] = item.label;
        }
        sets_.insert(0, set_packet(set_key, values));
        return own;
    }

    /// A UMID (SMPTE ST 330) whose material number is a UUID.
    std::string package_id() {
        return u64(0x060A2B3401010105) + u64(0x01010F2013000000) + identifier(track_, identifiers_++);
    }

    [[nodiscard]] std::uint32_t picture_track_id() const { return is_cinema(track_.frame) ? 2 : 1; }

    void add_preface(const std::string& storage, const std::string& file_package) {
        const std::string writer = add(SetKind::identification, {{item::generation, identifier(track_, identifiers_++)},
                                                                 {item::company_name, utf16("pelwave")},
                                                                 {item::product_name, utf16("pelwave")},
                                                                 {item::version_string, utf16(PELWAVE_VERSION)},
                                                                 {item::product_id, std::string(product_uuid)},
                                                                 {item::modification_date, track_.time}});
        add(SetKind::preface, {{item::last_modified, track_.time},
                               {item::version, u8(1) + u8(partition_.minor_version)},
                               {item::object_model_version, u32(1)},
                               {item::primary_package, file_package},
                               {item::identifications, batch_of({writer})},
                               {item::content_storage, storage},
                               {item::operational_pattern, partition_.operational_pattern},
                               {item::essence_containers, batch_of(partition_.containers)},
                               {item::descriptive_schemes, batch_of({})}});
    }

    /// A track that plays one component from start to end.
    std::string add_track(std::uint32_t id, std::uint32_t number, std::string_view data, SetKind kind,
                          Values component) {
        Values sequence{{item::data_definition, label(data)}, {item::duration, duration_}};
        component.insert(component.begin(), sequence.begin(), sequence.end());
        sequence.emplace_back(item::components, batch_of({add(kind, std::move(component))}));
        return add(SetKind::track, {{item::track_id, u32(id)},
                                    {item::track_number, u32(number)},
                                    {item::sequence, add(SetKind::sequence, std::move(sequence))},
                                    {item::edit_rate, bytes_of(track_.tags.rate)},
                                    {item::origin, u64(0)}});
    }

    /// The material package plays the file package, which plays nothing further and has the descriptor.
    std::string add_package(SetKind kind, const std::string& id, const std::string& played,
                            const std::string& descriptor) {
        std::vector<std::string> tracks;
        if (is_cinema(track_.frame)) {
            tracks.push_back(add_track(1, 0, timecode_data, SetKind::timecode,
                                       {{item::timecode_base, u16(std::lround(track_.tags.rate.value()))},
                                        {item::start_timecode, u64(0)},
                                        {item::drop_frame, u8(0)}}));
        }
        tracks.push_back(add_track(picture_track_id(), played.empty() ? picture_track_number : 0, picture_data,
                                   SetKind::source_clip,
                                   {{item::start_position, u64(0)},
                                    {item::source_package, played.empty() ? std::string(32, '\0') : played},
                                    {item::source_track, u32(played.empty() ? 0 : picture_track_id())}}));
        return add(kind, {{item::package_id, id},
                          {item::package_created, track_.time},
                          {item::package_modified, track_.time},
                          {item::tracks, batch_of(tracks)},
                          {item::descriptor, descriptor}});
    }

    [[nodiscard]] bool is_ycbcr() const { return colour_.matrix != MatrixCoefficients::identity; }

    /// A letter and a depth for each of up to eight components.
    [[nodiscard]] std::string component_layout() const {
        const std::vector<ComponentInfo>& components = track_.frame.components;
        const std::string letters = components.size() < 3                       ? "YA"
                                    : is_ycbcr()                                ? "YUVA"
                                    : colour_.primaries == ColourPrimaries::xyz ? "\xD8\xD9\xDA"
                                                                                : "RGBA";
        std::string layout;
        for (std::size_t c = 0; c < std::min(components.size(), letters.size()); ++c)
            layout += letters[c] + u8(components[c].bits);
        layout.resize(16);
        return layout;
    }

    std::string add_jpeg2000_descriptor() {
        const auto& [siz, cod, qcd, cap] = track_.segments;
        constexpr std::size_t csiz_offset = 34;
        Values values{{item::rsiz, siz.substr(0, 2)}};
        for (std::size_t field = 0; field < std::size(item::grid); ++field)
            values.emplace_back(item::grid[field], siz.substr(2 + 4 * field, 4));
        values.insert(values.end(), {{item::csiz, siz.substr(csiz_offset, 2)},
                                     {item::component_sizes,
                                      u32(track_.frame.components.size()) + u32(3) + siz.substr(csiz_offset + 2)},
                                     {item::coding_style, cod},
                                     {item::quantisation, qcd}});
        if (!is_cinema(track_.frame)) values.emplace_back(item::component_layout, component_layout());
        if (cap.size() > 4)
            values.emplace_back(item::extended_capabilities,
                                cap.substr(0, 4) + u32(cap.size() / 2 - 2) + u32(2) + cap.substr(4));
        return add(SetKind::jpeg2000_descriptor, std::move(values));
    }

    [[nodiscard]] Values range_and_sampling(bool is_cdci) const {
        const std::vector<ComponentInfo>& components = track_.frame.components;
        const int bits = components[0].bits;
        const std::uint64_t most = (std::uint64_t{1} << bits) - 1;
        const bool is_full = colour_.full_range || bits < 8;
        const std::uint64_t black = is_full ? 0 : video_levels(bits).first,
                            white = is_full ? most : video_levels(bits).second;
        if (!is_cdci) {
            return {{item::greatest_code, u32(white)},
                    {item::least_code, u32(black)},
                    {item::scanning_direction, is_cinema(track_.frame) ? "" : u8(0)},
                    {item::pixel_layout, component_layout()}};
        }
        const Extent& spacing = components[std::min<std::size_t>(components.size(), 2) - 1].subsampling;
        constexpr int cosited = 0, unknown_siting = 0xFF;
        return {{item::component_depth, u32(bits)},
                {item::horizontal_subsampling, u32(spacing.width)},
                {item::vertical_subsampling, u32(spacing.height)},
                {item::colour_siting, u8(spacing.height == 1 ? cosited : unknown_siting)},
                {item::black_level, u32(black)},
                {item::white_level, u32(white)},
                // Chroma runs from 16 to 240.
                {item::colour_range, u32(is_full ? most + 1 : 14 * black + 1)},
                {item::coding_equations, label_of(matrix_labels, colour_.matrix)}};
    }

    std::string add_descriptor() {
        const Interlacing interlacing = track_.tags.interlacing;
        const bool is_interlaced = interlacing == Interlacing::top_first || interlacing == Interlacing::bottom_first;
        const bool is_cdci = is_ycbcr() || track_.frame.components.size() < 3;
        Values values{{item::sub_descriptors, batch_of({add_jpeg2000_descriptor()})},
                      {item::linked_track, u32(picture_track_id())},
                      {item::sample_rate, bytes_of(track_.tags.rate)},
                      {item::container_duration, duration_},
                      {item::essence_container, partition_.containers.back()},
                      {item::frame_layout, u8(is_interlaced ? mixed_fields : full_frame)},
                      {item::stored_width, u32(track_.frame.extent.width)},
                      {item::stored_height, u32(track_.frame.extent.height)},
                      {item::aspect_ratio, bytes_of(display_aspect(track_))},
                      {item::picture_coding, coding_label(track_.frame)}};
        if (is_interlaced)
            values.emplace_back(item::field_dominance, u8(interlacing == Interlacing::top_first ? 1 : 2));
        if (!is_cinema(track_.frame)) {
            values.insert(values.end(), {{item::video_line_map, batch_of({u32(1), u32(is_interlaced ? 2 : 0)}, 4)},
                                         {item::transfer, label_of(transfer_labels, colour_.transfer)},
                                         {item::primaries, label_of(primaries_labels, colour_.primaries)}});
        }
        std::ranges::move(range_and_sampling(is_cdci), std::back_inserter(values));
        return add(is_cdci ? SetKind::cdci_descriptor : SetKind::rgba_descriptor, std::move(values));
    }

    const TrackDescription& track_;
    Partition partition_;
    std::string duration_;
    ColourDescription colour_;
    std::uint64_t identifiers_ = 0;
    std::map<std::uint16_t, std::string_view> labels_;
    std::string sets_;
};

}  // namespace

MainSegments::MainSegments(ByteSpan codestream) {
    const std::map<int, std::string*> wanted{
        {marker::siz, &siz}, {marker::cod, &cod}, {marker::qcd, &qcd}, {marker::cap, &cap}};
    const MemorySource source(codestream);
    ByteReader in(source, {0, source.size()}, "the main header");
    if (in.u16() != marker::soc)
        fail(ErrorKind::argument, "the frames of an MXF track are raw codestreams, without boxes");
    for (int code = in.u16(); code != marker::sot; code = in.u16()) {
        std::string segment = in.text(std::max(in.u16() - 2, 0));
        if (wanted.contains(code)) *wanted.at(code) = std::move(segment);
    }
}

Partition header_partition(const TrackDescription& track) {
    if (is_cinema(track.frame)) {
        return {.minor_version = 2,
                .operational_pattern = label(op_atom_label),
                .containers = {label("04010103.0d010301.027f01"), label("04010107.0d010301.020c01")}};
    }
    // The wrapping is P1, for progressive frames, or else FU, which says nothing of them.
    const bool is_progressive = track.tags.interlacing <= Interlacing::progressive;
    return {.operational_pattern = label("04010101.0d010201.010101"),
            .containers = {label(is_progressive ? "0401010d.0d010301.020c06" : "04010107.0d010301.020c01")}};
}

std::string header_metadata(const TrackDescription& track, std::optional<std::uint64_t> duration) {
    return HeaderSets(track, duration).bytes();
}

std::string index_segments(const TrackDescription& track, std::uint64_t first, std::span<const std::uint64_t> offsets) {
    // An item has less than 64 KiB. The identifiers lie beyond those of the header.
    constexpr std::size_t most_entries = 5000, first_identifier = 1000;
    constexpr int random_access = 0x80;
    std::string segments;
    for (std::size_t start = 0; start < offsets.size(); start += most_entries) {
        std::vector<std::string> entries;
        for (const std::uint64_t offset : offsets.subspan(start, std::min(most_entries, offsets.size() - start)))
            entries.push_back(u16(0) + u8(random_access) + u64(offset));
        segments += set_packet(label(key::index_segment),
                               {{item::instance, identifier(track, first_identifier + first + start)},
                                {item::index_rate, bytes_of(track.tags.rate)},
                                {item::index_start, u64(first + start)},
                                {item::index_duration, u64(entries.size())},
                                {item::edit_unit_bytes, u32(0)},
                                {item::index_stream, u32(index_stream)},
                                {item::body_stream, u32(body_stream)},
                                {item::slice_count, u8(0)},
                                {item::position_count, u8(0)},
                                {item::delta_entries, batch_of({u16(0) + u32(0)}, 6)},
                                {item::index_entries, batch_of(entries, 11)}});
    }
    return segments;
}

}  // namespace pelwave::detail::mxf
