#include "codec/encode/gatherer.hpp"

#include <algorithm>
#include <cstring>

namespace pelwave::detail {

PinnedMemory Gatherer::gather(Queue& queue, const Assembly& assembly, const Buffer& block_bytes,
                              const CleanupPlaces& places) {
    PinnedMemory result = workspace_.device().allocate_pinned(assembly.size);
    run(queue, assembly, block_bytes, places, result.data());
    return result;
}

Buffer Gatherer::gather_on_device(Queue& queue, const Assembly& assembly, const Buffer& block_bytes,
                                  const CleanupPlaces& places) {
    run(queue, assembly, block_bytes, places, nullptr);
    return codestream_.take();
}

void Gatherer::run(Queue& queue, const Assembly& assembly, const Buffer& block_bytes, const CleanupPlaces& places,
                   std::uint8_t* host_copy) {
    DeviceState& device = workspace_.device();
    const std::size_t piece_bytes = std::span(assembly.pieces).size_bytes();
    const std::size_t plan_bytes = piece_bytes + assembly.headers.size();
    std::uint8_t* const host_plan = workspace_.pinned("gather list").reserve(plan_bytes).data();
    const Buffer& plan = workspace_.buffer("gather list").reserve(plan_bytes + coded_bytes_slack);
    const Buffer& codestream = codestream_.reserve(assembly.size);

    std::memcpy(host_plan, assembly.pieces.data(), piece_bytes);
    std::ranges::copy(assembly.headers, host_plan + piece_bytes);
    device.in_turn([&] {
        queue.write("upload headers", host_plan, plan, Rows::run(plan_bytes));
        if (places.words) {
            queue.launch("gather", {program_, "gather_cleanups"},
                         {assembly.pieces.size() * blocks_in_piece, device.team_size()},
                         {plan, block_bytes, places.words, places.first_start, codestream});
        } else {
            queue.launch("gather", {program_, "gather"}, {assembly.pieces.size(), device.team_size()},
                         {plan, block_bytes, codestream});
        }
        if (host_copy != nullptr) queue.read("download codestream", codestream, host_copy, Rows::run(assembly.size));
    });
    queue.finish();
}

}  // namespace pelwave::detail
