#include <cstring>

#include <pelwave/parallel.hpp>
#include <pelwave/pyramid.hpp>

#include "io/deflate.hpp"
#include "io/pyramid/pyramid_bands.hpp"
#include "support/tiff_tags.hpp"

namespace pelwave {

using namespace detail;

namespace {

/// TIFF's predictor 2: each sample less the one to its left.
void subtract_neighbours(WritableBytes row, const Shape& shape) {
    visit_word(size_of(shape.format.type()), [&]<typename Word>(Word) {
        const std::span samples(reinterpret_cast<Word*>(row.data()), row.size() / sizeof(Word));
        const auto step = static_cast<std::size_t>(shape.components());
        for (std::size_t index = samples.size(); index-- > step;) samples[index] -= samples[index - step];
    });
}

std::vector<std::uint8_t> deflated_tile(const HostView& tile) {
    const Shape& shape = tile.shape();
    const std::size_t row_bytes = interleaved_row_bytes(shape);
    const std::size_t sample_bytes = size_of(shape.format.type());
    std::vector<std::uint8_t> rows(row_bytes * shape.extent.height);
    for (std::size_t y = 0; y < shape.extent.height; ++y) {
        const WritableBytes row = std::span(rows).subspan(y * row_bytes, row_bytes);
        for (int plane = 0; plane < shape.planes; ++plane) {
            copy_samples(shape.extent.width * shape.format.channels(), sample_bytes, tile.row(y, plane), 1,
                         &row[plane * sample_bytes], shape.planes);
        }
        if (!shape.format.is_float()) subtract_neighbours(row, shape);
    }
    // A zlib header, the blocks, an empty final one, and the checksum.
    std::vector<std::uint8_t> stream{0x78, 0x01};
    for (std::size_t start = 0; start < rows.size(); start += largest_deflate_input)
        append_deflated(ByteSpan(rows).subspan(start, std::min(largest_deflate_input, rows.size() - start)), stream);
    stream.insert(stream.end(), {0x03, 0x00});
    const std::uint32_t checksum = adler32_after(1, rows);
    for (int shift = 24; shift >= 0; shift -= 8) stream.push_back(static_cast<std::uint8_t>(checksum >> shift));
    return stream;
}

class CloudOptimisedWriter final : public PictureWriter {
public:
    CloudOptimisedWriter(const Device& device, const Shape& shape, Sink& sink, const Metadata& metadata)
        : PictureWriter(shape),
          sink_(sink),
          file_(shape, metadata, {512, 512}),
          bands_(device, shape, metadata, file_,
                 [this](std::size_t level, std::span<const HostView> tiles) { add_tiles(level, tiles); }) {
        constexpr std::uint64_t horizontal_differencing = 2;
        file_.is_cloud_optimised = true;
        file_.tags.set(tiff::compression, TiffType::u16, {tiff::deflate});
        if (!shape.format.is_float()) file_.tags.set(tiff::predictor, TiffType::u16, {horizontal_differencing});
    }

private:
    void write_row(std::size_t /*y*/, ByteSpan row) override {
        const WritableView rows = bands_.free_rows();
        const std::size_t sample_bytes = size_of(shape_.format.type());
        for (int plane = 0; plane < shape_.planes; ++plane) {
            copy_samples(shape_.extent.width * shape_.format.channels(), sample_bytes, &row[plane * sample_bytes],
                         shape_.planes, rows.row(0, plane), 1);
        }
        bands_.add_rows(1);
    }

    void write_end() override { file_.write(sink_); }

    void add_tiles(std::size_t level, std::span<const HostView> tiles) {
        std::vector<std::vector<std::uint8_t>> coded(tiles.size());
        parallel_for(tiles.size(), [&](std::size_t index) { coded[index] = deflated_tile(tiles[index]); });
        for (const std::vector<std::uint8_t>& tile : coded) file_.add_tile(level, tile);
    }

    Sink& sink_;
    TiledTiff file_;
    PyramidBands bands_;
};

}  // namespace

std::unique_ptr<PictureWriter> create_cloud_optimised_tiff(const Device& device, const Shape& shape, Sink& sink,
                                                           const Metadata& metadata) {
    return std::make_unique<CloudOptimisedWriter>(device, shape, sink, metadata);
}

}  // namespace pelwave
