#include "codec/encode/gatherer.hpp"

#include <algorithm>
#include <cstring>

namespace pelwave::detail {

PinnedMemory Gatherer::gather(Queue& queue, const Assembly& assembly, const Buffer& block_bytes,
                              const CleanupPlaces& places) {
    const std::size_t piece_bytes = std::span(assembly.pieces).size_bytes();
    const std::size_t plan_bytes = piece_bytes + assembly.headers.size();
    device_.reserve(host_plan_, plan_bytes);
    device_.reserve(plan_, plan_bytes + coded_bytes_slack);
    device_.reserve(codestream_, assembly.size);
    PinnedMemory result = device_.allocate_pinned(assembly.size);

    std::memcpy(host_plan_.data(), assembly.pieces.data(), piece_bytes);
    std::ranges::copy(assembly.headers, host_plan_.data() + piece_bytes);
    device_.in_turn([&] {
        queue.write("upload headers", host_plan_.data(), plan_, Rows::run(plan_bytes));
        if (places.starts) {
            queue.launch("gather", {program_, "gather_cleanups"},
                         {assembly.pieces.size() * blocks_in_piece, device_.team_size()},
                         {plan_, block_bytes, places.starts, places.lengths, codestream_});
        } else {
            queue.launch("gather", {program_, "gather"}, {assembly.pieces.size(), device_.team_size()},
                         {plan_, block_bytes, codestream_});
        }
        queue.read("download codestream", codestream_, result.data(), Rows::run(assembly.size));
    });
    queue.finish();
    return result;
}

}  // namespace pelwave::detail
