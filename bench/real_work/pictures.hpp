#pragma once

#include <pelwave/host_view.hpp>
#include <pelwave/picture_file.hpp>

#include "options.hpp"

namespace real_work {

using Buffer = std::vector<std::uint8_t>;

/// SplitMix64's mixing function: a seeded random number for any position, with no state for threads to share.
constexpr std::uint64_t scramble(std::uint64_t value) {
    value += 0x9E3779B97F4A7C15;
    value = (value ^ (value >> 30)) * 0xBF58476D1CE4E5B9;
    value = (value ^ (value >> 27)) * 0x94D049BB133111EB;
    return value ^ (value >> 31);
}

struct MosaicSpec {
    pelwave::Extent extent{};
    int channels = 3;
    int bits = 8;
    /// The standard deviation of the noise, in levels of the result.
    float grain = 0;
    /// The share of the samples' range that the picture takes.
    float exposure = 1;
};

/// The middles of photographs, unscaled, as 8-bit RGB of one size: 768x512, or what the smallest allows.
class Photographs {
public:
    explicit Photographs(const std::vector<fs::path>& files_and_folders);

    [[nodiscard]] std::size_t count() const { return crops_.size(); }

    /// Each variant has its own order of photographs, offset and grain.
    [[nodiscard]] pelwave::HostImage mosaic(const MosaicSpec& spec, std::size_t variant = 0) const;

private:
    std::vector<pelwave::HostImage> crops_;
    pelwave::Extent cell_{768, 512};
};

/// These compare integer samples of up to 16 bits, interleaved. Pictures of different sizes or depths are an error.
bool same_samples(const pelwave::HostView& first, const pelwave::HostView& second);
/// Infinite if they are the same.
double psnr(const pelwave::HostView& first, const pelwave::HostView& second);

Buffer picture_file(const pelwave::HostView& picture, pelwave::PictureForm form);

}  // namespace real_work
