#include <algorithm>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "../measure.hpp"
#include "fields.hpp"

namespace pelwave::cli {

namespace {

/// Far more than any cache holds, if the device has room.
std::size_t batch_bytes(const Device& device) {
    const std::uint64_t wanted = std::uint64_t{device.info().kind == DeviceKind::cpu ? 64U : 2000U} << 20;
    return std::min({wanted, device.info().limits.allocation_bytes / 2, device.memory_use().budget / 4});
}

/// Noise, since a device may move equal bytes faster.
Image noise_batch(const Device& device, Extent size, const Format& format) {
    const Shape one{size, format};
    const HostImage frame(one);
    std::ranges::generate(frame.bytes(), [state = 1U]() mutable {
        state = state * 1664525 + 1013904223;
        return static_cast<std::byte>(state >> 24);
    });
    size.depth = std::max<std::size_t>(batch_bytes(device) / one.packed_bytes(), 1);
    Image batch(device, {size, format, 1, Dimensions::d2_array}, {Storage::buffer});
    const Image first = upload(device, frame.view(), {.storage = Storage::buffer});
    for (std::size_t layer = 0; layer < size.depth; ++layer) {
        copy(first, batch.crop({0, 0, size.width, size.height, layer}));
    }
    return batch;
}

/// In GB/s of bytes read and written. Results stay on the device.
Json measure_batch(const Image& batch, double seconds) {
    const Device& device = batch.device();
    const Shape& shape = batch.shape();
    const auto speed = [&](std::size_t bytes_written, const auto& work) {
        const double time = mean_queued_seconds(device, seconds, device.info().kind == DeviceKind::cpu ? 1 : 16, work);
        return static_cast<double>(shape.packed_bytes() + bytes_written) / time / 1e9;
    };
    const Image twin(device, shape, {Storage::buffer});
    const Image map = field_difference(batch);
    const Image sums = field_block_sums(batch);
    const Image totals(device, field_totals_shape(shape), {Storage::buffer});
    return {{"width", shape.extent.width},
            {"height", shape.extent.height},
            {"bits", shape.format.bits()},
            {"frames", shape.extent.depth},
            {"copy", speed(shape.packed_bytes(), [&] { copy_by_driver(batch, twin); })},
            {"map", speed(map.shape().packed_bytes(), [&] { field_difference(device, batch, map); })},
            {"block_sums", speed(sums.shape().packed_bytes(), [&] { field_block_sums(device, batch, sums); })},
            {"totals", speed(0, [&] { field_totals(device, batch, totals); })}};
}

void print_batch(const Json& row) {
    const double copy_speed = row["copy"];
    fmt::print("{:>4}x{} {:>5} {:>7} {:>8.1f}", row["width"].get<int>(), row["height"].get<int>(),
               row["bits"].get<int>(), row["frames"].get<int>(), copy_speed);
    for (const char* form : {"map", "block_sums", "totals"}) {
        const double speed = row[form];
        fmt::print(" {:>9.1f} {:>3.0f}%", speed, 100 * speed / copy_speed);
    }
    fmt::print("\n");
}

}  // namespace

void bench_fields(const Settings& settings, double seconds) {
    const Device device = open_device(settings);
    note_hidden_gpu(settings, device);
    Json rows;
    for (const Extent& size : {Extent{1920, 1080}, Extent{3840, 2160}}) {
        for (const int bits : {8, 16})
            rows.push_back(measure_batch(noise_batch(device, size, Format::integer(bits)), seconds));
    }
    if (settings.json) return print_json({{"device", device.info().name}, {"gigabytes_per_second", rows}});
    fmt::print("Field differences on {}: GB/s read and written, and as a share of clEnqueueCopyBuffer's\n\n",
               device.info().name);
    fmt::print("{:>9} {:>5} {:>7} {:>8} {:>14} {:>14} {:>14}\n", "size", "bits", "frames", "copy", "map", "block sums",
               "totals");
    for (const Json& row : rows) print_batch(row);
}

}  // namespace pelwave::cli
