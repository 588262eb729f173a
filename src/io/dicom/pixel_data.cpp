#include "io/dicom/pixel_data.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include <pelwave/inspect.hpp>

#include "io/dicom/dataset.hpp"
#include "io/sources.hpp"
#include "support/fail.hpp"

namespace pelwave::detail::dicom {

namespace {

constexpr Tag item_tag = 0xFFFE'E000, sequence_end_tag = 0xFFFE'E0DD, extended_offset_table = 0x7FE0'0001,
              extended_offset_table_lengths = 0x7FE0'0002;
constexpr std::uint32_t undefined_length = UINT32_MAX;
/// A tag and a length.
constexpr std::size_t item_header_bytes = 8;

class PixelDataReader {
public:
    PixelDataReader(const Source& file, std::string_view transfer_syntax, bool partial)
        : file_(file),
          is_big_endian_(transfer_syntax == explicit_big_endian),
          is_implicit_(transfer_syntax == implicit_little_endian),
          partial_(partial) {}

    PixelData read(std::uint64_t offset, std::size_t frames) {
        const std::uint64_t start = offset + (is_implicit_ ? 8 : 12);
        data_.end = offset;
        if (start > file_.size() || tag_at(offset) != pixel_data) return data_;
        data_.is_in_words = !is_implicit_ && number_at(offset + 5, 1) == 'W';
        const std::uint64_t length = number_at(start - 4, 4);
        data_.is_encapsulated = length == undefined_length;
        if (!data_.is_encapsulated) {
            add_range(start, length);
            return data_;
        }
        read_items(start);
        if (data_.ranges.size() < 2) fail(ErrorKind::corrupt, "corrupt DICOM: its Pixel Data has no fragment");
        const ByteRange table = data_.ranges[0];
        data_.ranges.erase(data_.ranges.begin());
        find_frames(table, frames);
        return data_;
    }

private:
    [[nodiscard]] std::uint32_t number_at(std::uint64_t offset, std::size_t bytes) const {
        std::array<std::uint8_t, 4> field{};
        read_or_zeros(file_, offset, std::span(field).first(bytes));
        if (is_big_endian_) std::ranges::reverse(std::span(field).first(bytes));
        return std::bit_cast<std::uint32_t>(field);
    }

    [[nodiscard]] Tag tag_at(std::uint64_t offset) const {
        return number_at(offset, 2) << 16 | number_at(offset + 2, 2);
    }

    void note_truncation(std::uint64_t needed) {
        const std::string cause =
            fmt::format("cut short: its Pixel Data needs {} bytes, and the file has {}", needed, file_.size());
        if (!partial_) fail(ErrorKind::cut_short, "{}; the option partial decodes what there is", cause);
        if (!std::exchange(is_truncated_, true)) data_.warnings.push_back(cause);
    }

    void add_range(std::uint64_t start, std::uint64_t length) {
        if (start + length > file_.size()) note_truncation(start + length);
        data_.end = std::min(start + length, file_.size());
        data_.ranges.push_back({start, data_.end});
    }

    void read_items(std::uint64_t start) {
        for (data_.end = start; data_.end + item_header_bytes <= file_.size();) {
            const std::uint64_t item = data_.end;
            const Tag tag = tag_at(item);
            data_.end += item_header_bytes;
            if (tag == sequence_end_tag) return;
            if (tag != item_tag) {
                fail(ErrorKind::corrupt,
                     "corrupt DICOM: at byte {} its Pixel Data has ({:04X},{:04X}) in place of an item", item,
                     tag >> 16, tag & 0xFFFF);
            }
            add_range(data_.end, number_at(item + 4, 4));
        }
        note_truncation(data_.end + item_header_bytes);
    }

    /// Nothing unless each of its offsets is that of a later fragment than the last.
    [[nodiscard]] std::vector<std::size_t> starts_by_table(const ByteRange& table, std::size_t frames) const {
        if (table.size() != 4 * frames) return {};
        std::vector<std::uint8_t> entries(table.size());
        file_.read(table.begin, entries);
        std::vector<std::size_t> starts;
        for (std::size_t fragment = 0; fragment < data_.ranges.size() && starts.size() < frames; ++fragment) {
            std::uint32_t offset = 0;
            std::memcpy(&offset, &entries[4 * starts.size()], 4);
            if (data_.ranges[fragment].begin - data_.ranges[0].begin == offset) starts.push_back(fragment);
        }
        return starts.size() == frames && starts[0] == 0 ? starts : std::vector<std::size_t>();
    }

    void find_frames(const ByteRange& table, std::size_t frames) {
        std::vector<std::size_t>& starts = data_.frame_starts = starts_by_table(table, frames);
        const std::size_t fragments = data_.ranges.size();
        if (starts.empty() && table.size() > 0 && !is_truncated_)
            data_.warnings.emplace_back("the Basic Offset Table is damaged, so the frames are found without it");
        for (std::size_t fragment = 0, known = starts.size(); known == 0 && fragment < fragments; ++fragment) {
            const ByteRange& range = data_.ranges[fragment];
            const bool begins_frame = fragment == 0 || fragments == frames ||
                                      (frames > 1 && range.size() >= 4 &&
                                       is_jpeg2000(SourcePart(borrowed(file_), range.begin, range.size())));
            if (begins_frame) starts.push_back(fragment);
        }
        starts.push_back(fragments);
    }

