#include "codec/decode/window_sizes.hpp"

#include <cmath>

#include "codec/tile_transform.hpp"

namespace pelwave::detail {

namespace {

/// More would not fill a device any better, and the kernels count a part's pixels in 32 bits.
constexpr double most_part_samples = 1 << 28;
/// The host holds two strips. In lower ones most blocks would be decoded twice.
constexpr double most_strip_samples = 1 << 26;
constexpr double least_strip_rows = 256;
/// About what lossless coding leaves of the samples.
constexpr double coded_share = 0.5;
/// However small a part is, it needs whole blocks.
constexpr std::int64_t least_side = 32;

}  // namespace

WindowSizes::WindowSizes(const DeviceState& device, const OpenRequest& request, double most_samples)
    : request_(request), budget_(static_cast<double>(device.budget())) {
    const Parameters& parameters = request.headers.parameters;
    const SampleType index_type = index_type_for(parameters, Direction::synthesis);
    const auto index_bytes = static_cast<double>(size_of(index_type));
    const std::vector<Rect>& windows = request.window().windows;
    double decoded_samples = 0;
    for (std::size_t c = 0; c < windows.size(); ++c) {
        if (windows[c].empty()) continue;
        const ComponentParameters& component = parameters.defaults.components[c];
        // Small precincts make the blocks smaller than COD says.
        const int finest = std::max(component.coding.levels - request.selection.reduce, 0);
        const SizeLog2 size = ResolutionGeometry{component.coding, {}, finest}.block_size();
        const Rect cell = Rect::cell(0, 0, size.width, size.height);
        const QuantisedBlock block = quantised_block(component, 0, cell, {}, Direction::synthesis);
        const double scratch = static_cast<double>(decoder_scratch_bytes(block)) / pixels_in(cell);
        if (pixels_in(cell) > largest_block_.width * largest_block_.height) largest_block_ = block;
        picture_bytes_ += pixels_in(windows[c]) * divide_up(parameters.size.components[c].bits, 8);
        decoded_samples += pixels_in(windows[c]);
        const double spare = static_cast<double>(decoder_spare_bytes(block)) / pixels_in(cell);
        transform_bytes_ += pixels_in(windows[c]) *
                            std::max(transform_bytes_per_sample(index_type, component.coding), index_bytes + spare);
        most_scratch_bytes_ += pixels_in(windows[c]) * scratch;
    }
    const double pixels = pixels_in(request.selection.area);
    samples_per_pixel_ = std::max(decoded_samples / pixels, 1.0);
    // The rest is for the blocks around a part.
    constexpr double usable = 0.8;
    const auto allocation = static_cast<double>(device.info().limits.allocation_bytes);
    const double samples =
        std::min({usable * allocation / std::max(index_bytes, 4.0), most_part_samples, most_samples});
    most_pixels_ =
        std::min(usable * budget_ / ((working_bytes() + output_bytes()) / pixels), samples / samples_per_pixel_);
}

double WindowSizes::working_bytes(const SegmentPack* pack) const {
    if (pack == nullptr) return transform_bytes_ + most_scratch_bytes_ + coded_share * picture_bytes_;
    return transform_bytes_ + scratch_bytes_of(*pack) + static_cast<double>(pack->size());
}

double WindowSizes::scratch_bytes_of(const SegmentPack& pack) const {
    if (may_be_ht(largest_block_)) return most_scratch_bytes_;
    // Part 1 has scratch only for the bit-planes that are there.
    std::uint64_t busy_blocks = 0, passes = 0;
    for (const CodedBlock& block : pack.coded().blocks) {
        busy_blocks += block.passes > 0 ? 1 : 0;
        passes += block.passes;
    }
    QuantisedBlock mean = largest_block_;
    mean.planes = static_cast<std::uint8_t>(passes / std::max<std::uint64_t>(3 * busy_blocks, 1) + 1);
    return std::min(most_scratch_bytes_, static_cast<double>(busy_blocks * decoder_scratch_bytes(mean)));
}

double WindowSizes::cost_of(const Rect& part) const {
    // A few rows of a very wide picture still need whole blocks.
    const std::int64_t rows =
        part.height() < least_side ? std::min(2 * least_side, request_.selection.area.height()) : part.height();
    return static_cast<double>(part.width()) * static_cast<double>(rows);
}

std::int64_t WindowSizes::cut_near(std::int64_t wanted, std::int64_t least, bool across) const {
    const Rect& tile = request_.size().first_tile;
    const std::int64_t origin = across ? tile.x0 : tile.y0;
    const std::int64_t side = across ? tile.width() : tile.height();
    const int reduce = request_.selection.reduce;
    const std::int64_t edge = shift_up(origin + ((wanted << reduce) - origin) / side * side, reduce);
    return edge > least ? edge : wanted;
}

std::optional<std::pair<Rect, Rect>> WindowSizes::halves(const Rect& part) const {
    const bool across = part.width() > part.height();
    const std::int64_t begin = across ? part.x0 : part.y0;
    const std::int64_t side = across ? part.width() : part.height();
    if (side < 2 * least_side) return std::nullopt;
    std::pair both{part, part};
    (across ? both.first.x1 : both.first.y1) = (across ? both.second.x0 : both.second.y0) =
        cut_near(begin + side / 2, begin + side / 4, across);
    return both;
}

Rect WindowSizes::strip_from(std::int64_t top, double most_pixels) const {
    Rect strip = request_.selection.area;
    const auto width = static_cast<double>(strip.width());
    const double on_device = std::max({most_pixels / width, std::sqrt(most_pixels), double{least_side}});
    const double row_samples = samples_per_pixel_ * width;
    // Two strips of 32-bit samples take half the budget at most, however wide the picture is.
    const double least_rows = std::clamp(budget_ / 16 / row_samples, 1.0, least_strip_rows);
    const double on_host = std::max(most_strip_samples / row_samples, least_rows);
    const auto rows = static_cast<std::int64_t>(std::min(on_device, on_host));
    strip.y0 = top;
    if (top + rows < strip.y1) strip.y1 = cut_near(top + rows, top + rows / 2, false);
    return strip;
}

}  // namespace pelwave::detail
