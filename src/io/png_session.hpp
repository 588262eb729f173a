#pragma once

#include <png.h>

#include <csetjmp>
#include <exception>
#include <string>

#include <pelwave/error.hpp>

namespace pelwave::detail {

constexpr const char* png_xmp_keyword = "XML:com.adobe.xmp";

/// libpng's state for one file. The library reports errors by longjmp; this makes exceptions of them, outside its
/// frames.
class PngSession {
public:
    enum class Work { reading, writing };

    explicit PngSession(Work work)
        : work_(work),
          png_((work == Work::reading ? png_create_read_struct : png_create_write_struct)(PNG_LIBPNG_VER_STRING, this,
                                                                                          on_error, on_warning)),
          info_(png_create_info_struct(png_)) {
        if (info_ == nullptr) {
            release();
            throw std::bad_alloc();
        }
        png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
        // Else it refuses some widespread sRGB profiles.
        png_set_option(png_, PNG_SKIP_sRGB_CHECK_PROFILE, PNG_OPTION_ON);
    }
    PngSession(const PngSession&) = delete;
    PngSession& operator=(const PngSession&) = delete;
    ~PngSession() { release(); }

    /// For calls into libpng. `calls` takes its two structures, and must own nothing that has a destructor.
    template <typename Calls>
    void guard(Calls&& calls) {
        if (error_) std::rethrow_exception(error_);
        if (setjmp(png_jmpbuf(png_)) != 0) std::rethrow_exception(error_);
        calls(png_, info_);
    }

    /// For code that libpng calls.
    template <typename Code>
    static void callback(png_structp png, Code&& code) {
        try {
            return code();
        } catch (...) {
            static_cast<PngSession*>(png_get_error_ptr(png))->error_ = std::current_exception();
        }
        png_error(png, "");
    }

private:
    static void on_error(png_structp png, png_const_charp message) {
        auto& self = *static_cast<PngSession*>(png_get_error_ptr(png));
        if (!self.error_) {
            self.error_ = std::make_exception_ptr(
                self.work_ == Work::reading ? Error(ErrorKind::corrupt, std::string("corrupt PNG: ") + message)
                                            : Error(ErrorKind::file, std::string("cannot write the PNG: ") + message));
        }
        png_longjmp(png, 1);
    }

    /// libpng only warns of a wrong checksum that comes after the last row.
    static void on_warning(png_structp png, png_const_charp message) {
        const std::string_view text = message;
        const auto says = [&](const char* words) { return text.find(words) != text.npos; };
        const bool is_surplus = says("Extra") || says("Too m") || says("too large");
        if (text.starts_with("IDAT: ") && !is_surplus) on_error(png, message);
    }

    void release() {
        work_ == Work::reading ? png_destroy_read_struct(&png_, &info_, nullptr)
                               : png_destroy_write_struct(&png_, &info_);
    }

    Work work_;
    std::exception_ptr error_;
    png_structp png_;
    png_infop info_;
};

}  // namespace pelwave::detail
