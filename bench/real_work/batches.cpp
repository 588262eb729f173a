#include "batches.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include <fmt/core.h>

#include "timing.hpp"

namespace real_work {

using namespace pelwave;

namespace {

/// Of one allocation that several items share.
constexpr std::size_t most_shared_bytes = std::size_t{512} << 20;

std::vector<ByteSpan> bytes_of(const std::vector<HostImage>& pictures) {
    std::vector<ByteSpan> spans;
    spans.reserve(pictures.size());
    for (const HostImage& picture : pictures)
        spans.emplace_back(reinterpret_cast<const std::uint8_t*>(picture.bytes().data()), picture.bytes().size());
    return spans;
}

Shape stack_of(Shape shape, std::size_t count) {
    shape.extent.height *= count;
    return shape;
}

Box slice_of(const Shape& shape, std::size_t index) {
    return Box::at({0, index * shape.extent.height}, shape.extent);
}

std::size_t stack_depth(const Bench& bench, const Shape& shape, std::size_t count) {
    if (bench.options.separate_targets) return 1;
    // A power of two, so that groups do not straddle stacks.
    return std::min(count, std::bit_floor(std::max<std::size_t>(most_shared_bytes / 2 / shape.packed_bytes(), 1)));
}

}  // namespace

std::size_t batch_length(const Bench& bench, const Shape& shape) {
    if (bench.options.small) return thread_count;
    // The engine's largest groups, those of lossy decoding.
    const std::size_t group =
        std::clamp<std::size_t>(110'000'000 / (shape.extent.pixels() * shape.components()), 1, 128);
    const std::size_t room = std::min<std::uint64_t>(std::uint64_t{4} << 30, bench.device.memory_use().budget / 8);
    const std::size_t wanted = std::clamp<std::size_t>(room / shape.packed_bytes(), 1, 2 * engine_depth * group);
    return (wanted + thread_count - 1) / thread_count * thread_count;
}

Copies::Copies(const Device& device, Memory memory, const std::vector<ByteSpan>& variants, std::size_t count)
    : ordinary_(memory == Memory::ordinary ? count : 0), items_(count) {
    const auto source = [&](std::size_t index) { return variants[variant_of(index, variants.size())]; };
    for (std::size_t first = 0; memory == Memory::pinned && first < count;) {
        std::size_t end = first;
        std::size_t bytes = 0;
        while (end < count && bytes < most_shared_bytes) bytes += source(end++).size();
        std::uint8_t* next = pinned_.emplace_back(device.allocate_pinned(bytes)).data();
        for (; first < end; next += source(first++).size()) items_[first] = {next, source(first).size()};
    }
    for_each_index(count, [&](std::size_t, std::size_t index) {
        if (memory == Memory::ordinary) items_[index] = ordinary_[index] = Buffer(source(index).size());
        std::ranges::copy(source(index), items_[index].begin());
    });
}

Copies::Copies(const Device& device, Memory memory, const std::vector<Buffer>& files, std::size_t count)
    : Copies(device, memory, std::vector<ByteSpan>(files.begin(), files.end()), count) {}

Copies::Copies(const Device& device, Memory memory, const std::vector<HostImage>& pictures, std::size_t count)
    : Copies(device, memory, bytes_of(pictures), count) {}

std::vector<HostView> Copies::views(const Shape& shape) const {
    std::vector<HostView> all;
    all.reserve(items_.size());
    for (const std::span<std::uint8_t> item : items_) all.emplace_back(std::as_bytes(item), shape);
    return all;
}

double Copies::copy_rate(const Copies& source, double seconds) const {
    return threads_rate(thread_count, seconds, [&](std::size_t thread, std::size_t round) {
        const std::size_t index = item_of(thread, round, items_.size());
        std::memcpy(items_[index].data(), source.items_[index].data(), items_[index].size());
    });
}

Targets::Targets(const Bench& bench, const Shape& shape, std::size_t count)
    : downloaded_(bench.device, stack_of(shape, stack_depth(bench, shape, count))) {
    while (images_.size() < count) {
        const std::size_t depth = std::min(stack_depth(bench, shape, count), count - images_.size());
        stacks_.emplace_back(bench.device, stack_of(shape, depth), ImageOptions{.storage = Storage::buffer});
        for (std::size_t slice = 0; slice < depth; ++slice)
            images_.push_back(stacks_.back().crop(slice_of(shape, slice)));
    }
    clear();
}

void Targets::clear() const {
    for (const Image& stack : stacks_) fill(stack, {0});
    stacks_.front().device().finish();
}

void Targets::check_and_clear(const std::string& way, const std::vector<HostImage>& variants,
                              const std::vector<char>& chosen) const {
    const Shape& shape = images_.front().shape();
    std::size_t first = 0;
    for (const Image& stack : stacks_) {
        const std::size_t depth = stack.shape().extent.height / shape.extent.height;
        const WritableView found = downloaded_.view().crop(Box::at({}, stack.shape().extent));
        download(stack, found);
        for_each_index(depth, [&](std::size_t, std::size_t slice) {
            const std::size_t index = first + slice;
            if (!chosen.empty() && chosen[index] == 0) return;
            require(
                same_samples(found.crop(slice_of(shape, slice)), variants[variant_of(index, variants.size())].view()),
                fmt::format("{}: picture {} has wrong samples", way, index));
        });
        first += depth;
    }
    clear();
}

}  // namespace real_work
