#pragma once

#include <vector>

#include <pelwave/export.hpp>
#include <pelwave/operand.hpp>

namespace pelwave {

/// The two wavelets of JPEG 2000. Analysis has a gain of 1 at DC and of 2 at the Nyquist frequency.
enum class Wavelet {
    reversible_5_3,    ///< Integer coefficients, and exact on the way back.
    irreversible_9_7,  ///< Float coefficients.
};

/// The first letter is the horizontal filter: `hl` is high-pass across and low-pass down.
enum class Orientation { ll, hl, lh, hh };

struct WaveletOptions {
    Wavelet wavelet = Wavelet::reversible_5_3;
    int levels = 5;
    /// The coordinates of the top left sample. Low-pass samples sit at even coordinates.
    Point origin{};
    /// Centres unsigned samples on zero first, in the same pass.
    bool level_shift = false;
    /// Takes the first three components to Y, U and V first, in the same pass: RCT for 5/3, ICT for 9/7.
    bool colour_transform = false;

    bool operator==(const WaveletOptions&) const = default;
};

/// The sub-bands of a picture. Each is an image with a plane for every component, and may be changed in place.
class PELWAVE_API Subbands {
public:
    [[nodiscard]] const WaveletOptions& options() const { return options_; }
    [[nodiscard]] const Shape& picture_shape() const { return picture_shape_; }

    /// Level 1 is the finest; `ll` exists at the last level only. Bands of a tiny picture can be empty.
    [[nodiscard]] const Image& band(int level, Orientation orientation, bool is_high_in_depth = false) const;

private:
    friend PELWAVE_API Subbands forward_wavelet(const Image& picture, const WaveletOptions& options);
    friend PELWAVE_API Image inverse_wavelet(const Subbands& subbands);

    Subbands(const Image& picture, const WaveletOptions& options);

    Shape picture_shape_;
    ImageOptions picture_options_;
    WaveletOptions options_;
    std::vector<Image> bands_;
    /// Whether the bands lie in one buffer, as the kernels want them.
    bool are_together_ = false;
};

/// Integers are taken as they are stored. The layers of an array are transformed each by itself, and a volume along
/// all three axes.
PELWAVE_API Subbands forward_wavelet(const Image& picture, const WaveletOptions& options = {});

/// A picture of the original shape. Integer samples are rounded and clamped to their range.
PELWAVE_API Image inverse_wavelet(const Subbands& subbands);

/// LL, and then HL, LH and HH of each level from the coarsest to the finest. A volume has four more a level:
/// LL to HH with a high-pass in depth.
PELWAVE_API std::vector<Shape> band_shapes(const Shape& picture, const WaveletOptions& options = {});

/// The same between pictures anywhere. The bands have the sizes and components of `band_shapes`, in any format.
PELWAVE_API void forward_wavelet(const Device& device, const Input& picture, const std::vector<Output>& bands,
                                 const WaveletOptions& options = {});
PELWAVE_API void inverse_wavelet(const Device& device, const std::vector<Input>& bands, const Output& picture,
                                 const WaveletOptions& options = {});

}  // namespace pelwave
