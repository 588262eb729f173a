#pragma once

#include <pelwave/reader.hpp>

#include "codec/decode/packet_plan.hpp"
#include "codestream/boxes.hpp"
#include "support/range_cache.hpp"

namespace pelwave::detail {

/// A file with its boxes and main header parsed. It is thread-safe.
class OpenFile {
public:
    /// For one request, so nothing more is kept. The source must outlive it.
    OpenFile(const Source& from, const ReaderOptions& chosen);
    /// For a Reader. A source that is not local comes behind a `RangeCache`.
    OpenFile(std::shared_ptr<const Source> from, const ReaderOptions& chosen);

    [[nodiscard]] const ImageSize& size() const { return main.parameters.size; }

    /// The main header with those of these tiles, which a window touches.
    Headers headers_of(const std::vector<std::size_t>& tiles, const DecodeWindow& window);

    /// Null unless the file stays open.
    [[nodiscard]] Recent<const ParsedPackets>* kept_packets() const { return learnt_ ? &learnt_->packets : nullptr; }

    /// Says what is about to be read, which matters to a source that is not local.
    void prefetch(std::vector<ByteRange> ranges) const;

private:
    struct Learnt {
        explicit Learnt(std::shared_ptr<const Source> owned)
            : source(std::move(owned)), cache(dynamic_cast<const RangeCache*>(source.get())) {}

        std::shared_ptr<const Source> source;
        /// The source again, unless it is local.
        const RangeCache* cache;
        Recent<const ParsedPackets> packets{32};
        std::mutex mutex;
        std::shared_ptr<const TileIndex> tile_index;
        /// By tile: the headers that were read with it.
        std::map<std::size_t, std::shared_ptr<const Headers>> tiles;
    };

    void prefetch_tiles(const std::vector<std::size_t>& tiles, const DecodeWindow& window) const;
    void learn_tiles(const std::vector<std::size_t>& tiles);

    std::unique_ptr<Learnt> learnt_;

public:
    const Source& source;
    const ReaderOptions options;
    /// It is settled once the file is open.
    FileStructure structure = read_structure(source, options.limits);
    const Headers main = read_main_header(source, structure.codestream, options.limits);
};

}  // namespace pelwave::detail
