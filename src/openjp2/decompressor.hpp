#pragma once

#include <optional>

#include "openjp2/decode_ahead.hpp"
#include "openjp2/image.hpp"
#include "openjp2/input_file.hpp"

namespace pelwave::openjp2 {

class Decompressor final : public Codec {
public:
    using Codec::Codec;

    struct TileHeader {
        std::uint32_t index;
        Rect area;
        std::size_t bytes;
    };

    void set_up(const opj_dparameters_t& parameters);
    void set_strict(bool is_strict) { is_strict_ = is_strict; }
    OwnedImage read_header(const Stream& stream);

    // These follow `read_header`.
    [[nodiscard]] const InputFile& file() const;
    /// Where the main header's marker segments lie.
    [[nodiscard]] const std::vector<opj_marker_info_t>& markers() const { return markers_; }
    void set_reduce(std::uint32_t reduce);
    void set_components(std::span<const std::uint32_t> components);
    /// All zeros stand for the whole picture.
    void set_decode_area(opj_image_t& image, const Rect& wanted);

    /// The image's own area.
    void decode(const Stream& stream, opj_image_t& image);
    void decode_tile(const Stream& stream, opj_image_t& image, std::uint32_t tile);

    /// Of the next tile in the decode area, until `decode_tile_data` has taken it.
    std::optional<TileHeader> next_tile();
    void decode_tile_data(const Stream& stream, std::uint32_t tile, std::span<std::uint8_t> data);

private:
    /// All that decides the samples of an area.
    struct Request {
        std::uint32_t reduce = 0;
        std::uint32_t layers = 0;
        PelwaveColours colours = PELWAVE_COMPONENTS;
        std::vector<std::uint32_t> components{};
        std::uint32_t input_flags = 0;

        bool operator==(const Request&) const = default;
    };

    /// For an image, and not for the data of a tile, the boxes and the chosen components count.
    [[nodiscard]] Request request(bool is_for_image) const;
    [[nodiscard]] std::vector<PelwaveChannel> channels_of(const Request& request) const;
    void describe(opj_image_t& image, const Rect& area, const Request& request) const;
    void decode_image(const Stream& stream, opj_image_t& image, const Rect& area, Extent step);
    void fill(const Stream& stream, const Request& request, const Rect& area, const Planes& planes,
              const DecodeAhead::Walk& walk);
    void run(const Request& request, const Rect& area, const Planes& planes);

    std::uint32_t reduce_ = 0;
    std::uint32_t layers_ = 0;
    bool ignores_boxes_ = false;
    bool is_strict_ = true;
    std::vector<std::uint32_t> components_;

    std::unique_ptr<InputFile> file_;
    std::vector<opj_marker_info_t> markers_;
    Rect decode_area_;
    std::int64_t next_tile_ = 0;
    std::optional<DecodeAhead> ahead_;
    Request ahead_request_;
};

}  // namespace pelwave::openjp2
