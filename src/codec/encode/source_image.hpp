#pragma once

#include <pelwave/decoder.hpp>
#include <pelwave/encoder.hpp>

namespace pelwave::detail {

/// The samples that are being encoded, wherever they lie, as rows on the host.
struct SourceImage {
    struct Part {
        Shape shape;
        RowReader read;
    };

    /// In the order of their components. Those of a colour transform are in one.
    std::vector<Part> parts;

    /// `subsampling` has that of each plane.
    static SourceImage of(const std::vector<Input>& planes, const std::vector<Extent>& subsampling);
    /// The frame lies at that offset of the source.
    static SourceImage of(const Source& source, std::uint64_t offset, const FrameLayout& layout);

    /// Of a file's decoded samples, which are compared strip by strip. Floats count as their bits.
    [[nodiscard]] double psnr_of(const Device& device, const Source& file) const;

    [[noreturn]] void fail_for_sample_out_of_range() const;
};

}  // namespace pelwave::detail
