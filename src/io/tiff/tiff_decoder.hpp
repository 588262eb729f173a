#pragma once

#include <deque>

#include "io/damage.hpp"
#include "io/tiff/tiff_deflate.hpp"

namespace pelwave::detail {

/// Decompresses a page's blocks, and tells `damage` of every sample that a codec makes up. Rows stay packed as in the
/// file, but come in the host's byte order.
class TiffDecoder {
public:
    TiffDecoder(const Source& source, TiffFile& file, const TiffGrid& grid, Damage& damage,
                std::vector<std::string>& warnings);

    void read_block(std::uint32_t index, WritableBytes rows);
    /// The rows of each plane must be asked for in order.
    void read_scanline(std::size_t y, std::size_t plane, WritableBytes row);
    /// The blocks beside each other from row `y` on, by libtiff's RGBA reader.
    void read_rgba_band(std::size_t y, WritableBytes pixels);

private:
    template <typename Decode>
    bool decode_into(WritableBytes target, Decode&& decode);
    /// For a zlib stream that libtiff decodes.
    void verify(std::uint32_t index) const;
    void check(TiffFile& file, bool succeeded);

    const Source& source_;
    TiffFile& file_;
    const TiffGrid& grid_;
    Damage& damage_;
    std::vector<std::string>& warnings_;
    bool is_deflate_;
    bool inflates_itself_;
    bool has_named_padding_ = false;
    /// A decoder cannot go back, so each plane has its own.
    struct Plane {
        std::optional<TiffFile> file;
        std::optional<TiffDeflateBlock> deflate;
        bool is_broken = false;
    };
    std::deque<Plane> planes_;
};

}  // namespace pelwave::detail
