#include <unistd.h>

#include <algorithm>

#include <fmt/core.h>

#include <pelwave/picture_file.hpp>
#include <pelwave/sequence.hpp>

#include "files/names.hpp"
#include "io/format_table.hpp"
#include "io/sources.hpp"
#include "support/exr_header.hpp"
#include "support/tiff_directory.hpp"

namespace pelwave {

namespace {

using detail::files::has_extension;
using detail::files::picture_extensions;
using detail::files::raw_extensions;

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
    if (open_container(formats)) return;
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

/// A container is all of the stream, like a file of pages.
bool ClipReader::open_container(const InputFormats& formats) {
    const auto starts_as = [&](bool (*is_format)(const Source&), std::size_t bytes) {
        return is_format(MemorySource(as_byte_span(stream_->peek(bytes))));
    };
    // A live pipe may have no more yet than a tiny frame.
    constexpr std::size_t signature_bytes = 12;
    const bool takes_dicom = formats.dicom && !starts_as(is_jpeg2000, signature_bytes) &&
                             starts_as(is_dicom, detail::foreign_signature_bytes);
    // No other format starts with the bytes of a key.
    constexpr std::size_t key_bytes = 16;
    const bool takes_track = formats.jpeg2000 && stream_->peek(2) == "\x06\x0E" && starts_as(is_mxf, key_bytes);
    const bool is_exr = starts_as(detail::is_exr, 4);
    if (!takes_dicom && !takes_track && !is_exr && !starts_as(detail::is_tiff, 4)) return false;
    ClipFrame whole{stream_->file(), std::nullopt, {}};
    if (!whole.bytes) whole.bytes = std::make_shared<BytesAhead>(stream_, stream_->available(UINT64_MAX));
    if (takes_track) {
        open_track(std::move(whole), formats);
        return true;
    }
    // Where no picture would do, the reader says what else the file holds, or what is wrong with it.
    if (!takes_dicom && formats.pictures && !(is_exr ? is_jpeg2000_exr : is_jpeg2000_tiff)(*whole.bytes)) return false;
    if (!takes_dicom && !is_exr && !formats.jpeg2000)
        throw Error(ErrorKind::unsupported,
                    "not a picture to encode: this TIFF is JPEG 2000 already (decode reads it)");
    expected_frames_ = 1;
    whole.is_whole_dicom = takes_dicom && formats.whole_dicom;
    if (!takes_dicom) {
        expected_frames_ = whole.tiff.emplace(whole.bytes, formats.reading).page_count();
    } else if (!formats.whole_dicom) {
        const DicomFile& file = whole.dicom.emplace(whole.bytes, formats.reading);
        // A count of uncompressed frames is true once the first is found.
        if (file.header().coding == DicomCoding::uncompressed && !formats.pictures) (void)file.samples(0);
        expected_frames_ =
            std::max<std::size_t>(file.header().coding == DicomCoding::other ? 1 : file.picture_count(), 1);
    }
    has_several_ = expected_frames_ > 1;
    paged_ = std::move(whole);
    return true;
}

void ClipReader::open_track(ClipFrame whole, const InputFormats& formats) {
    const TrackHeader& header = whole.track.emplace(whole.bytes, formats.reading).header();
    whole.tags = header.tags;
    expected_frames_ = header.frames;
    has_several_ = header.frames > 1;
    if (!formats.reading.partial) break_off_ = header.break_off;
    paged_ = std::move(whole);
}

// The pages are all that is left of the stream, so it never moves again, and threads may look at it together.
void ClipReader::find_pages() {
    std::shared_ptr<const Source> file = with_page_index(std::make_shared<BytesAhead>(stream_, frame_bytes_));
    const std::size_t pages = page_count(*file);
    if (pages == 1) return;
    paged_ = ClipFrame{std::move(file), std::nullopt, {}};
    expected_frames_ = pages;
    has_several_ = true;
}

bool ClipReader::find_frame() {
    if (break_off_ && index_ >= expected_frames_) throw Error(*break_off_);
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
    if (paged_) {
        paged_->page = index_;
        return *paged_;
    }
    ClipFrame frame{nullptr, layout_, y4m_ ? y4m_->tags() : VideoTags()};
    if (stream_->file()) {
        frame.bytes = std::make_shared<detail::SourcePart>(stream_->file(), stream_->position(), frame_bytes_);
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

bool ClipReader::seek(std::uint64_t frame) {
    if (paged_ && frame > index_) index_ = frame - 1;
    while (index_ < frame) {
        skip();
        if (!advance()) return false;
    }
    return true;
}

}  // namespace pelwave
