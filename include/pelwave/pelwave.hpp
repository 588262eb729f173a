#pragma once

#include <pelwave/colour.hpp>
#include <pelwave/decoder.hpp>
#include <pelwave/device.hpp>
#include <pelwave/encoder.hpp>
#include <pelwave/error.hpp>
#include <pelwave/format.hpp>
#include <pelwave/frame_layout.hpp>
#include <pelwave/geometry.hpp>
#include <pelwave/host_view.hpp>
#include <pelwave/image.hpp>
#include <pelwave/inspect.hpp>
#include <pelwave/shape.hpp>
#include <pelwave/stream.hpp>
#include <pelwave/video_colour.hpp>
#include <pelwave/wavelet.hpp>
