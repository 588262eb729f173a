#pragma once

#include <pelwave/decoder.hpp>
#include <pelwave/encoder.hpp>

namespace pelwave::detail {

/// The samples that are being encoded, wherever they lie, as rows on the host.
struct Original {
    struct Part {
        Shape shape;
        RowReader read;
    };

    /// One, or one for each component where their sizes differ.
    std::vector<Part> parts;

    static Original of(const Image& picture);
    static Original of(const HostView& picture);
    static Original of(const Source& frame, const FrameLayout& layout);

    /// Of a file's decoded samples, which are compared strip by strip. Floats count as their bits.
    [[nodiscard]] double psnr_of(const Device& device, const Source& file) const;

    [[noreturn]] void fail_for_sample_out_of_range() const;
};

}  // namespace pelwave::detail
