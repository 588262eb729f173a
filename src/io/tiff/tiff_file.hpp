#pragma once

#include <tiffio.h>

#include <cstdarg>
#include <exception>
#include <optional>
#include <utility>

#include "io/buffered_output.hpp"

namespace pelwave::detail {

constexpr const char* tiff_way_out = "GDAL, libvips or tifffile can save it with deflate";

/// libtiff at work on a source or a sink. Its messages are kept, and never printed.
class TiffFile {
public:
    /// At the directory that starts at that byte, or else at the first.
    explicit TiffFile(const Source& source, std::uint64_t directory = 0);
    TiffFile(Sink& sink, bool is_big);
    TiffFile(const TiffFile&) = delete;
    TiffFile& operator=(const TiffFile&) = delete;

    [[nodiscard]] TIFF* get() const { return tiff_.get(); }

    /// Takes the outcome of a call. Throws what went wrong in it, or forgets the errors that it got over.
    void check(bool succeeded);
    /// For decoding, where libtiff gets over errors by making up samples.
    void check_strictly(bool succeeded) { check(succeeded && error_.empty()); }

    /// libtiff's, since this was last called.
    std::vector<std::string> take_warnings() { return std::exchange(warnings_, {}); }

    template <typename Value>
    [[nodiscard]] Value field(std::uint32_t tag, Value otherwise = {}) const {
        TIFFGetField(get(), tag, &otherwise);
        return otherwise;
    }

    /// For a tag of bytes whose count has 32 bits.
    [[nodiscard]] ByteSpan bytes(std::uint32_t tag) const;

    template <typename... Values>
    void set(std::uint32_t tag, Values... values) {
        check(TIFFSetField(get(), tag, values...) == 1);
    }

    /// Writes the directory and all bytes that wait.
    void finish();

private:
    void open(const char* mode);
    [[nodiscard]] std::uint64_t size() const { return source_ != nullptr ? source_->size() : output_->size(); }

    static tmsize_t on_read(thandle_t handle, void* target, tmsize_t count);
    static tmsize_t on_write(thandle_t handle, void* bytes, tmsize_t count);
    static toff_t on_seek(thandle_t handle, toff_t offset, int origin);
    static int on_error(TIFF* tiff, void* handle, const char* module, const char* format, va_list arguments);
    static int on_warning(TIFF* tiff, void* handle, const char* module, const char* format, va_list arguments);

    const Source* source_ = nullptr;
    std::optional<BufferedOutput> output_;
    std::uint64_t position_ = 0;
    bool ran_out_ = false;
    /// The source's or the sink's, which must not pass through C code.
    std::exception_ptr exception_;
    std::string error_;
    std::vector<std::string> warnings_;
    std::unique_ptr<TIFF, decltype(&TIFFCleanup)> tiff_{nullptr, TIFFCleanup};
};

}  // namespace pelwave::detail
