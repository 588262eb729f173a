#pragma once

#include "codec/decode/piece_job.hpp"
#include "codec/decode/render_jobs.h"
#include "codec/tile_transform.hpp"

namespace pelwave::detail {

/// The last colour table, since the pieces of a picture and the frames of a film share theirs.
struct RecentTable {
    std::optional<SrgbRecipe> recipe;
    ColourWay way = through_curves;
    std::uint32_t nodes = 0;
    Buffer light;
};

/// Makes the outputs of jobs whose components were decoded into planes of their own.
class Renderer {
public:
    /// `planes` says for each job where its components lie.
    Renderer(DeviceState& device, std::span<const PieceJob> jobs, std::span<const PictureMap> planes,
             RecentTable& recent);

    void enqueue(Queue& queue, const Buffer& planes, const PictureBuffer& target) const;

private:
    struct Finishing {
        Buffer job;
        Buffer table;
        std::size_t pixels;
    };

    /// By source.
    std::vector<ChannelInput> add_inputs(const PieceJob& job, const PictureMap& planes);

    cl_program program_;
    std::vector<std::uint32_t> entries_;
    Buffer palettes_;
    Buffer copies_;
    std::size_t copy_count_ = 0;
    std::size_t most_copied_pixels_ = 0;
    std::vector<Finishing> finishings_;
};

}  // namespace pelwave::detail
