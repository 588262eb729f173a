#pragma once

#include <limits>
#include <optional>
#include <string>
#include <vector>

#include <pelwave/export.hpp>
#include <pelwave/inspect.hpp>

namespace pelwave {

/// The options of the Part 1 block coder (T.800, table A.19).
struct BlockStyle {
    bool bypass = false;
    bool reset = false;
    bool terminate_each_pass = false;
    bool causal = false;
    bool predictable_termination = false;
    bool segmentation_symbols = false;

    bool operator==(const BlockStyle&) const = default;
};

/// A new tile-part starts wherever this changes from one packet to the next.
enum class TileParts : std::uint8_t { tile, resolution, layer, component };

/// The cinema container that a picture is scaled to fit and padded to fill: 1998x1080, 2048x858 or 2048x1080 in 2K,
/// and twice that in 4K. `automatic` takes flat or scope, whichever is nearer, for a picture whose colours are
/// converted and that does not fill the full one.
enum class Fit : std::uint8_t { none, automatic, flat, scope, full };

/// As the last entry of `EncodeOptions::bpp`.
constexpr double lossless_bpp = std::numeric_limits<double>::infinity();

/// A quality layer ends at the first of these that it reaches.
struct LayerTarget {
    /// Of the file, up to and with this layer.
    double bpp = lossless_bpp;
    /// In dB, as the errors of the wavelet coefficients predict it. Nothing is decoded to check it.
    double psnr = std::numeric_limits<double>::infinity();

    bool operator==(const LayerTarget&) const = default;
};

/// At most one of `quality`, `step`, `bytes`, `bpp` and `psnr` is set. With none, encoding is lossless unless the
/// profile is lossy.
struct EncodeOptions {
    /// `ht`, or `mq` for Part 1.
    BlockCoder coder = BlockCoder::ht;
    /// The visually weighted Qfactor, 1 to 100.
    std::optional<int> quality = std::nullopt;
    /// One quantiser step for all bands, as a fraction of the samples' range: 1/256 is one level of 8 bits.
    std::optional<double> step = std::nullopt;
    /// The most that the whole file may have.
    std::optional<std::uint64_t> bytes = std::nullopt;
    /// The same in bits a pixel. In Part 1 a rising list makes a layer of each.
    std::vector<double> bpp = {};
    /// The least that the decoded picture must have, in dB over all its samples.
    std::optional<double> psnr = std::nullopt;
    /// Part 1: so many layers, each ending at half the bytes of the next. A list in `bpp` takes its place.
    int layers = 1;

    /// Wavelet levels, 0 to 32. By default 5, or as many as a smaller tile has room for, or what the profile asks.
    std::optional<int> levels = std::nullopt;
    /// Powers of two from 4 to 1024, with at most 4096 samples in all.
    Extent block{64, 64};
    BlockStyle style{};
    std::optional<Extent> tile = std::nullopt;
    /// Powers of two, from the lowest resolution up; the last one repeats. By default a resolution is one precinct.
    std::vector<Extent> precincts = {};
    Progression order = Progression::rpcl;
    TileParts tile_parts = TileParts::tile;
    /// Whether the first three components go through the RCT or ICT, unless the metadata says that they are not RGB.
    bool colour_transform = true;
    /// `bare`, or `jph` for HT and `jp2` for Part 1.
    Container container = Container::bare;
    /// Indices of tile-part and packet lengths, for readers that seek.
    bool tlm = false;
    bool plt = false;
    /// Markers before each packet and after its header, for readers of damaged files.
    bool sop = false;
    bool eph = false;

    /// The options and every picture are checked against it. Start from `profile_options`.
    std::string profile{};
    /// Frames a second, for the caps of DCI and the levels of IMF. By default that of a `Video:` comment, or else 24.
    std::optional<double> fps = std::nullopt;

    /// Decodes each result and compares it with the picture. A lossless one that differs is an error.
    bool verify = false;
    /// The most groups of pictures that are on the device at once, each with its own queue and buffers. A small budget
    /// or a CPU takes fewer.
    int frames_in_flight = 12;

    /// What the samples are, in place of what the metadata says, such as "rec709" or "p3-d65": see `named_colour`.
    std::string input_colour{};
    /// Part 1, with `bytes`, `bpp` or `psnr`: keeps the 5/3 wavelet and cuts its passes, so that a file with enough
    /// room is lossless.
    bool reversible = false;
    /// With `bytes`, `bpp` or a profile's cap: spends the bytes where the eye sees errors most, at a cost in PSNR.
    bool visual = false;
    /// For the profiles of DCI. By default `automatic` in an MXF track, and else `none`.
    std::optional<Fit> fit = std::nullopt;
    /// Each goes into the main header of every codestream.
    std::vector<std::string> comments = {};
    /// Well-formed documents, each for an XML box of every file.
    std::vector<std::string> xml = {};
    /// In place of the metadata's.
    std::optional<Resolution> resolution = std::nullopt;

    /// Part 1: a layer for each, in place of `layers`. It goes with `step` or `reversible`, and no other target.
    std::vector<LayerTarget> layer_targets = {};
    /// Where the headers alone pass a target of bytes, writes a larger file with a warning in place of an error.
    bool allow_overshoot = false;
    /// Where the picture and its first tile start on the reference grid.
    Point origin{};
    Point tile_origin{};
    /// The least, up to 7.
    int guard_bits = 0;
    /// Part 1: the Rsiz to write, in place of the profile's. Nothing checks what it claims.
    std::optional<std::uint16_t> capabilities = std::nullopt;

    bool operator==(const EncodeOptions&) const = default;
};

PELWAVE_API std::vector<std::string> profile_names();

/// The options that a profile asks for. Throws if there is none of that name.
PELWAVE_API EncodeOptions profile_options(const std::string& name);

/// Whether files coded with these options give every sample back exactly.
PELWAVE_API bool is_lossless(const EncodeOptions& options);

/// Throws an argument error that names what is wrong with the options, if anything is.
PELWAVE_API void validate(const EncodeOptions& options);

}  // namespace pelwave
