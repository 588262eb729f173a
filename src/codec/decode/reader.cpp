#include <pelwave/reader.hpp>

#include "codec/decode/open_request.hpp"
#include "codestream/file_info.hpp"

namespace pelwave {

using namespace detail;

Reader::Reader(const std::filesystem::path& path, const ReaderOptions& options)
    : Reader(std::make_shared<FileSource>(path), options) {}

Reader::Reader(ByteSpan bytes, const ReaderOptions& options) : Reader(std::make_shared<MemorySource>(bytes), options) {}

Reader::Reader(std::shared_ptr<const Source> source, const ReaderOptions& options)
    : file_(std::make_shared<OpenFile>(std::move(source), options)) {}

FileInfo Reader::header() const {
    return file_info(file_->source, file_->structure, file_->main);
}

FileInfo Reader::info(const Selection& selection) const {
    return OpenRequest(*file_, selection).info();
}

}  // namespace pelwave
