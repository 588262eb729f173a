#pragma once

#include <pelwave/encode_options.hpp>

#include "codec/colour/colour_recipe.hpp"
#include "codec/encode/cinema_conversion.h"
#include "codec/encode/source_image.hpp"
#include "device/workspace.hpp"
#include "image/storage/patch.hpp"

namespace pelwave::detail {

/// What a picture is that must be converted or fitted to become a cinema frame.
struct CinemaSource {
    ColourRecipe colours;
    Fit fit = Fit::none;
    /// A pixel's width over its height.
    double pixel_aspect = 1;
    /// Whether subsampled chroma lies on the first of its luma's columns, and rows, and not amid them.
    std::array<bool, 2> is_cosited{true, false};

    bool operator==(const CinemaSource&) const = default;
};

/// Makes 12-bit X'Y'Z' frames of pictures of one kind. It is thread-safe.
class CinemaConversion {
public:
    /// For a picture in planes of these shapes and subsampling. `largest` is the profile's full container.
    CinemaConversion(const CinemaSource& source, std::span<const Shape> planes, std::span<const Extent> subsampling,
                     Extent largest);

    /// Three planes.
    [[nodiscard]] const Shape& shape() const { return shape_; }
    /// Besides the source and the frame.
    [[nodiscard]] std::size_t scratch_bytes() const;

    /// For planes that lie whole in one buffer. The frame lies in the workspace.
    Patch enqueue(Workspace& workspace, Queue& queue, std::span<const Patch> planes) const;
    /// The same frame on the host, made in bands, so that little of the device's memory is needed.
    [[nodiscard]] HostImage in_bands(const Device& device, const SourceImage& source) const;

private:
    struct Tables {
        Buffer taps, steps, colours;
    };

    /// The rows of the source's components that those of the frame are made from.
    [[nodiscard]] CinemaJob job_for(std::size_t first_row, std::size_t rows) const;
    /// A plane holds the rows of its components that the job names.
    Patch enqueue(Workspace& workspace, Queue& queue, CinemaJob job, std::span<const Patch> planes) const;
    Taps add_taps(std::size_t from, std::size_t to, double scale, double shift);

    ColourRecipe colours_;
    Shape shape_;
    CinemaJob whole_{};
    int components_;
    std::vector<std::int32_t> taps_;
    mutable std::once_flag has_tables_;
    mutable Tables tables_;
};

}  // namespace pelwave::detail
