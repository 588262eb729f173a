#include <unistd.h>

#include <algorithm>

#include <fmt/core.h>

#include <pelwave/picture_file.hpp>
#include <pelwave/sequence.hpp>

#include "files/names.hpp"
#include "io/format_table.hpp"

namespace pelwave {

namespace {

using detail::files::has_extension;
using detail::files::picture_extensions;
using detail::files::raw_extensions;

class FilePart final : public Source {
public:
    FilePart(std::shared_ptr<const Source> file, std::uint64_t start, std::uint64_t size)
        : file_(std::move(file)), start_(start), size_(size) {}

    [[nodiscard]] std::uint64_t size() const override { return size_; }
    void read(std::uint64_t offset, std::span<std::uint8_t> target) const override {
        file_->read(start_ + offset, target);
    }
    [[nodiscard]] bool is_local() const override { return true; }

private:
    std::shared_ptr<const Source> file_;
    std::uint64_t start_;
    std::uint64_t size_;
};

/// The next bytes of a stream, which stay in it.
class BytesAhead final : public Source {
public:
    BytesAhead(std::shared_ptr<InputStream> stream, std::uint64_t size) : stream_(std::move(stream)), size_(size) {}

    [[nodiscard]] std::uint64_t size() const override { return size_; }
    void read(std::uint64_t offset, std::span<std::uint8_t> target) const override {
        std::ranges::copy(stream_->peek(target.size(), offset), target.begin());
    }

private:
    std::shared_ptr<InputStream> stream_;
    std::uint64_t size_;
};

[[noreturn]] void refuse_foreign(const std::string& path, InputStream& stream, const InputFormats& formats) {
    std::string reason = fmt::format("not a {}, Y4M or JPEG 2000 file", detail::picture_format_names());
    const std::string foreign = detail::foreign_format(stream.peek(detail::foreign_signature_bytes));
    if (!foreign.empty() && !has_extension(path, raw_extensions)) {
        reason = foreign;
    } else if (!formats.pictures) {
        reason = "not JPEG 2000: it starts as neither a codestream nor a JP2 or JPH file does";
    } else if (next_file_length(stream) > 0) {
        reason = "not a picture to encode: it is JPEG 2000 already (transcode changes its block coder)";
    } else if (has_extension(path, raw_extensions) || !stream.file()) {
        reason = "not a picture file or Y4M; to encode raw samples, give their layout in the option raw";
    }
    throw Error(ErrorKind::unsupported, reason);
}

}  // namespace

ClipReader::ClipReader(const std::string& path, const InputFormats& formats, std::stop_token stop)
    : stream_(std::make_shared<InputStream>(path, std::move(stop))) {
    if (path == "-" && isatty(STDIN_FILENO) != 0) throw UsageError("- stands for a pipe, but the input is a terminal");
    if (stream_->available(1) == 0)
        throw Error(ErrorKind::cut_short, stream_->file() ? "the file is empty" : "no bytes came");
    if (formats.pictures && is_y4m(*stream_)) {
        layout_ = y4m_.emplace(stream_).layout();
    } else if (!has_extension(path, picture_extensions)) {
        layout_ = formats.raw;
    }
    is_coded_ = formats.jpeg2000 && !layout_ && next_file_length(*stream_) > 0;
    if (!layout_ && !is_coded_ && (!formats.pictures || next_picture_length(*stream_) == 0)) {
        refuse_foreign(path, *stream_, formats);
    }
    if (!find_frame()) throw Error(ErrorKind::cut_short, "the clip has no frames");

    const std::size_t mark_bytes = y4m_ ? y4m_frame_mark.size() : 0;
    if (const auto& file = stream_->file(); file && layout_) {
        expected_frames_ = (file->size() - stream_->position() + mark_bytes) / (frame_bytes_ + mark_bytes);
        // A wrong size is far likelier than a truncated file, and would spoil every frame.
        if (!y4m_ && file->size() % frame_bytes_ != 0) {
            throw Error(ErrorKind::corrupt, fmt::format("its {} bytes are not whole frames of {} bytes ({})",
                                                        file->size(), frame_bytes_, to_string(*layout_)));
        }
    }
    check_whole(stream_->available(frame_bytes_));
    const std::size_t least_frame = std::max<std::size_t>(mark_bytes, 1);
    const std::string following = stream_->peek(least_frame, frame_bytes_);
    has_several_ = following.size() == least_frame;
    // A header that gives the wrong size spoils the first frame too. The reader says what it has found.
    if (y4m_ && has_several_ && !following.starts_with("FRAME")) {
        skip();
        advance();
    }
    if (!layout_ && !is_coded_ && !has_several_) find_pages();
}

// The pages are all that is left of the stream, so it never moves again, and threads may look at it together.
void ClipReader::find_pages() {
    std::shared_ptr<const Source> file = with_page_index(std::make_shared<BytesAhead>(stream_, frame_bytes_));
    const std::size_t pages = page_count(*file);
    if (pages == 1) return;
    paged_ = std::move(file);
    expected_frames_ = pages;
    has_several_ = true;
}

bool ClipReader::find_frame() {
    if (paged_) return index_ < expected_frames_;
    if (y4m_ ? !y4m_->find_frame() : stream_->available(1) == 0) return false;
    frame_bytes_ = layout_ ? layout_->bytes() : is_coded_ ? next_file_length(*stream_) : next_picture_length(*stream_);
    return true;
}

void ClipReader::check_whole(std::uint64_t bytes) const {
    if (bytes == frame_bytes_) return;
    throw Error(ErrorKind::cut_short,
                fmt::format("cut short: frame {} has {} of its {} bytes", index_, bytes, frame_bytes_));
}

ClipFrame ClipReader::take(const BufferProvider& buffer) {
    if (paged_) return {.bytes = paged_, .layout = std::nullopt, .tags = {}, .page = index_};
    ClipFrame frame{nullptr, layout_, y4m_ ? y4m_->tags() : VideoTags()};
    if (stream_->file()) {
        frame.bytes = std::make_shared<FilePart>(stream_->file(), stream_->position(), frame_bytes_);
        skip();
    } else {
        const std::span<std::uint8_t> memory = buffer(frame_bytes_);
        check_whole(stream_->read(memory));
        frame.bytes = std::make_shared<MemorySource>(memory);
    }
    return frame;
}

void ClipReader::skip() {
    if (!paged_) check_whole(stream_->skip(frame_bytes_));
}

bool ClipReader::advance() {
    ++index_;
    return find_frame();
}

}  // namespace pelwave
