#include "io/tiff/tiff_file.hpp"

#include <algorithm>
#include <array>
#include <cstdio>

#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

std::string message_of(const char* format, va_list arguments) {
    std::array<char, 256> text{};
    std::vsnprintf(text.data(), text.size(), format, arguments);
    std::string message = text.data();
    std::ranges::replace(message, '\n', ' ');
    // Some start with the file's name, which is empty here.
    return message.erase(0, message.find_first_not_of(": "));
}

/// Such as JPEG of 12 bits, or lossless JPEG, in most builds of libtiff.
bool tells_of_missing_feature(const std::string& error) {
    constexpr std::array words{"Unsupported JPEG data precision",
                               "Unsupported JPEG process",
                               "not implemented",
                               "not supported",
                               "not configured",
                               "omitted at compile time"};
    return std::ranges::any_of(words, [&](const char* word) { return error.find(word) != error.npos; });
}

}  // namespace

TiffFile::TiffFile(const Source& source, std::uint64_t directory) : source_(&source) {
    // No mapping, no strips of libtiff's making, and their places read on demand; h stops after the header.
    open(directory == 0 ? "rmcO" : "rmcOh");
    if (directory != 0) check(TIFFSetSubDirectory(get(), directory) == 1);
}

TiffFile::TiffFile(Sink& sink, bool is_big) : output_(std::in_place, sink, true) {
    open(is_big ? "w8" : "w");
}

void TiffFile::open(const char* mode) {
    const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(),
                                                                                   TIFFOpenOptionsFree);
    if (!options) throw std::bad_alloc();
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), on_error, this);
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), on_warning, this);
    if (source_ != nullptr)
        TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), static_cast<tmsize_t>(size() + (1 << 29)));
    tiff_.reset(TIFFClientOpenExt(
        "", mode, this, on_read, on_write, on_seek, [](thandle_t) { return 0; },
        [](thandle_t handle) -> toff_t { return static_cast<TiffFile*>(handle)->size(); }, nullptr, nullptr,
        options.get()));
    check(tiff_ != nullptr);
}

void TiffFile::check(bool succeeded) {
    if (exception_) std::rethrow_exception(exception_);
    const std::string error = std::exchange(error_, {});
    const bool ran_out = std::exchange(ran_out_, false);
    if (succeeded) return;
    const std::string cause = !error.empty() ? error : !warnings_.empty() ? warnings_.back() : "libtiff names no cause";
    if (output_) fail(ErrorKind::file, "cannot write the TIFF: {}", cause);
    if (ran_out) fail(ErrorKind::cut_short, "cut short: the TIFF ends at byte {}", size());
    if (tells_of_missing_feature(cause))
        fail(ErrorKind::unsupported, "this libtiff cannot read the TIFF: {} ({})", cause, tiff_way_out);
    fail(ErrorKind::corrupt, "corrupt TIFF: {}", cause);
}

ByteSpan TiffFile::bytes(std::uint32_t tag) const {
    std::uint32_t count = 0;
    const std::uint8_t* data = nullptr;
    return TIFFGetField(get(), tag, &count, &data) == 1 ? ByteSpan(data, count) : ByteSpan();
}

void TiffFile::finish() {
    check(TIFFWriteDirectory(get()) == 1);
    output_->flush();
}

tmsize_t TiffFile::on_read(thandle_t handle, void* target, tmsize_t count) {
    auto& self = *static_cast<TiffFile*>(handle);
    if (self.source_ == nullptr) return 0;
    const auto held = std::min<std::uint64_t>(count, self.size() - std::min(self.size(), self.position_));
    if (held < static_cast<std::uint64_t>(count)) self.ran_out_ = true;
    try {
        if (held > 0) self.source_->read(self.position_, {static_cast<std::uint8_t*>(target), held});
    } catch (...) {
        self.exception_ = std::current_exception();
        return 0;
    }
    self.position_ += held;
    return static_cast<tmsize_t>(held);
}

tmsize_t TiffFile::on_write(thandle_t handle, void* bytes, tmsize_t count) {
    auto& self = *static_cast<TiffFile*>(handle);
    if (self.exception_ || !self.output_) return 0;
    try {
        self.output_->seek(self.position_);
        self.output_->write({static_cast<const std::uint8_t*>(bytes), static_cast<std::size_t>(count)});
    } catch (...) {
        self.exception_ = std::current_exception();
        return 0;
    }
    self.position_ += count;
    return count;
}

toff_t TiffFile::on_seek(thandle_t handle, toff_t offset, int origin) {
    auto& self = *static_cast<TiffFile*>(handle);
    return self.position_ = offset + (origin == SEEK_CUR ? self.position_ : origin == SEEK_END ? self.size() : 0);
}

int TiffFile::on_error(TIFF* /*tiff*/, void* handle, const char* /*module*/, const char* format, va_list arguments) {
    auto& self = *static_cast<TiffFile*>(handle);
    if (self.error_.empty()) self.error_ = message_of(format, arguments);
    return 1;
}

int TiffFile::on_warning(TIFF* /*tiff*/, void* handle, const char* /*module*/, const char* format, va_list arguments) {
    auto& self = *static_cast<TiffFile*>(handle);
    if (self.warnings_.size() < 1000) self.warnings_.push_back(message_of(format, arguments));
    return 1;
}

}  // namespace pelwave::detail