    const Source& file_;
    bool is_big_endian_;
    bool is_implicit_;
    bool partial_;
    bool is_truncated_ = false;
    PixelData data_;
};

}  // namespace

PixelData read_pixel_data(const Source& file, std::uint64_t offset, std::string_view transfer_syntax,
                          std::size_t frames, bool partial) {
    return PixelDataReader(file, transfer_syntax, partial).read(offset, frames);
}

PixelDataWriter::PixelDataWriter(Sink& sink, std::string head, bool is_encapsulated, std::size_t frames,
                                 std::uint64_t frame_bytes, int sample_bits)
    : sink_(sink), waiting_(std::move(head)), is_encapsulated_(is_encapsulated) {
    const double total = static_cast<double>(frames) * static_cast<double>(frame_bytes);
    if (!is_encapsulated) {
        if (total >= undefined_length - 1)
            fail(ErrorKind::unsupported, "uncompressed Pixel Data holds less than 4 GiB, and this has {:.0f} bytes",
                 total);
        put_header(pixel_data, sample_bits > 8 ? "OW" : "OB", (frames * frame_bytes + 1) / 2 * 2);
        return;
    }
    // Coded frames are hardly ever twice as large as their samples, which decides before their sizes are known.
    constexpr double header_bytes = 1000;
    const bool is_large = frames > 1 && 2 * total + header_bytes * static_cast<double>(frames) > UINT32_MAX;
    if (frames == 1 || sink.can_overwrite()) offset_bytes_ = is_large ? 8 : 4;
    if (offset_bytes_ == 8) {
        put_header(extended_offset_table, "OV", 8 * frames);
        offsets_start_ = put_zeros(8 * frames);
        put_header(extended_offset_table_lengths, "OV", 8 * frames);
        lengths_start_ = put_zeros(8 * frames);
    }
    put_header(pixel_data, "OB", undefined_length);
    put_header(item_tag, "", offset_bytes_ == 4 ? 4 * frames : 0);
    if (offset_bytes_ == 4) offsets_start_ = put_zeros(4 * frames);
    first_fragment_ = waiting_.size();
}

void PixelDataWriter::add_frame(ByteSpan bytes) {
    const std::size_t padding = is_encapsulated_ ? bytes.size() % 2 : 0;
    if (is_encapsulated_) {
        offsets_.push_back(written_ + waiting_.size() - first_fragment_);
        lengths_.push_back(bytes.size() + padding);
        if (lengths_.back() >= undefined_length || (offset_bytes_ == 4 && offsets_.back() > UINT32_MAX))
            fail(ErrorKind::limit, "the coded frames are past the 4 GiB that their offsets can reach");
        put_header(item_tag, "", lengths_.back());
    }
    constexpr std::size_t least_direct_bytes = 64 << 10;
    if (bytes.size() < least_direct_bytes) waiting_.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    if (bytes.size() >= least_direct_bytes || waiting_.size() >= 4 * least_direct_bytes) flush();
    if (bytes.size() >= least_direct_bytes) {
        sink_.write(bytes);
        written_ += bytes.size();
    }
    put_zeros(padding);
}

void PixelDataWriter::finish(const std::string& tail) {
    is_encapsulated_ ? put_header(sequence_end_tag, "", 0) : void(put_zeros((written_ + waiting_.size()) % 2));
    waiting_ += tail;
    flush();
    if (offsets_.size() < 2 || offset_bytes_ == 0) return;
    const auto fill_in = [&](std::uint64_t start, const std::vector<std::uint64_t>& values) {
        for (const std::uint64_t value : values) put_number(value, offset_bytes_);
        sink_.overwrite(start, as_byte_span(std::exchange(waiting_, {})));
    };
    fill_in(offsets_start_, offsets_);
    if (offset_bytes_ == 8) fill_in(lengths_start_, lengths_);
}

void PixelDataWriter::put_header(std::uint32_t tag, std::string_view vr, std::uint64_t length) {
    put_number(tag >> 16, 2);
    put_number(tag, 2);
    waiting_ += vr;
    put_zeros(vr.size());
    put_number(length, 4);
}

void PixelDataWriter::put_number(std::uint64_t value, std::size_t bytes) {
    waiting_.append(reinterpret_cast<const char*>(&value), bytes);
}

std::uint64_t PixelDataWriter::put_zeros(std::size_t bytes) {
    waiting_.append(bytes, '\0');
    return written_ + waiting_.size() - bytes;
}

void PixelDataWriter::flush() {
    sink_.write(as_byte_span(waiting_));
    written_ += waiting_.size();
    waiting_.clear();
}

}  // namespace pelwave::detail::dicom
