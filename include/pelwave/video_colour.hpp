#pragma once

#include <pelwave/export.hpp>
#include <pelwave/operand.hpp>

namespace pelwave {

enum class ColourMatrix { bt601, bt709, bt2020 };

/// In video range, 8-bit luma runs from 16 to 235 and chroma from 16 to 240; deeper samples are multiples of that.
enum class SignalRange { video, full };

enum class Subsampling { yuv444, yuv422, yuv420 };

/// Where a chroma sample lies across its two pixels. Down, it is always between them.
enum class ChromaSiting {
    left,    ///< As in MPEG-2, H.264 and their successors.
    centre,  ///< As in JPEG and MPEG-1.
};

struct PELWAVE_API VideoFormat {
    Subsampling subsampling = Subsampling::yuv420;
    ColourMatrix matrix = ColourMatrix::bt709;
    SignalRange range = SignalRange::video;
    /// 8 to 16, in the low bits of their samples.
    int bits = 8;
    /// Whether Cb and Cr alternate in one plane, as in NV12.
    bool interleaved_chroma = false;
    ChromaSiting siting = ChromaSiting::left;

    [[nodiscard]] Shape luma_shape(Extent extent) const;
    /// Cb and Cr, as two planes or two channels.
    [[nodiscard]] Shape chroma_shape(Extent extent) const;
};

/// A Y'CbCr picture. At an odd size, the last chroma sample stands for one column or row.
class PELWAVE_API VideoFrame {
public:
    /// The samples are unset at first. The slices of a deeper extent are frames of their own.
    VideoFrame(const Device& device, Extent extent, const VideoFormat& format = {}, const ImageOptions& options = {});

    [[nodiscard]] const VideoFormat& format() const { return format_; }
    [[nodiscard]] const Image& luma() const { return luma_; }
    [[nodiscard]] const Image& chroma() const { return chroma_; }

private:
    VideoFormat format_;
    Image luma_;
    Image chroma_;
};

/// RGB runs from 0 to 1, or over the whole range of its integers; alpha is ignored. Chroma is filtered linearly.
PELWAVE_API VideoFrame rgb_to_video(const Image& rgb, const VideoFormat& format = {});
PELWAVE_API void rgb_to_video(const Device& device, const Input& rgb, const Output& luma, const Output& chroma,
                              const VideoFormat& format = {});

/// `format` has three or four channels, or one for three planes. Alpha is opaque.
PELWAVE_API Image video_to_rgb(const VideoFrame& frame, const Format& format = rgb8);
PELWAVE_API void video_to_rgb(const Device& device, const Input& luma, const Input& chroma, const Output& rgb,
                              const VideoFormat& format = {});

}  // namespace pelwave
