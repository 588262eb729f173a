#include "codec/frame_staging.hpp"

namespace pelwave::detail {

const Buffer& FrameStaging::reserve(const FrameLayout& layout) {
    device_.reserve(plain_, layout.plain().bytes());
    if (!layout.is_plain()) {
        device_.reserve(stored_, layout.bytes());
        if (packing_ == nullptr) packing_ = device_.programs().get("codec/packing.cl");
    }
    return plain_;
}

void FrameStaging::enqueue_from_host(Queue& queue, const FrameLayout& layout, ByteSpan frame) {
    queue.write("upload pixels", frame.data(), layout.is_plain() ? plain_ : stored_, Rows::run(frame.size()));
    if (layout.is_plain()) return;
    const PackingJob job = packing_job(layout);
    queue.launch("unpack", {packing_, "unpack"}, Launch::covering(job.rows * job.row_samples), {job, stored_, plain_});
}

void FrameStaging::enqueue_to_host(Queue& queue, const FrameLayout& layout, std::span<std::uint8_t> frame) {
    if (!layout.is_plain()) {
        const PackingJob job = packing_job(layout);
        queue.launch("pack", {packing_, "pack"}, Launch::covering(job.rows * job.row_words), {job, plain_, stored_});
    }
    queue.read("download pixels", layout.is_plain() ? plain_ : stored_, frame.data(), Rows::run(frame.size()));
}

}  // namespace pelwave::detail
