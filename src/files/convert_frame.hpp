#pragma once

#include <pelwave/files.hpp>

#include "files/frame_result.hpp"
#include "files/worker.hpp"

namespace pelwave::detail::files {

struct ConvertSettings {
    ConvertOptions conversion;
    const FileOptions& files;
    /// Nothing stands for raw samples or Y4M.
    std::optional<PictureForm> form;
    bool is_y4m = false;
};

FrameResult convert_frame(const ConvertSettings& settings, const InputFrame& frame, Worker& worker);

/// From Y4M to Y4M, plane by plane.
FrameResult convert_video_frame(const ConvertSettings& settings, const InputFrame& frame, Worker& worker);

/// What one core takes to resize a pixel, as `AutoDevice` counts it.
constexpr double cost_of_converted_pixel = 100e-9;

}  // namespace pelwave::detail::files
