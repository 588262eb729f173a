#include "files/worker.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

namespace pelwave::detail::files {

namespace {

constexpr std::size_t largest_small_file = 2 << 20;

}  // namespace

DeviceContext::DeviceContext(const Device& opened, const CodecOptions& codec, std::string label)
    : device(opened),
      encoder(opened, codec.encoding),
      decoder(opened, codec.decoding),
      transcoder(opened, codec.transcoding),
      name(std::move(label)) {}

DeviceContexts::DeviceContexts(const FileOptions& options, CodecOptions codec, int jobs)
    : options_(options), codec_(std::move(codec)) {
    for (int* depth :
         {&codec_.encoding.frames_in_flight, &codec_.decoding.frames_in_flight, &codec_.transcoding.frames_in_flight}) {
        *depth = std::min(*depth, jobs);
    }
    if (options.devices.empty() && names_auto_device(options.device)) automatic_.emplace(options.device_options);
}

DeviceContext& DeviceContexts::context_on(const Device& device) {
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find(contexts_, device, &DeviceContext::device);
    if (found != contexts_.end()) return *found;
    add(device, std::nullopt);
    return contexts_.back();
}

DeviceContext& DeviceContexts::for_work(std::size_t thread, double cost, double cost_to_follow) {
    if (automatic_) return context_on(automatic_->choose(cost, cost_to_follow));
    const std::lock_guard lock(mutex_);
    if (contexts_.empty() && !failure_) {
        try {
            open();
        } catch (...) {
            failure_ = std::current_exception();
        }
    }
    if (failure_) std::rethrow_exception(failure_);
    return contexts_[thread % contexts_.size()];
}

void DeviceContexts::open() {
    const std::vector<Device>& given = options_.devices;
    const DeviceOptions& device_options = options_.device_options;
    if (!given.empty()) {
        for (std::size_t index = 0; index < given.size(); ++index)
            add(given[index], given.size() > 1 ? std::optional(index) : std::nullopt);
    } else if (names_all_devices(options_.device)) {
        for (const std::size_t index : best_device_indices())
            add(Device::select(std::to_string(index), device_options), index);
    } else {
        add(options_.device.empty() ? Device::best(device_options) : Device::select(options_.device, device_options),
            std::nullopt);
    }
}

void DeviceContexts::add(const Device& device, std::optional<std::size_t> number) {
    const std::string& name = device.info().name;
    contexts_.emplace_back(device, codec_, number ? fmt::format("{} (device {})", name, *number) : name);
}

void Worker::begin_batch(std::uint64_t frames_left) {
    preloaded_bytes_ = 0;
    has_batch_device_ = false;
    frames_left_ = frames_left;
}

void Worker::expect(double cost) {
    frames_left_ -= frames_left_ > 0 ? 1 : 0;
    DeviceContext& chosen = contexts_.for_work(thread_, cost, cost * static_cast<double>(frames_left_));
    if (!std::exchange(has_batch_device_, true)) context_ = &chosen;
}

std::span<std::uint8_t> Worker::pipe_buffer(std::size_t bytes) {
    if (std::exchange(piped_context_, &context()) != &context() || piped_.size() < bytes) {
        piped_ = {};
        piped_ = context().device.allocate_pinned(bytes);
    }
    return piped_.bytes().first(bytes);
}

std::shared_ptr<const Source> Worker::preloaded(std::shared_ptr<const Source> file) {
    const std::uint64_t size = file->size();
    if (!file->memory().empty() || size > largest_small_file || preloaded_bytes_ > most_batch_bytes) return file;
    if (!preloaded_) preloaded_ = std::make_unique_for_overwrite<std::uint8_t[]>(most_batch_bytes + largest_small_file);
    const std::span bytes(preloaded_.get() + preloaded_bytes_, size);
    file->read(0, bytes);
    preloaded_bytes_ += size;
    return std::make_shared<MemorySource>(bytes);
}

std::string Worker::take_spare() {
    if (spares_.empty()) return {};
    std::string spare = std::move(spares_.back());
    spares_.pop_back();
    return spare;
}

void Worker::give_spare(std::string used) {
    used.clear();
    if (used.capacity() <= largest_small_file) spares_.push_back(std::move(used));
}

}  // namespace pelwave::detail::files
