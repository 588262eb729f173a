#include "operation_timer.hpp"

#include <algorithm>
#include <memory>

#include "../measure.hpp"

namespace pelwave::cli {

PELWAVE_OPENCL_FUNCTION(clCreateCommandQueue);
PELWAVE_OPENCL_FUNCTION(clEnqueueWriteBuffer);
PELWAVE_OPENCL_FUNCTION(clFinish);
PELWAVE_OPENCL_FUNCTION(clFlush);
PELWAVE_OPENCL_FUNCTION(clGetCommandQueueInfo);
PELWAVE_OPENCL_FUNCTION(clReleaseCommandQueue);

namespace {

constexpr const char* noise_kernel = R"(
PIXEL_KERNEL void noise(Position at, OUTPUT(picture), float largest) {
    const uint4 mixed = (at.x * 2654435761u ^ at.y * 40503u) * (uint4)(747796405u, 2891336453u, 277803737u, 668265263u);
    write(picture, convert_float4(mixed >> 8) * (largest / 0x1p24f));
})";

}  // namespace

OperationTimer::OperationTimer(Device device, Extent size, double seconds)
    : device_(std::move(device)), size_(size), seconds_(seconds) {
    measure_copy();
    measure_transfers();
}

Image OperationTimer::picture(const Format& format) const {
    Image image(device_, {size_, format}, {Storage::buffer});
    const double largest = format.is_float() ? 1 : static_cast<double>(format.maximum()) * format.scale();
    Kernel(device_, noise_kernel).run({image, largest});
    return image;
}

double OperationTimer::seconds_of(const std::function<void()>& work) const {
    return mean_queued_seconds(device_, seconds_, 8, work);
}

void OperationTimer::measure_copy() {
    const Image source = picture(r32f);
    const Image target = picture(r32f);
    const double by_driver = seconds_of([&] { copy_by_driver(source, target); });
    const double by_library = seconds_of([&] { copy(source, target); });
    copy_speed_ = 2 * static_cast<double>(source.shape().packed_bytes()) / std::min(by_driver, by_library);
}

void OperationTimer::measure_transfers() {
    const std::size_t bytes = std::min(size_.pixels(), std::size_t{1} << 28);
    const Shape shape{{bytes}, r8};
    const HostImage sent(device_, shape);
    const HostImage received(device_, shape);
    std::ranges::fill(sent.bytes(), std::byte{1});
    const Image written(device_, shape, {Storage::buffer});
    const Image read = upload(device_, sent.view(), {.storage = Storage::buffer});

    cl_device_id id = nullptr;
    check_call(clGetCommandQueueInfo(device_.queue(), CL_QUEUE_DEVICE, sizeof(cl_device_id), &id, nullptr));
    cl_int status = CL_SUCCESS;
    const std::shared_ptr<std::remove_pointer_t<cl_command_queue>> second(
        clCreateCommandQueue(device_.context(), id, 0, &status), clReleaseCommandQueue);
    check_call(status);
    const auto speed = [&](bool up, bool down) {
        return static_cast<double>(up && down ? 2 * bytes : bytes) / mean_seconds(seconds_, [&] {
                   if (up)
                       check_call(clEnqueueWriteBuffer(second.get(), written.tile().memory, CL_FALSE, 0, bytes,
                                                       sent.bytes().data(), 0, nullptr, nullptr));
                   check_call(clFlush(second.get()));
                   if (down) download(read, received.view());
                   check_call(clFinish(second.get()));
               });
    };
    up_speed_ = speed(true, false);
    down_speed_ = speed(false, true);
    both_ways_speed_ = std::max({speed(true, true), up_speed_, down_speed_});
}

void OperationTimer::time_on_device(std::string name, double bytes, const std::function<void()>& work) {
    times_.push_back({std::move(name), seconds_of(work), bytes / copy_speed_});
}

void OperationTimer::time_streamed(std::string name, double bytes_up, double bytes_down,
                                   const std::function<void()>& work) {
    const double least =
        std::max({bytes_up / up_speed_, bytes_down / down_speed_, (bytes_up + bytes_down) / both_ways_speed_});
    times_.push_back({std::move(name), mean_seconds(seconds_, work), least});
}

}  // namespace pelwave::cli
