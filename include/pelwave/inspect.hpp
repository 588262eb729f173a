#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <pelwave/export.hpp>
#include <pelwave/geometry.hpp>
#include <pelwave/metadata.hpp>
#include <pelwave/stream.hpp>

namespace pelwave {

/// The order of packets, from the slowest letter to the fastest: layer, resolution, component, position.
enum class Progression : std::uint8_t { lrcp, rlcp, rpcl, pcrl, cprl };

/// What surrounds a codestream.
enum class Container : std::uint8_t { bare, jph, jp2 };

enum class BlockCoder : std::uint8_t { ht, mq, mixed };

PELWAVE_API std::string_view to_string(Progression order);
PELWAVE_API std::string_view to_string(Container container);
PELWAVE_API std::string_view to_string(BlockCoder coder);

/// A header that asks for more than these is refused before anything of that size is made.
struct ParseLimits {
    std::uint64_t samples = std::uint64_t{1} << 36;
    /// The defaults are the most that a header can hold.
    std::uint64_t tiles = 65535;
    std::uint64_t components = 16384;
    /// Tiles times components times resolutions.
    std::uint64_t resolutions = std::uint64_t{1} << 21;
    std::uint64_t precincts = std::uint64_t{1} << 22;
    std::uint64_t blocks = std::uint64_t{1} << 24;
    /// Packets, and code-blocks times layers.
    std::uint64_t packets = std::uint64_t{1} << 28;
    std::uint64_t boxes = std::uint64_t{1} << 18;
    /// Of boxes within boxes.
    std::uint64_t box_depth = 16;
};

struct ComponentInfo {
    Extent extent;
    int bits = 0;
    bool is_signed = false;
    /// The spacing of its samples on the picture's grid.
    Extent subsampling{1, 1};
    /// Half or float, which a codestream holds as its bits.
    bool is_float = false;

    bool operator==(const ComponentInfo&) const = default;
};

/// A box of a JP2 or JPH file. Those within it follow it in a list.
struct BoxInfo {
    std::string type;
    std::uint64_t offset = 0;
    /// With its header.
    std::uint64_t bytes = 0;
    /// How many boxes it lies in.
    int depth = 0;
    /// A UUID box's identifier, or the content of an XML or label box.
    std::string text{};
};

/// Where a channel's samples come from.
struct ChannelMapping {
    int component = 0;
    /// The channel's value for each of the component's, if a palette gives them.
    std::vector<std::uint32_t> palette{};
};

/// A JPEG 2000 file as its headers describe it. The coding fields are those of the first component's defaults.
struct FileInfo {
    Container container = Container::bare;
    std::uint64_t bytes = 0;
    Extent extent;
    Point origin;
    std::vector<ComponentInfo> components;
    /// What decoding gives: the components after any palette, with the colours first and in order, and then alpha.
    std::vector<ComponentInfo> channels;
    std::size_t palette_entries = 0;
    /// Such as "sRGB", "grey", "sYCC", "CMYK" or "ICC profile"; empty in a bare codestream.
    std::string colour_space;
    Metadata metadata;
    /// Such as "jp2 " or "jpx ".
    std::string brand;
    std::vector<BoxInfo> boxes;
    /// Rsiz, which names the profile.
    std::uint16_t capabilities = 0;
    Extent tile;
    std::size_t tiles = 0;
    BlockCoder coder = BlockCoder::ht;
    bool reversible = true;
    bool colour_transform = false;
    int levels = 0;
    int layers = 0;
    Progression order = Progression::lrcp;
    Extent block;
    /// The style's bits, as in COD.
    std::uint8_t block_style = 0;
    bool sop = false;
    bool eph = false;
    bool tlm = false;
    bool plt = false;
    std::size_t tile_parts = 0;
    /// From the lowest resolution up.
    std::vector<Extent> precincts;
    /// In UTF-8.
    std::vector<std::string> comments;
    /// Oddities that do not stop decoding.
    std::vector<std::string> warnings;
    /// Whether the codestream breaks off before its packets end. Only `partial` accepts that; a warning says where.
    bool is_truncated = false;
    /// For each of `channels`. Empty in the description of a selection.
    std::vector<ChannelMapping> mapping{};

    /// "SVS", "OME-TIFF", "TIFF", "DICOM" or "OpenEXR" if each tile is a codestream of its own, and the coding is the
    /// first's.
    std::string file_format{};
    /// Then the sizes at which the picture is stored, the full one first.
    std::vector<Extent> pyramid{};
    std::size_t pages = 1;

    int guard_bits = 0;
    /// Ccap15, in HTJ2K.
    std::uint16_t ht_capabilities = 0;
    /// Whether the main header has POC.
    bool changes_order = false;
    /// In bytes, with SOT and SOD.
    std::uint64_t largest_tile_part = 0;
    /// Where the first tile starts on the reference grid.
    Point tile_origin{};
};

/// What the main header's COD, COC, QCD, QCC and RGN say of one component.
struct ComponentCodingInfo {
    int levels = 0;
    Extent block;
    std::uint8_t block_style = 0;
    bool reversible = true;
    /// From the lowest resolution up; none if the header states none.
    std::vector<Extent> precincts{};
    /// As in QCD: 0 for none, 1 for derived and 2 for expounded.
    int quantisation_style = 0;
    int guard_bits = 0;
    /// By sub-band: the exponent of its step, shifted left by 11, and the mantissa.
    std::vector<std::uint16_t> steps{};
    int roi_shift = 0;
};

/// Whether the content starts as a JPEG 2000 codestream or file does.
PELWAVE_API bool is_jpeg2000(const Source& source);

/// The length of the next of the JPEG 2000 files that follow each other in a stream, or 0 if none starts here.
/// A file whose lengths are wrong reaches to the next one's signature, and the last takes all that is left.
PELWAVE_API std::uint64_t next_file_length(InputStream& stream);

/// Reads the boxes and every main and tile-part header. It needs no device, and throws for a truncated file.
PELWAVE_API FileInfo inspect(const Source& source, const ParseLimits& limits = {});
/// With `partial` it describes a truncated file too, as far as its headers go.
PELWAVE_API FileInfo inspect(const Source& source, const ParseLimits& limits, bool partial);

}  // namespace pelwave
