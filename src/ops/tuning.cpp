#include <pelwave/tuning.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>

#include "device/device_state.hpp"
#include "image/kernel/pixel_kernel.hpp"
#include "image/storage/tuning_file.hpp"
#include "support/fail.hpp"

namespace pelwave {

using namespace detail;

namespace {

/// Larger than a GPU's caches, but each of the two pictures of 4-byte pixels is one tile and well within the budget.
Extent suitable_size(const Device& device) {
    const DeviceLimits& limits = device.info().limits;
    const std::uint64_t bytes = std::min(device.state().available_bytes() / 4, limits.allocation_bytes);
    const auto fitting = static_cast<std::size_t>(std::sqrt(static_cast<double>(bytes) / 4));
    const std::size_t side =
        std::clamp<std::size_t>(fitting / 16 * 16, 16, device.info().kind == DeviceKind::cpu ? 1024 : 8192);
    return {side, side};
}

PixelKernel kernel_for(const Device& device, Use use, const Extent& size) {
    KernelOptions options{.halo = use == Use::neighbourhood ? 1 : 0};
    options.defines[std::array{"POINTWISE", "NEIGHBOURHOOD", "SAMPLING"}.at(static_cast<std::size_t>(use))] = "1";
    if (use == Use::sampling) options.footprint = [size](const Region&, std::size_t) { return Region::of(size); };
    return PixelKernel::built_in(device, "ops/tuning_work.cl", options);
}

/// The best of a few rounds, the first of which builds the kernel.
double pixels_per_second(const PixelKernel& kernel, const Image& source, const Image& target) {
    constexpr int rounds = 4;
    constexpr int runs_in_round = 3;
    std::chrono::duration<double> best = std::chrono::duration<double>::max();
    for (int round = 0; round < rounds; ++round) {
        const auto start = std::chrono::steady_clock::now();
        for (int run = 0; run < runs_in_round; ++run) kernel.run({source, target});
        source.device().finish();
        best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
    }
    return runs_in_round * static_cast<double>(source.shape().extent.pixels()) / best.count();
}

/// The buffer comes first.
std::vector<StorageSpeed> measure(const PixelKernel& kernel, Use use, const Shape& shape) {
    std::vector<StorageSpeed> speeds;
    for (const Storage storage : {Storage::buffer, Storage::image, Storage::packed_4, Storage::packed_16}) {
        // Greys of 32 bits are packed alike either way.
        if (storage == Storage::packed_16 && shape.format.pixel_bytes() == 4) continue;
        const Image source(kernel.device(), shape, {storage});
        if (source.storage() != storage) continue;
        fill(source, {0.5});
        speeds.push_back(
            {use, shape.format, storage, pixels_per_second(kernel, source, Image(kernel.device(), shape, {storage}))});
    }
    return speeds;
}

}  // namespace

Tuning tune(const Device& device, std::optional<Extent> size) {
    const Extent extent = size ? *size : suitable_size(device);
    if (extent.pixels() == 0 || extent.depth != 1) fail(ErrorKind::argument, "tuning needs a flat picture with pixels");
    Tuning tuning;
    TuningFile::Choices choices;
    for (const Use use : {Use::pointwise, Use::neighbourhood, Use::sampling}) {
        const PixelKernel kernel = kernel_for(device, use, extent);
        for (const Format& format : {r8, r32f, rgba8}) {
            std::vector<StorageSpeed> speeds = measure(kernel, use, {extent, format});
            // Transfers and transforms are faster with a buffer, so another storage has to win clearly.
            constexpr double clear_win = 1.1;
            StorageSpeed& fastest = *std::ranges::max_element(speeds, {}, &StorageSpeed::pixels_per_second);
            StorageSpeed& chosen =
                fastest.pixels_per_second > clear_win * speeds[0].pixels_per_second ? fastest : speeds[0];
            chosen.is_chosen = true;
            choices[TuningFile::key_of(use, format)] = chosen.storage;
            tuning.speeds.insert(tuning.speeds.end(), speeds.begin(), speeds.end());
        }
    }
    tuning.file = device.state().kept<TuningFile>().save(choices);
    return tuning;
}

}  // namespace pelwave
