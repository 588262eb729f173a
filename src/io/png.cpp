#include <png.h>

#include <array>
#include <csetjmp>
#include <exception>

#include "io/formats.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

/// libpng reports errors by longjmp. This turns them into exceptions, outside its frames.
class PngErrors {
public:
    static void on_error(png_structp png, png_const_charp message) {
        auto& self = *static_cast<PngErrors*>(png_get_error_ptr(png));
        if (!self.error_)
            self.error_ = std::make_exception_ptr(Error(ErrorKind::corrupt, std::string("corrupt PNG: ") + message));
        png_longjmp(png, 1);
    }

    static void on_warning(png_structp /*png*/, png_const_charp /*message*/) {}

    /// For code that libpng calls.
    template <typename Work>
    static void callback(png_structp png, Work&& work) {
        try {
            return work();
        } catch (...) {
            static_cast<PngErrors*>(png_get_error_ptr(png))->error_ = std::current_exception();
        }
        png_error(png, "");
    }

    /// For calls into libpng. `calls` must own nothing that has a destructor.
    template <typename Calls>
    void guard(png_structp png, Calls&& calls) {
        if (setjmp(png_jmpbuf(png)) != 0) std::rethrow_exception(error_);
        calls();
    }

private:
    std::exception_ptr error_;
};

class PngReader {
public:
    explicit PngReader(const Source& source)
        : source_(source),
          png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, &errors_, PngErrors::on_error, PngErrors::on_warning)),
          info_(png_create_info_struct(png_)) {
        if (info_ == nullptr) throw std::bad_alloc();
    }
    PngReader(const PngReader&) = delete;
    PngReader& operator=(const PngReader&) = delete;
    ~PngReader() { png_destroy_read_struct(&png_, &info_, nullptr); }

    LoadedPicture read() {
        int bits = 0;
        int passes = 0;
        errors_.guard(png_, [&] {
            png_set_read_fn(png_, this, on_read);
            png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
            png_read_info(png_, info_);
            check_size();
            bits = choose_transforms();
            passes = png_set_interlace_handling(png_);
            png_read_update_info(png_, info_);
        });
        const Extent extent{png_get_image_width(png_, info_), png_get_image_height(png_, info_)};
        LoadedPicture picture{HostImage({extent, Format::integer(bits, false, png_get_channels(png_, info_))}), {}};
        const WritableView pixels = picture.pixels.view();
        errors_.guard(png_, [&] {
            for (std::size_t row = 0; row < extent.height * passes; ++row) {
                png_read_row(png_, reinterpret_cast<png_bytep>(pixels.row(row % extent.height)), nullptr);
            }
            png_read_end(png_, info_);
        });
        if (png_get_valid(png_, info_, PNG_INFO_iCCP) != 0)
            picture.warnings.emplace_back("the ICC profile is not carried over");
        return picture;
    }

private:
    static void on_read(png_structp png, png_bytep target, std::size_t count) {
        auto& self = *static_cast<PngReader*>(png_get_io_ptr(png));
        PngErrors::callback(png, [&] {
            if (count > self.source_.size() - self.position_) {
                fail(ErrorKind::cut_short, "cut short: the PNG ends at byte {}", self.source_.size());
            }
            self.source_.read(self.position_, {target, count});
            self.position_ += count;
        });
    }

    /// Deflate shrinks by 1032 at most, so a small file cannot ask for much memory.
    void check_size() const {
        if (png_get_rowbytes(png_, info_) > source_.size() * 1032 / png_get_image_height(png_, info_)) {
            fail(ErrorKind::cut_short, "cut short: {} bytes are too few for a PNG of {}x{}", source_.size(),
                 png_get_image_width(png_, info_), png_get_image_height(png_, info_));
        }
    }

    /// Returns the depth of the samples that will come.
    int choose_transforms() {
        const int depth = png_get_bit_depth(png_, info_);
        if (depth == 16) png_set_swap(png_);
        if (png_get_color_type(png_, info_) == PNG_COLOR_TYPE_PALETTE ||
            png_get_valid(png_, info_, PNG_INFO_tRNS) != 0) {
            png_set_expand(png_);
            return std::max(depth, 8);
        }
        png_set_packing(png_);
        return depth;
    }

    const Source& source_;
    std::uint64_t position_ = 0;
    PngErrors errors_;
    png_structp png_;
    png_infop info_;
};

class PngWriter {
public:
    explicit PngWriter(Sink& sink)
        : sink_(sink),
          png_(png_create_write_struct(PNG_LIBPNG_VER_STRING, &errors_, PngErrors::on_error, PngErrors::on_warning)),
          info_(png_create_info_struct(png_)) {
        if (info_ == nullptr) throw std::bad_alloc();
    }
    PngWriter(const PngWriter&) = delete;
    PngWriter& operator=(const PngWriter&) = delete;
    ~PngWriter() { png_destroy_write_struct(&png_, &info_); }

    void write(const HostView& picture) {
        constexpr std::array colour_types{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA, PNG_COLOR_TYPE_RGB,
                                          PNG_COLOR_TYPE_RGBA};
        const Shape& shape = picture.shape();
        std::vector<std::uint8_t> row;
        errors_.guard(png_, [&] {
            png_set_write_fn(png_, this, on_write, [](png_structp) {});
            png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
            png_set_IHDR(png_, info_, static_cast<png_uint_32>(shape.extent.width),
                         static_cast<png_uint_32>(shape.extent.height), png_depth(shape),
                         colour_types.at(shape.components() - 1), PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                         PNG_FILTER_TYPE_DEFAULT);
            // The default level takes several times as long, for a few percent.
            png_set_compression_level(png_, 2);
            png_write_info(png_, info_);
            png_set_packing(png_);
            for (std::size_t y = 0; y < shape.extent.height; ++y) {
                pack_row(picture, y, shape.components(), row);
                png_write_row(png_, row.data());
            }
            png_write_end(png_, nullptr);
        });
    }

private:
    static void on_write(png_structp png, png_bytep bytes, std::size_t count) {
        PngErrors::callback(png, [&] { static_cast<PngWriter*>(png_get_io_ptr(png))->sink_.write({bytes, count}); });
    }

    Sink& sink_;
    PngErrors errors_;
    png_structp png_;
    png_infop info_;
};

}  // namespace

int png_depth(const Shape& shape) {
    const int bits = shape.format.bits();
    if (shape.components() == 1 && (bits == 1 || bits == 2 || bits == 4)) return bits;
    return bits <= 8 ? 8 : 16;
}

LoadedPicture read_png(const Source& source) {
    return PngReader(source).read();
}

void write_png(const HostView& picture, Sink& sink) {
    PngWriter(sink).write(picture);
}

}  // namespace pelwave::detail
