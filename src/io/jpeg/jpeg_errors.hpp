#pragma once

// jpeglib.h needs FILE and size_t, and jerror.h needs jpeglib.h.
// clang-format off
#include <cstdio>
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include <array>
#include <csetjmp>
#include <exception>
#include <string>

#include <pelwave/error.hpp>

namespace pelwave::detail {

/// libjpeg's error handler must not return. This one makes exceptions of its errors, outside the library's frames.
class JpegErrors : public jpeg_error_mgr {
public:
    JpegErrors(ErrorKind kind, const char* preamble) : jpeg_error_mgr(), kind_(kind), preamble_(preamble) {
        jpeg_std_error(this);
        error_exit = on_error;
        emit_message = [](j_common_ptr, int) {};
    }

    /// For calls into libjpeg. `calls` must own nothing that has a destructor.
    template <typename Calls>
    void guard(Calls&& calls) {
        if (error_) std::rethrow_exception(error_);
        if (setjmp(jump_) != 0) std::rethrow_exception(error_);
        calls();
    }

    /// For code that libjpeg calls.
    template <typename Code>
    void callback(Code&& code) {
        try {
            return code();
        } catch (...) {
            error_ = std::current_exception();
        }
        std::longjmp(jump_, 1);
    }

    /// The library's last message, after the preamble.
    static std::string message(j_common_ptr codec) {
        std::array<char, JMSG_LENGTH_MAX> text{};
        codec->err->format_message(codec, text.data());
        return static_cast<JpegErrors*>(codec->err)->preamble_ + std::string(": ") + text.data();
    }

private:
    static void on_error(j_common_ptr codec) {
        auto& self = *static_cast<JpegErrors*>(codec->err);
        self.callback([&] {
            if (self.msg_code == JERR_OUT_OF_MEMORY) throw std::bad_alloc();
            throw Error(self.kind_, message(codec));
        });
    }

    ErrorKind kind_;
    const char* preamble_;
    std::jmp_buf jump_{};
    std::exception_ptr error_;
};

/// One of libjpeg's two structures, which is destroyed even if its owner's constructor throws.
template <typename Structure>
struct JpegCodec : Structure {
    explicit JpegCodec(JpegErrors& errors) : Structure() { this->err = &errors; }
    JpegCodec(const JpegCodec&) = delete;
    JpegCodec& operator=(const JpegCodec&) = delete;
    ~JpegCodec() { jpeg_destroy(reinterpret_cast<j_common_ptr>(static_cast<Structure*>(this))); }
};

}  // namespace pelwave::detail
