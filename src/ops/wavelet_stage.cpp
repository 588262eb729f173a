#include "ops/wavelet_stage.hpp"

#include "image/conversion.hpp"
#include "image/planner/job.hpp"
#include "image/shape.hpp"
#include "ops/picture_transform.hpp"
#include "support/band_order.hpp"

namespace pelwave::detail {

namespace {

/// The 9/7 reaches 4 pixels at the first level and 8 more at the second. The rest keeps the columns aligned.
constexpr std::int64_t halo = 16;
static_assert(halo >= 4 * ((1 << levels_in_stage) - 1) && halo % (1 << levels_in_stage) == 0);

/// The part of a window that a region of its picture names.
Image part_of(const Device& device, const Window& window, Region region) {
    for (int axis = 0; axis < 2; ++axis) {
        region[axis] = {region[axis].begin - window.region[axis].begin, region[axis].end - window.region[axis].begin};
    }
    return image_of(device, window.patch.crop(box_of(region)));
}

void copy_region(const Device& device, const Window& source, const Window& target, const Region& region) {
    if (extent_of(region).pixels() > 0) copy(part_of(device, source, region), part_of(device, target, region));
}

class StageJob {
public:
    StageJob(const Device& device, Direction direction, const WaveletStage& stage)
        : device_(device), direction_(direction), stage_(stage), shape_(shape_of(stage.picture)) {}

    void run() const {
        const bool analyses = direction_ == Direction::analysis;
        Job job{.domain = shape_.extent, .needs_plain_windows = true, .name = "a wavelet"};
        job.operands.push_back({as_stored(stage_.picture), !analyses,
                                [=, this](const Region& piece) { return analyses ? with_halo(piece) : piece; }});
        for (int band = 0; band < std::ssize(stage_.bands); ++band) {
            job.operands.push_back({stage_.bands[band], analyses, [=, this](const Region& piece) {
                                        return in_band(analyses ? piece : with_halo(piece), band);
                                    }});
        }
        job.scratch_bytes = [this](const Region& piece) { return scratch_bytes(with_halo(piece)); };
        job.start = [this] { return Launches{std::bind_front(&StageJob::run_piece, this)}; };
        run_job(device_, job);
    }

private:
    [[nodiscard]] Region with_halo(const Region& piece) const {
        const std::int64_t margin = stage_.options.levels > 0 ? halo : 0;
        return held_region({piece.x.widened(margin), piece.y.widened(margin)}, shape_.extent, Border::clamp);
    }

    /// The coefficients of a band that lie at a region of the picture.
    [[nodiscard]] Region in_band(const Region& region, int band) const {
        const Rect whole = PictureTransform::area_of(shape_.extent, stage_.options.origin);
        const auto band_of = [&](const Rect& area) {
            return area.band(band_level(stage_.options.levels, band), band_orientation(band));
        };
        const Rect all = band_of(whole);
        const Rect part = band_of(
            {whole.x0 + region.x.begin, whole.y0 + region.y.begin, whole.x0 + region.x.end, whole.y0 + region.y.end});
        return {{part.x0 - all.x0, part.x1 - all.x0}, {part.y0 - all.y0, part.y1 - all.y0}};
    }

    /// The nearest that the kernels take.
    [[nodiscard]] Shape plain_shape(const Region& region) const {
        const Format& format = shape_.format;
        Format plain(format.type(), format.channels(), format.bits());
        if (format.type() == SampleType::f16) plain = Format(SampleType::f32, format.channels());
        if (format.type() == SampleType::u32) plain = Format(stage_.band_format.type(), format.channels());
        return {extent_of(region), plain, shape_.planes};
    }

    /// A plain copy of the region; its bands and the LL between the levels, all padded; and the plan's tables.
    [[nodiscard]] std::uint64_t scratch_bytes(const Region& region) const {
        const std::uint64_t samples = (region.x.size() + 64) * (region.y.size() + 8) * shape_.components();
        return Patch::aligned_bytes(plain_shape(region)) + samples * stage_.band_format.pixel_bytes() * 3 / 2 +
               1024 * shape_.components();
    }

    void run_piece(const Region& piece, std::span<const Window> windows) const {
        const bool analyses = direction_ == Direction::analysis;
        const Region region = with_halo(piece);
        const Window& given = windows[0];
        const bool is_direct = given.region == region && is_plain(given.patch.shape.format);
        const Window picture =
            is_direct ? given : Window{Patch::allocate(device_, plain_shape(region)), region, given.whole};

        // Only the origin's low bits matter, and without the others like pieces share a plan.
        WaveletOptions options = stage_.options;
        options.origin = {(options.origin.x + region.x.begin) % halo, (options.origin.y + region.y.begin) % halo};
        const PictureTransform transform(device_, direction_, picture.patch, options, stage_.band_format);
        const Buffer bands = transform.allocate_bands();
        const auto band_window = [&](int band) {
            return Window{transform.band(bands, band), in_band(region, band), {}};
        };

        const int count = band_count(options.levels);
        if (analyses) {
            if (!is_direct) copy_region(device_, given, picture, region);
            transform.run(bands);
            for (int band = 0; band < count; ++band)
                copy_region(device_, band_window(band), windows[1 + band], in_band(piece, band));
        } else {
            for (int band = 0; band < count; ++band)
                copy_region(device_, windows[1 + band], band_window(band), in_band(region, band));
            transform.run(bands);
            if (!is_direct) copy_region(device_, picture, given, piece);
        }
    }

    const Device& device_;
    Direction direction_;
    const WaveletStage& stage_;
    Shape shape_;
};

}  // namespace

void WaveletStage::run(const Device& device, Direction direction) const {
    StageJob(device, direction, *this).run();
}

}  // namespace pelwave::detail
