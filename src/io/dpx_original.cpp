#include "io/dpx_original.hpp"

#include <zlib.h>

#include <algorithm>

#include "codestream/byte_writer.hpp"
#include "io/deflate.hpp"
#include "io/formats.hpp"
#include "support/byte_reader.hpp"
#include "support/fail.hpp"

namespace pelwave::detail::dpx {
namespace {

constexpr int kept_version = 1;

/// The bits of a row that no sample has.
ByteVector unused_in_row(const FrameLayout& layout) {
    const Packing packing = layout.packing;
    const std::size_t bits = layout.bits;
    const std::size_t word_bytes = bits == 8                                                       ? 1
                                   : packing == Packing::low_bits || packing == Packing::high_bits ? 2
                                                                                                   : 4;
    // Counted from the lowest bit of the first word.
    const auto lowest_bit_of = [&](std::size_t sample) -> std::size_t {
        if (packing == Packing::continuous) return sample * bits;
        if (word_bytes < 4) return sample * 8 * word_bytes + (packing == Packing::high_bits ? 16 - bits : 0);
        const std::size_t third = layout.components == 1 ? sample % 3 : 2 - sample % 3;
        return sample / 3 * 32 + 10 * third + (packing == Packing::three_high ? 2 : 0);
    };
    ByteVector unused(layout.row_bytes(), 0xFF);
    for (std::size_t sample = 0; sample < layout.extent.width * layout.components; ++sample) {
        const std::size_t lowest = lowest_bit_of(sample);
        std::size_t byte = lowest / 8;
        for (std::uint32_t used = ((1U << bits) - 1) << lowest % 8; used != 0; used >>= 8, ++byte)
            unused[layout.big_endian ? byte ^ (word_bytes - 1) : byte] &= static_cast<std::uint8_t>(~used);
    }
    return unused;
}

/// Leaves only the unused bits of whole rows, and returns whether any is set.
bool mask_rows(std::span<std::uint8_t> rows, ByteSpan unused) {
    std::uint8_t any = 0;
    for (; !rows.empty(); rows = rows.subspan(unused.size())) {
        for (std::size_t byte = 0; byte < unused.size(); ++byte) any |= rows[byte] &= unused[byte];
    }
    return any != 0;
}

/// Nothing if they are all 0, as they are in nearly every file.
ByteVector deflated_unused_bits(const Source& file, const StoredFrame& frame) {
    constexpr std::size_t bytes_in_cache = 256 << 10;
    const ByteVector unused = unused_in_row(frame.layout);
    if (std::ranges::count(unused, 0) == std::ssize(unused)) return {};
    const std::size_t bytes = frame.layout.bytes();
    ByteVector rows((bytes_in_cache / unused.size() + 1) * unused.size());
    bool has_any = false;
    for (std::size_t done = 0; done < bytes && !has_any; done += rows.size()) {
        rows.resize(std::min(rows.size(), bytes - done));
        file.read(frame.offset + done, rows);
        has_any = mask_rows(rows, unused);
    }
    if (!has_any) return {};

    rows.resize(bytes);
    file.read(frame.offset, rows);
    mask_rows(rows, unused);
    uLongf size = compressBound(bytes);
    ByteVector deflated(size);
    if (compress2(deflated.data(), &size, rows.data(), bytes, Z_BEST_SPEED) != Z_OK) throw std::bad_alloc();
    deflated.resize(size);
    return deflated;
}

/// The file as far as its header tells.
class HeaderAlone final : public Source {
public:
    HeaderAlone(ByteSpan header, std::uint64_t size) : header_(header), size_(size) {}
    [[nodiscard]] std::uint64_t size() const override { return size_; }
    void read(std::uint64_t offset, std::span<std::uint8_t> target) const override {
        read_or_zeros(header_, offset, target);
    }

private:
    MemorySource header_;
    std::uint64_t size_;
};

[[noreturn]] void fail_for_kept_header() {
    fail(ErrorKind::corrupt, "corrupt: the DPX header that is kept in the file is damaged");
}

}  // namespace

void keep_original(const Source& file, StoredFrame& frame) {
    constexpr std::uint64_t most_bytes = 16 << 20;
    const ByteRange header{0, frame.offset}, trailer{frame.offset + frame.layout.bytes(), file.size()};
    if (std::max(header.size(), trailer.size()) > most_bytes) return;

    ByteVector& kept = frame.metadata.dpx = {kept_version};
    for (const std::uint64_t length : {header.size(), trailer.begin - header.end, trailer.size()})
        put_number(kept, length, 8);
    for (const ByteRange range : {header, trailer}) ByteReader(file, range, "the DPX file").append_rest_to(kept);
    const ByteVector unused = deflated_unused_bits(file, frame);
    kept.insert(kept.end(), unused.begin(), unused.end());
    frame.warnings.clear();
}

Original::Original(ByteSpan kept) {
    const MemorySource source(kept);
    ByteReader in(source, {0, source.size()}, "the DPX header that is kept in the file");
    if (in.byte() != kept_version) fail(ErrorKind::unsupported, "the DPX header was kept by a later pelwave");
    const std::uint64_t header_length = in.number(8), frame_length = in.number(8), trailer_length = in.number(8);
    if (std::max(header_length, trailer_length) > in.left()) fail_for_kept_header();
    header_ = in.text(header_length);
    trailer_ = in.text(trailer_length);
    in.append_rest_to(unused_bits_);
    frame_ = find_dpx_frame(HeaderAlone(as_byte_span(header_), header_length + frame_length + trailer_length));
    if (frame_.offset != header_length || frame_.layout.bytes() != frame_length) fail_for_kept_header();
}

class Original::Restoring final : public Sink {
public:
    Restoring(const Original& original, Sink& file)
        : original_(original),
          file_(file),
          deflated_(original.unused_bits_),
          bytes_left_(original.frame_.layout.bytes()) {
        file.write(as_byte_span(original.header_));
    }

    void write(ByteSpan bytes) override {
        if (bytes.empty()) return;
        file_.write(original_.unused_bits_.empty() ? bytes : with_unused_bits(bytes));
        bytes_left_ -= bytes.size();
        if (bytes_left_ == 0) file_.write(as_byte_span(original_.trailer_));
    }

private:
    ByteSpan with_unused_bits(ByteSpan bytes) {
        chunk_.resize(bytes.size());
        for (WritableBytes rest = chunk_; !rest.empty();) {
            const std::size_t before = rest.size() + deflated_.size();
            const Inflater::Status status = inflater_.inflate(deflated_, rest);
            if (status == Inflater::Status::corrupt || rest.size() + deflated_.size() == before) fail_for_kept_header();
        }
        std::ranges::transform(chunk_, bytes, chunk_.begin(), std::bit_or<std::uint8_t>());
        return chunk_;
    }

    const Original& original_;
    Sink& file_;
    ByteSpan deflated_;
    std::size_t bytes_left_;
    Inflater inflater_;
    ByteVector chunk_;
};

std::unique_ptr<Sink> Original::restoring(Sink& file) const {
    return std::make_unique<Restoring>(*this, file);
}

}  // namespace pelwave::detail::dpx
