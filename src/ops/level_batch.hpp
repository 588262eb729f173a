#pragma once

#include <array>
#include <map>
#include <vector>

#include "device/fault_flag.hpp"
#include "ops/level_job.h"
#include "ops/level_kind.hpp"
#include "ops/picture_buffers.hpp"
#include "ops/placement.hpp"

namespace pelwave::detail {

/// How a component's samples relate to the zero-centred values that the wavelet sees.
struct SampleRange {
    std::uint32_t shift = 0;
    /// Without the shift.
    std::int32_t minimum = 0;
    std::int32_t maximum = 0;
    bool sign_magnitude = false;
};

/// One wavelet level on a window. Only the window and its halo (2 samples for 5/3, 4 for 9/7) are read.
/// In analysis each edge of the window is an edge of `whole`, or a multiple of 4 (columns) or 2 (rows).
struct Level {
    LevelKind kind;
    Rect whole;
    Rect window;
    Placement picture;
    /// The bands come from a PlaneArena, and cover `band_area(window)` at least.
    Placement low;
    bool low_is_band = true;
    Placement high{};
    std::int64_t band_step = 0;
    /// By component and orientation: the value that an index of 1 stands for. Irreversible only.
    std::array<std::array<float, 4>, 4> steps{};
    std::array<SampleRange, 4> ranges{};
    /// Of an outermost level, among `LevelBuffers::pictures`. Neighbours in one buffer share a launch.
    int buffer = 0;
};

/// The band coordinates that the samples of `area` fall on, in any of the four bands.
inline Rect band_area(const Rect& area) {
    return area.cells(1, 1);
}

struct LevelBuffers {
    std::vector<PictureBuffer> pictures;
    /// The LL bands between levels.
    Buffer lows;
    Buffer bands;
};

/// Levels of any tiles and components, sorted into as few launches as their kinds allow.
class LevelBatch {
public:
    LevelBatch(DeviceState& device, Direction direction, const std::vector<Level>& levels);

    void enqueue(Queue& queue, const LevelBuffers& buffers);
    /// The most that a run takes.
    [[nodiscard]] std::size_t launches() const { return passes_.size(); }

    /// Whether a level with `check_range` met a sample outside its range since the last call. May wait for the queue.
    bool take_range_fault(Queue& queue) const { return checks_range_ && range_fault_->take(queue) != 0; }

private:
    struct Pass {
        KernelName kernel;
        LevelKind kind;
        int buffer;
        std::uint32_t first_task;
        std::uint32_t end_task;
    };

    std::vector<Pass> passes_;
    /// Of all passes, since each table costs a wait for the driver.
    Buffer jobs_;
    Buffer tasks_;
    std::size_t team_size_;
    std::optional<PictureDistances> distances_;
    /// Analysis only.
    std::optional<FaultFlag> range_fault_;
    bool checks_range_ = false;
};

}  // namespace pelwave::detail
