#include <pelwave/decoder.hpp>

#include <set>

#include "image/planner/job.hpp"
#include "image/storage/patch.hpp"
#include "support/arithmetic.hpp"

namespace pelwave {

using namespace detail;

namespace {

/// Decodes the pieces of one evaluation.
class PieceDecoder {
public:
    PieceDecoder(const Device& device, Reader reader, const DecodeOptions& options, const Extent& subsampling)
        : device_(device), reader_(std::move(reader)), options_(options), subsampling_(subsampling) {}

    void decode(const Region& piece, std::span<const Window> windows) {
        if (!decoder_) decoder_.emplace(device_, options_);
        Selection selection = selection_of(options_);
        selection.region = full_size_box(piece);
        const DecodeResult result = decoder_->run({reader_, selection, image_of(device_, windows[0].patch)});
        result.throw_if_failed();
        for (const std::string& warning : result.warnings) {
            if (options_.on_warning && warnings_.insert(warning).second) options_.on_warning(warning);
        }
    }

private:
    /// The region of the file that gives a piece of the selection.
    [[nodiscard]] Box full_size_box(const Region& piece) const {
        const FileInfo file = reader_.header();
        const Box wanted = options_.region.value_or(Box::at({}, file.extent));
        const Extent origin{file.origin.x, file.origin.y}, corner{wanted.x, wanted.y},
            size{wanted.width, wanted.height};
        Extent begin, end;
        for (int axis = 0; axis < 2; ++axis) {
            const std::size_t step = subsampling_[axis] << options_.reduce;
            const std::size_t first = divide_up(origin[axis] + corner[axis], step);
            begin[axis] = (first + piece[axis].begin) * step - origin[axis];
            end[axis] = std::min((first + piece[axis].end) * step - origin[axis],
                                 corner[axis] + std::min(size[axis], file.extent[axis]));
        }
        return {begin.width, begin.height, end.width - begin.width, end.height - begin.height};
    }

    Device device_;
    Reader reader_;
    DecodeOptions options_;
    Extent subsampling_;
    std::optional<Decoder> decoder_;
    std::set<std::string> warnings_;
};

}  // namespace

Expression lazy(const Device& device, const Reader& file, const DecodeOptions& options) {
    validate(options);
    const FileInfo info = file.info(selection_of(options));
    const Shape shape = decoded_shape(info, options.planar);
    const auto start = [=, subsampling = info.channels[0].subsampling] {
        return Launches{
            std::bind_front(&PieceDecoder::decode, std::make_shared<PieceDecoder>(device, file, options, subsampling))};
    };
    // The indices, the low bands and a block coder's scratch. With less the decoder cuts the piece again.
    // The margin stands for the blocks that a piece only touches, and so keeps the planner from thin strips.
    const auto scratch_bytes = [shape](const Region& piece) {
        const auto with_margin = [&](int axis) { return std::min(extent_of(piece)[axis] + 64, shape.extent[axis]); };
        return 8 * with_margin(0) * with_margin(1) * shape.components();
    };
    return deferred(device, shape, [&](const Output& result) {
        run_job(device, {.domain = shape.extent,
                         .operands = {{result.picture(), true}},
                         .start = start,
                         .scratch_bytes = scratch_bytes,
                         .name = "decode"});
    });
}

}  // namespace pelwave
