#include <algorithm>
#include <cstring>

#include "io/colour_tags.hpp"
#include "io/damage.hpp"
#include "io/formats.hpp"
#include "io/png_chunks.hpp"
#include "io/png_fast_rows.hpp"
#include "io/png_session.hpp"
#include "io/rows.hpp"
#include "support/fail.hpp"
#include "support/tiff_directory.hpp"

namespace pelwave::detail {

namespace {

class PngReader final : public PictureReader {
public:
    PngReader(const Source& source, const PictureReadOptions& options)
        : source_(source), damage_(options, warnings_), chunks_(walk_png_chunks(source)) {
        warnings_ = chunks_.warnings;
        if (chunks_.break_off && chunks_.breaks_off_in_pixels)
            damage_.note(ErrorKind::cut_short, chunks_.break_off->what());
        session_.guard([&](png_structp png, png_infop info) {
            png_set_read_fn(png, this, on_read);
            png_set_chunk_malloc_max(png, largest_metadata);
            // libpng uses none of a read that the file cannot fill.
            if (chunks_.breaks_off_in_pixels) png_set_compression_buffer_size(png, 64);
            png_read_info(png, info);
            read_shape(png, info);
            read_metadata(png, info);
        });
        metadata_.colour = chunks_.colour;
        unwrap_description(metadata_);
        if (const auto warning = exif_orientation_warning(metadata_.exif)) warnings_.push_back(*warning);
    }

private:
    static constexpr std::size_t largest_metadata = 64 << 20;

    static void on_read(png_structp png, png_bytep target, std::size_t count) {
        PngSession::callback(png, [&] { static_cast<PngReader*>(png_get_io_ptr(png))->give({target, count}); });
    }

    void give(WritableBytes target) {
        if (read_from_ranges(source_, chunks_.used, next_range_, target)) return;
        throw chunks_.break_off.value_or(Error(ErrorKind::corrupt, "corrupt PNG: it ends too early"));
    }

    void read_shape(png_structp png, png_infop info) {
        const Extent extent{png_get_image_width(png, info), png_get_image_height(png, info)};
        // Deflate shrinks by 1032 at most, so a small file cannot ask for much memory.
        if (png_get_rowbytes(png, info) > chunks_.pixel_bytes * 1032 / extent.height) {
            damage_.note(ErrorKind::cut_short, fmt::format("cut short: {} bytes are too few for a PNG of {}x{}",
                                                           source_.size(), extent.width, extent.height));
        }
        const bool has_palette = png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE;
        const bool has_transparency = png_get_valid(png, info, PNG_INFO_tRNS) != 0;
        const int channels = (has_palette ? 3 : png_get_channels(png, info)) + (has_transparency ? 1 : 0);
        int bits = png_get_bit_depth(png, info);
        if (bits == 16) png_set_swap(png);
        if (has_palette || has_transparency) {
            png_set_expand(png);
            bits = std::max(bits, 8);
        } else {
            png_set_packing(png);
        }
        passes_ = png_set_interlace_handling(png);
        shape_ = picture_shape(extent, Format::integer(bits), channels);
        is_plain_ = !has_palette && !has_transparency && bits >= 8 && passes_ == 1;
        if (!has_transparency && chunks_.types.contains("tRNS")) note_damaged("transparent colour");
    }

    void read_metadata(png_structp png, png_infop info) {
        metadata_ = usual_meaning(shape_.components());
        png_charp name = nullptr;
        int method = 0;
        png_bytep bytes = nullptr;
        png_uint_32 size = 0;
        if (png_get_iCCP(png, info, &name, &method, &bytes, &size) != 0)
            metadata_.icc_profile.assign(bytes, bytes + size);
        if (png_get_eXIf_1(png, info, &size, &bytes) != 0) metadata_.exif.assign(bytes, bytes + size);
        if (png_textp text = nullptr; png_get_text(png, info, &text, nullptr) > 0) metadata_.xmp = text->text;
        if (metadata_.icc_profile.empty() && chunks_.types.contains("iCCP")) note_damaged("ICC profile");
        if (metadata_.exif.empty() && chunks_.types.contains("eXIf")) note_damaged("Exif");
        if (metadata_.xmp.empty() && chunks_.types.contains("XMP")) note_damaged("XMP");

        png_uint_32 x = 0;
        png_uint_32 y = 0;
        int unit = 0;
        if (png_get_pHYs(png, info, &x, &y, &unit) == 0 || x == 0 || y == 0) return;
        if (unit == PNG_RESOLUTION_METER) {
            metadata_.resolution = Resolution{static_cast<double>(x), static_cast<double>(y)};
        } else if (x != y) {
            warnings_.push_back(fmt::format("not carried over: the pixels' aspect ratio of {}:{}", y, x));
        }
    }

    void note_damaged(const char* what) {
        warnings_.push_back(fmt::format("the {} is damaged, unfit or larger than 64 MiB, and is left out", what));
    }

    void read_row(std::size_t y, WritableBytes row) override {
        if (y == 0 && is_plain_)
            fast_rows_ = std::make_unique<PngFastRows>(source_, std::move(chunks_.from_pixels_on), shape_);
        // It is kept only while it succeeds.
        if (auto fast = std::move(fast_rows_); fast && fast->read(row)) {
            fast_rows_ = std::move(fast);
            return;
        }
        is_broken_ = is_broken_ || !damage_.attempt([&] { read_by_libpng(y, row); });
        if (whole_) {
            std::memcpy(row.data(), held_row(y), row.size());
        } else if (libpng_row_ <= y) {
            std::ranges::fill(row, 0);
        }
        if (chunks_.break_off && !is_broken_ && y + 1 == shape_.extent.height)
            warnings_.push_back(
                fmt::format("the PNG has all its samples, but no proper end ({})", chunks_.break_off->what()));
    }

    [[nodiscard]] png_bytep held_row(std::size_t y) const {
        return reinterpret_cast<png_bytep>(whole_->bytes().data()) + y * shape_.row_bytes();
    }

    /// libpng starts at the first row, whichever is wanted.
    void read_by_libpng(std::size_t y, WritableBytes row) {
        const std::size_t height = shape_.extent.height;
        // Every pass of an interlaced picture adds to rows all over it.
        if (y == 0 && passes_ > 1) {
            whole_.emplace(shape_);
            if (damage_.is_tolerated()) std::ranges::fill(whole_->bytes(), std::byte{0});
        }
        session_.guard([&](png_structp png, png_infop info) {
            if (libpng_row_ == 0) png_read_update_info(png, info);
            for (; libpng_row_ < (whole_ ? height * passes_ : y + 1); ++libpng_row_)
                png_read_row(png, whole_ ? held_row(libpng_row_ % height) : row.data(), nullptr);
            if (y + 1 == height && !chunks_.break_off) png_read_end(png, nullptr);
        });
    }

    const Source& source_;
    Damage damage_;
    PngChunks chunks_;
    std::size_t next_range_ = 0;
    PngSession session_{PngSession::Work::reading};
    int passes_ = 1;
    bool is_plain_ = false;
    bool is_broken_ = false;
    std::unique_ptr<PngFastRows> fast_rows_;
    std::size_t libpng_row_ = 0;
    std::optional<HostImage> whole_;
};

}  // namespace

std::unique_ptr<PictureReader> open_png(const Source& source, const PictureReadOptions& options) {
    return std::make_unique<PngReader>(source, options);
}

}  // namespace pelwave::detail
