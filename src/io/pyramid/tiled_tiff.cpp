#include "io/pyramid/tiled_tiff.hpp"

#include <utility>
#include "io/fitting.hpp"
#include "io/formats.hpp"
#include "support/arithmetic.hpp"
#include "support/fail.hpp"
#include "support/tiff_exif.hpp"
#include "support/tiff_tags.hpp"

namespace pelwave::detail {

namespace {

/// A tile's size before it, and its last bytes once more after it.
constexpr std::size_t framing_bytes = 4;

/// What GDAL calls the ghost area.
std::string cog_layout() {
    const std::string lines =
        "LAYOUT=IFDS_BEFORE_DATA\nBLOCK_ORDER=ROW_MAJOR\nBLOCK_LEADER=SIZE_AS_UINT4\n"
        "BLOCK_TRAILER=LAST_4_BYTES_REPEATED\nKNOWN_INCOMPATIBLE_EDITION=NO\n ";
    return fmt::format("GDAL_STRUCTURAL_METADATA_SIZE={:06} bytes\n{}", lines.size(), lines);
}

/// They are those of a plain TIFF of one such pixel.
TiffTags tags_for(const Shape& shape, const Metadata& metadata) {
    (void)check_writable(shape, PictureForm::tiff, metadata, {.unpacked = true});
    Fitted fitted = fit_to_form(shape, PictureForm::tiff, metadata, {.unpacked = true});
    if (fitted.carried.colour_space == ColourSpace::lab)
        fail(ErrorKind::unsupported, "a tiled TIFF is not written in CIELab; colours=srgb converts it");
    fitted.shape.extent = {1, 1};
    fitted.shape.format = Format(shape.format.type(), shape.format.channels());
    const std::string plain = tiff_header(fitted.shape, fitted.carried);
    const MemorySource source(as_byte_span(plain));
    return copied_tags(TiffDirectory(source), [](std::uint16_t tag) {
        return tag != tiff::strip_offsets && tag != tiff::strip_byte_counts && tag != tiff::rows_per_strip;
    });
}

TiffTags strip_tags(const Shape& shape, std::uint64_t offset) {
    TiffTags tags = tags_for(shape, {});
    tags.set(tiff::image_width, TiffType::u32, {shape.extent.width});
    tags.set(tiff::image_length, TiffType::u32, {shape.extent.height});
    tags.set(tiff::rows_per_strip, TiffType::u32, {shape.extent.height});
    tags.set(tiff::strip_offsets, TiffType::u32, {offset});
    tags.set(tiff::strip_byte_counts, TiffType::u32, {shape.packed_bytes()});
    return tags;
}

}  // namespace

TiledTiff::TiledTiff(const Shape& shape, const Metadata& metadata, Extent tile)
    : tags(tags_for(shape, metadata)), tile_(tile), levels_{{shape.extent}} {
    for (Extent extent = shape.extent; extent.width > tile.width || extent.height > tile.height;) {
        extent = {divide_up(extent.width, 2), divide_up(extent.height, 2)};
        levels_.push_back({extent});
    }
    tags.set(tiff::tile_width, TiffType::u32, {tile.width});
    tags.set(tiff::tile_length, TiffType::u32, {tile.height});
}

void TiledTiff::add_tile(std::size_t level, ByteSpan bytes) {
    const std::uint64_t start = spill_.size() + waiting_.size();
    if (is_cloud_optimised) TiffTags::put(waiting_, bytes.size(), framing_bytes);
    waiting_.insert(waiting_.end(), bytes.begin(), bytes.end());
    if (is_cloud_optimised) waiting_.insert(waiting_.end(), bytes.end() - framing_bytes, bytes.end());
    levels_[level].tiles.push_back({start, spill_.size() + waiting_.size()});
    if (waiting_.size() >= 1 << 20) spill_waiting();
}

void TiledTiff::spill_waiting() {
    spill_.append(waiting_);
    waiting_.clear();
}

std::vector<std::uint8_t> TiledTiff::directories(std::size_t word, std::uint64_t first_tile) const {
    std::vector<std::uint8_t> file{'I', 'I', 42, 0};
    if (word == 8) file = {'I', 'I', 43, 0, 8, 0, 0, 0};
    std::string lead = is_cloud_optimised ? cog_layout() : "";
    if (svs_thumbnail) {
        const HostView pixels = svs_thumbnail->view();
        lead.assign(reinterpret_cast<const char*>(pixels.row(0)), pixels.shape().packed_bytes());
    }
    const std::size_t first_directory = round_up(2 * word + lead.size(), 2);
    TiffTags::put(file, first_directory, word);
    file.insert(file.end(), lead.begin(), lead.end());
    file.resize(first_directory);
    TiffTags own = tags;
    const std::size_t framing = is_cloud_optimised ? framing_bytes : 0;
    std::uint64_t level_end = first_tile + spill_.size();
    for (const Level& level : levels_) {
        for (const ByteRange& tile : level.tiles) level_end -= tile.size();
        std::vector<std::uint64_t> offsets, lengths;
        for (std::uint64_t offset = level_end; const ByteRange& tile : level.tiles) {
            offsets.push_back(std::exchange(offset, offset + tile.size()) + framing);
            lengths.push_back(tile.size() - 2 * framing);
        }
        own.set(tiff::image_width, TiffType::u32, {level.extent.width});
        own.set(tiff::image_length, TiffType::u32, {level.extent.height});
        own.set(tiff::tile_offsets, word == 8 ? TiffType::u64 : TiffType::u32, offsets);
        own.set(tiff::tile_byte_counts, TiffType::u32, lengths);
        const bool is_last = &level == &levels_.back(), precedes_thumbnail = svs_thumbnail && &level == &levels_[0];
        own.append_to(file, word, is_last && !precedes_thumbnail);
        if (precedes_thumbnail) strip_tags(svs_thumbnail->view().shape(), 2 * word).append_to(file, word, is_last);
        own.keep_only({tiff::bits_per_sample, tiff::compression, tiff::photometric, tiff::samples_per_pixel,
                       tiff::planar_configuration, tiff::predictor, tiff::tile_width, tiff::tile_length,
                       tiff::extra_samples, tiff::sample_format, tiff::gdal_no_data});
        if (!svs_thumbnail) own.set(tiff::new_subfile_type, TiffType::u32, {tiff::reduced_resolution});
    }
    return file;
}

std::uint64_t TiledTiff::write(Sink& sink) {
    spill_waiting();
    const std::size_t word = directories(4, 0).size() + spill_.size() > UINT32_MAX ? 8 : 4;
    const std::vector<std::uint8_t> head = directories(word, directories(word, 0).size());
    sink.write(head);
    for (auto level = levels_.rbegin(); level != levels_.rend(); ++level) {
        ByteRange run;
        for (const ByteRange& tile : level->tiles) {
            if (tile.begin != run.end) copy_bytes(spill_, std::exchange(run, tile), sink);
            run.end = tile.end;
        }
        copy_bytes(spill_, run, sink);
    }
    return head.size() + spill_.size();
}

}  // namespace pelwave::detail
