#pragma once

#include "codec/decode/render_jobs.h"
#include "codec/decode/window_job.hpp"
#include "codec/tile_transform.hpp"

namespace pelwave::detail {

/// The last colour table, since the parts of a picture and the frames of a film share theirs.
struct RecentTable {
    std::optional<SrgbRecipe> recipe;
    ColourWay way = through_curves;
    std::uint32_t nodes = 0;
    Buffer light;
};

/// Makes the outputs of jobs whose components were decoded into planes of their own.
class Renderer {
public:
    struct Item {
        const WindowJob& job;
        const OutputJob& output;
        /// Where the job's components lie.
        const PictureMap& planes;
    };

    /// For outputs that lie in one buffer.
    Renderer(DeviceState& device, std::span<const Item> items, RecentTable& recent);

    void enqueue(Queue& queue, const Buffer& planes, const PictureBuffer& target) const;

private:
    /// One launch: neighbouring outputs in sRGB that have the same table, or none.
    struct Finishing {
        Buffer table;
        std::uint32_t first_job = 0;
        std::size_t jobs = 0;
        std::size_t most_pixels = 0;
    };

    /// By source.
    std::vector<ChannelInput> add_inputs(const Item& item);

    cl_program program_;
    std::vector<std::uint32_t> entries_;
    Buffer palettes_;
    Buffer copies_;
    std::size_t copy_count_ = 0;
    std::size_t most_copied_pixels_ = 0;
    Buffer srgb_jobs_;
    std::vector<Finishing> finishings_;
};

}  // namespace pelwave::detail
