#include <pelwave/georeferencing.hpp>
#include <pelwave/reader.hpp>

#include "codec/decode/open_request.hpp"
#include "codec/tiled/open_tiles.hpp"
#include "codestream/file_info.hpp"
#include "codestream/tiff_container.hpp"
#include "codestream/tile_container.hpp"
#include "support/fail.hpp"

namespace pelwave {

using namespace detail;

Reader::Reader(const std::filesystem::path& path, const ReaderOptions& options)
    : Reader(std::make_shared<FileSource>(path), options) {}

Reader::Reader(ByteSpan bytes, const ReaderOptions& options) : Reader(std::make_shared<MemorySource>(bytes), options) {}

Reader::Reader(std::shared_ptr<const Source> source, const ReaderOptions& options) {
    if (!source) fail(ErrorKind::argument, "a reader needs a source");
    if (!source->is_local()) source = std::make_shared<RangeCache>(std::move(source), options.read_ahead_bytes);
    if (!may_be_tile_container(*source)) {
        file_ = std::make_shared<OpenFile>(std::move(source), options);
        return;
    }
    container_ =
        is_exr(*source) ? open_exr_container(source) : std::make_shared<TiffContainer>(source, options.partial);
    tiles_ = std::make_shared<OpenTiles>(container_->page(0), options);
}

Reader::Reader(TiledPicture picture, const ReaderOptions& options)
    : tiles_(std::make_shared<OpenTiles>(std::move(picture), options)) {}

FileInfo Reader::header() const {
    if (!tiles_) return file_info(file_->source, file_->structure, file_->main);
    FileInfo info = tiles_->header();
    info.pages = page_count();
    return info;
}

FileInfo Reader::info(const Selection& selection) const {
    if (!tiles_) return OpenRequest(*file_, selection).info();
    FileInfo info = tiles_->info(selection);
    info.pages = page_count();
    return info;
}

ComponentCodingInfo Reader::coding(std::size_t component) const {
    const std::vector<ComponentParameters>& all = file().main.parameters.defaults.components;
    if (component >= all.size())
        fail(ErrorKind::argument, "there is no component {}: the picture has {}, numbered from 0", component,
             all.size());
    return coding_info(all[component]);
}

std::size_t Reader::page_count() const {
    return container_ ? container_->page_count() : 1;
}

Reader Reader::page(std::size_t index) const {
    if (index >= page_count())
        fail(ErrorKind::argument, "there is no page {}: the file has {}, counted from 0", index, page_count());
    Reader other = *this;
    if (page_count() > 1) other.tiles_ = std::make_shared<OpenTiles>(container_->page(index), tiles_->options);
    return other;
}

Reader Reader::level(std::size_t index) const {
    const std::size_t count = tiles_ ? tiles_->picture.levels.size() : 1;
    if (index >= count)
        fail(ErrorKind::argument, "there is no pyramid level {}: the picture has {}, counted from 0", index, count);
    if (index == 0) return *this;
    TiledPicture picture = tiles_->picture;
    const Extent full = picture.levels[0].extent;
    picture.levels.erase(picture.levels.begin(), picture.levels.begin() + static_cast<std::ptrdiff_t>(index));
    const PixelMap map = pixel_map(Box::at({}, full), picture.levels[0].extent);
    if (auto& resolution = picture.metadata.resolution)
        *resolution = {resolution->x / map.step_x, resolution->y / map.step_y};
    std::ranges::move(move_georeferencing(picture.metadata, map), std::back_inserter(picture.warnings));
    return Reader(std::move(picture), tiles_->options);
}

OpenFile& Reader::file() const {
    if (file_) return *file_;
    fail(ErrorKind::unsupported,
         "this {} file holds a codestream for each tile, and so cannot become one without decoding",
         tiles_->picture.file_format);
}

}  // namespace pelwave
