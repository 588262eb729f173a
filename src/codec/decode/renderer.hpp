#pragma once

#include "codec/decode/render_jobs.h"
#include "codec/decode/window_job.hpp"
#include "codec/tile_transform.hpp"

namespace pelwave::detail {

/// The last colour table, since the parts of a picture and the frames of a film share theirs.
struct RecentTable {
    std::optional<ColourRecipe> recipe;
    ColourSteps steps{};
    /// Null unless the recipe passes through light.
    Buffer nodes;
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

    Renderer(DeviceState& device, std::span<const Item> items, RecentTable& recent);

    /// There is a target for each item.
    void enqueue(Queue& queue, const Buffer& planes, const std::vector<PictureBuffer>& targets);

private:
    /// What an item adds to the copies, or to the jobs that finish colours. Alike neighbours in one buffer share a
    /// launch.
    struct Share {
        bool finishes;
        std::uint32_t first_job;
        std::uint32_t end_job;
        std::size_t most_pixels;
        Buffer colour_table = nullptr;
    };

    /// By source.
    std::vector<ChannelInput> add_inputs(const Item& item);
    void add_table(ChannelInput& input, const ComponentSize& component, const ComponentCoding& coding);

    const Program* program_;
    PictureDistances distances_;
    std::vector<Share> shares_;
    std::vector<std::uint32_t> entries_;
    Buffer palettes_;
    Buffer copies_;
    Buffer finish_jobs_;
};

}  // namespace pelwave::detail
