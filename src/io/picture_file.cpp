#include <pelwave/picture_file.hpp>

#include <pelwave/inspect.hpp>

#include "io/damage.hpp"
#include "io/format_table.hpp"
#include "io/formats.hpp"
#include "support/fail.hpp"

namespace pelwave {

using namespace detail;

namespace {

class IndexedTiff final : public Source {
public:
    explicit IndexedTiff(std::shared_ptr<const Source> file) : file_(std::move(file)), pages_(tiff_pages(*file_)) {}

    [[nodiscard]] std::uint64_t size() const override { return file_->size(); }
    void read(std::uint64_t offset, std::span<std::uint8_t> target) const override { file_->read(offset, target); }
    [[nodiscard]] ByteSpan memory() const override { return file_->memory(); }

    [[nodiscard]] const std::vector<TiffPage>& pages() const { return pages_; }

private:
    std::shared_ptr<const Source> file_;
    std::vector<TiffPage> pages_;
};

void check_page(std::size_t page, std::size_t count) {
    if (page >= count) fail(ErrorKind::argument, "there is no page {}: the file has {}, counted from 0", page, count);
}

[[noreturn]] void refuse_unknown(const Source& source) {
    if (is_jpeg2000(source))
        fail(ErrorKind::unsupported, "not a {} picture: it is JPEG 2000 already", picture_format_names());
    std::vector<std::uint8_t> start(foreign_signature_bytes);
    read_or_zeros(source, 0, start);
    if (const std::string foreign = foreign_format(std::string(start.begin(), start.end())); !foreign.empty())
        throw Error(ErrorKind::unsupported, foreign);
    fail(ErrorKind::unsupported, "not a {} or JPEG 2000 file", picture_format_names());
}

/// Nothing if the file is not a TIFF.
std::optional<TiffPage> find_tiff_page(const Source& source, std::size_t page) {
    const auto pick = [page](const std::vector<TiffPage>& pages) {
        check_page(page, pages.size());
        return pages[page];
    };
    if (const auto* indexed = dynamic_cast<const IndexedTiff*>(&source)) return pick(indexed->pages());
    if (picture_kind(source) != PictureKind::tiff) return std::nullopt;
    return pick(tiff_pages(source));
}

}  // namespace

std::size_t page_count(const Source& source) {
    if (const auto* indexed = dynamic_cast<const IndexedTiff*>(&source)) return indexed->pages().size();
    const PictureKind kind = picture_kind(source);
    return kind == PictureKind::tiff ? tiff_pages(source).size() : kind == PictureKind::exr ? exr_parts(source) : 1;
}

std::shared_ptr<const Source> with_page_index(std::shared_ptr<const Source> source) {
    if (picture_kind(*source) != PictureKind::tiff) return source;
    return std::make_shared<IndexedTiff>(std::move(source));
}

std::unique_ptr<PictureReader> open_picture(const Source& source, std::size_t page, const PictureReadOptions& options) {
    if (source.size() == 0) fail(ErrorKind::cut_short, "the file is empty");
    if (const auto tiff_page = find_tiff_page(source, page)) return open_tiff(source, *tiff_page, options);
    const PictureKind kind = picture_kind(source);
    if (page > 0) check_page(page, page_count(source));
    if (kind == PictureKind::png) return open_png(source, options);
    if (kind == PictureKind::jpeg) return open_jpeg(source, options);
    if (kind == PictureKind::exr) return open_exr(source, page, options);
    if (kind == PictureKind::dpx) return open_dpx(source, options);
    if (kind == PictureKind::raster) return open_raster(source, options);
    refuse_unknown(source);
}

LoadedPicture read_picture(const Source& source, std::size_t page, const PictureReadOptions& options) {
    const std::unique_ptr<PictureReader> reader = open_picture(source, page, options);
    const HostImage pixels(reader->shape());
    reader->read_rows(pixels.view());
    return {pixels, reader->warnings(), reader->metadata(), reader->orientation()};
}

std::optional<StoredFrame> find_stored_frame(const Source& source) {
    const PictureKind kind = picture_kind(source);
    if (kind == PictureKind::dpx) return find_dpx_frame(source);
    return kind == PictureKind::raster ? find_pnm_frame(source) : std::nullopt;
}

std::optional<StoredFrame> find_stored_tiff(const Source& source, std::size_t page) {
    const auto tiff_page = find_tiff_page(source, page);
    return tiff_page ? find_tiff_frame(source, *tiff_page) : std::nullopt;
}

}  // namespace pelwave
