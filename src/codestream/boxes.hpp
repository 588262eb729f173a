#pragma once

#include <optional>
#include <string>

#include "codestream/byte_writer.hpp"
#include "codestream/header_labels.hpp"
#include "codestream/parameters.hpp"
#include "support/byte_reader.hpp"

// The boxes of JP2 (T.800, annex I) and JPH (T.814, annex D) files.
namespace pelwave::detail {

struct PaletteColumn {
    int bits = 8;
    bool is_signed = false;
    std::vector<std::uint32_t> entries{};

    bool operator==(const PaletteColumn&) const = default;
};

/// Where a channel's samples come from.
struct ChannelSource {
    int component = 0;
    /// The palette's column that the component indexes, or -1.
    int column = -1;
    /// Whether the component has halves, and the channel floats.
    bool widens_half = false;

    bool operator==(const ChannelSource&) const = default;
};

struct ChannelDefinition {
    int channel = 0;
    int type = 0;
    /// The colour, from 1, or 0 for the whole picture.
    int association = 0;
};

struct FileStructure {
    Container container = Container::bare;
    /// As its box says, but within the file.
    ByteRange codestream;
    std::string brand{};
    std::vector<BoxInfo> boxes{};
    /// Its colours and alpha are left to `channels_of`.
    Metadata metadata{};
    std::vector<PaletteColumn> palette{};
    std::vector<ChannelSource> mapping{};
    std::vector<ChannelDefinition> definitions{};
    /// As the image header box has them.
    std::optional<Extent> declared_extent = std::nullopt;
    std::size_t declared_components = 0;
    std::vector<std::string> warnings{};
    /// What the header box claims, which `channels_of` weighs.
    HeaderLabels labels{};
};

/// Tells the form from the content and finds the codestream. Throws for an empty or foreign source.
FileStructure read_structure(const Source& source, const ParseLimits& limits = {});

/// Puts what a container says in the place of what the boxes say, if there are any.
void apply_labels(const ContainerLabels& labels, const ImageSize& size, FileStructure& file);

/// Takes in one of the boxes that lie within the JP2 header box.
void read_header_box(std::string_view type, ByteReader& content, FileStructure& file);

/// Where the colour space is unknown, the number of components decides, and the last of two or four is alpha.
void put_header_box(ByteVector& out, const ImageSize& size, Container container, const Metadata& metadata);

/// The part of `box_warnings` that is about the header box.
std::vector<std::string> header_box_warnings(const ImageSize& size, Container container, const Metadata& metadata);

/// Returns whether the metadata now holds the box.
bool read_uuid_box(ByteReader& content, BoxInfo& box, Metadata& metadata);

/// Everything before the codestream.
void put_boxes(ByteVector& out, const ImageSize& size, Container container, const Metadata& metadata,
               std::span<const std::string> xml = {});

/// What the container does not hold of the metadata, or holds only against its rules.
std::vector<std::string> box_warnings(const ImageSize& size, Container container, const Metadata& metadata);

/// What stops being true of the metadata when the samples are coded with loss.
std::vector<std::string> lossy_warnings(const Metadata& metadata);

/// Completes the boxes that end at `boxes_end`.
void set_codestream_length(ByteVector& out, std::size_t boxes_end, std::uint64_t length);

}  // namespace pelwave::detail
