#pragma once

#include <ImfFrameBuffer.h>

#include <exception>

#include "io/rows.hpp"
#include "support/exr_header.hpp"
#include "support/fail.hpp"

// What OpenEXR's reader and writer share.
namespace pelwave::detail {

inline Imf::PixelType exr_type(const Format& format) {
    return format.type() == SampleType::f16 ? Imf::HALF : format.type() == SampleType::f32 ? Imf::FLOAT : Imf::UINT;
}

/// Lets every row of the named channels lie in the same interleaved `row`, which starts at column `left`.
inline Imf::FrameBuffer one_row_buffer(const std::vector<std::string>& channels, const Format& format, int left,
                                       std::uint8_t* row) {
    const std::size_t sample_bytes = size_of(format.type());
    const std::size_t pixel_bytes = sample_bytes * channels.size();
    Imf::FrameBuffer buffer;
    for (std::size_t c = 0; c < channels.size(); ++c) {
        Imf::Slice slice =
            Imf::Slice::Make(exr_type(format), row + c * sample_bytes, Imath::V2i(left, 0), 1, 1, pixel_bytes);
        slice.yStride = 0;
        buffer.insert(channels[c], slice);
    }
    return buffer;
}

/// OpenEXR rewords or swallows the exceptions of a source or a sink. This keeps the first.
class ExrErrors {
public:
    ExrErrors(ErrorKind kind, const char* preamble) : kind_(kind), preamble_(preamble) {}

    /// For code that OpenEXR calls.
    template <typename Code>
    void callback(Code&& code) {
        try {
            code();
        } catch (...) {
            if (!kept_) kept_ = std::current_exception();
            throw;
        }
    }

    /// For calls into OpenEXR.
    template <typename Calls>
    void guard(Calls&& calls) {
        try {
            calls();
        } catch (const std::bad_alloc&) {
            throw;
        } catch (const Error&) {
            throw;
        } catch (const std::exception& error) {
            // Its messages start with a sentence for each level of calls, which quotes the file's empty name.
            std::string_view cause = error.what();
            constexpr std::string_view quoted_name = "\"\". ";
            if (const std::size_t place = cause.rfind(quoted_name); place != cause.npos)
                cause.remove_prefix(place + quoted_name.size());
            if (!kept_) fail(kind_, "{}: {}", preamble_, cause.substr(0, cause.find('\n')));
        }
        if (kept_) std::rethrow_exception(kept_);
    }

private:
    ErrorKind kind_;
    const char* preamble_;
    std::exception_ptr kept_;
};

}  // namespace pelwave::detail
