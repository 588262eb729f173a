#include "files/worker.hpp"

#include <unistd.h>
#include <cmath>

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "support/arithmetic.hpp"
#include "support/huge_pages.hpp"

namespace pelwave::detail::files {

namespace {

constexpr std::size_t largest_small_file = 2 << 20;

TranscodeOptions without_boxes(TranscodeOptions options) {
    options.in_boxes = false;
    return options;
}

}  // namespace

DeviceContext::DeviceContext(const Device& opened, const CodecOptions& codec, std::string label)
    : device(opened),
      encoder(opened, codec.encoding),
      decoder(opened, codec.decoding),
      transcoder(opened, codec.transcoding),
      frame_transcoder(opened, without_boxes(codec.transcoding)),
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

DeviceContext* DeviceContexts::for_work(std::size_t thread, double cost, double cost_to_follow) {
    if (automatic_) {
        const std::optional<Device> device = automatic_->choose_now(cost, cost_to_follow);
        return device ? &context_on(*device) : nullptr;
    }
    const bool needs_driver = options_.devices.empty() && wanted_device(options_.device) != "host";
    std::unique_lock lock(mutex_);
    if (!opening_.valid())
        opening_ = std::async(needs_driver ? std::launch::async : std::launch::deferred, [this] { open(); });
    const bool is_starting = opening_.wait_for(std::chrono::seconds(0)) == std::future_status::timeout;
    lock.unlock();
    return is_starting ? nullptr : &once_started(thread);
}

DeviceContext& DeviceContexts::once_started(std::size_t thread) {
    // No host would take such work.
    if (automatic_) return context_on(automatic_->choose(HUGE_VAL));
    std::shared_future(opening_).get();
    return contexts_[thread % contexts_.size()];
}

std::uint64_t DeviceContexts::sure_bytes() const {
    const DeviceOptions& options = options_.device_options;
    const std::uint64_t budget = options.memory_budget > 0 ? options.memory_budget : UINT64_MAX;
    return std::min<std::uint64_t>({Worker::most_batch_bytes, budget / 4, options.limits.allocation_bytes / 2});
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

Worker::Worker(DeviceContexts& contexts, std::size_t thread, int jobs, std::stop_token stop)
    : contexts_(contexts),
      thread_(thread),
      stop_(std::move(stop)),
      // The rest is for the program that calls us.
      most_open_files_(sysconf(_SC_OPEN_MAX) / 4 / jobs) {}

void Worker::begin_batch(std::uint64_t frames_left) {
    open_files_ = 0;
    preloaded_bytes_ = 0;
    has_batch_device_ = false;
    frames_left_ = frames_left;
}

void Worker::expect(double cost) {
    frames_left_ -= frames_left_ > 0 ? 1 : 0;
    if (has_batch_device_ && context_ == nullptr) return;
    DeviceContext* const chosen = contexts_.for_work(thread_, cost, cost * static_cast<double>(frames_left_));
    if (!std::exchange(has_batch_device_, true)) context_ = chosen;
}

DeviceContext& Worker::context() {
    if (context_ == nullptr && !has_batch_device_) context_ = contexts_.for_work(thread_, 0, 0);
    if (context_ == nullptr) context_ = &contexts_.once_started(thread_);
    return *context_;
}

bool Worker::fits_on_device(std::uint64_t bytes) {
    if (context_ == nullptr && bytes <= contexts_.sure_bytes()) return true;
    const Device& device = context().device;
    return bytes <= std::min(device.memory_use().budget / 4, device.info().limits.allocation_bytes / 2);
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
    constexpr std::size_t capacity = most_batch_bytes + largest_small_file, alignment = 64;
    if (!preloaded_) {
        preloaded_ = std::make_unique_for_overwrite<std::uint8_t[]>(capacity);
        // A lone file would pay more for a huge page than it saves.
        prefer_huge_pages(preloaded_.get() + size, capacity - size);
    }
    const std::span bytes(preloaded_.get() + preloaded_bytes_, size);
    file->read(0, bytes);
    preloaded_bytes_ += round_up(size, alignment);
    return std::make_shared<MemorySource>(bytes);
}

std::shared_ptr<const Source> Worker::for_upload(std::shared_ptr<const Source> file) {
    // While the driver starts there is time to read.
    return context_ != nullptr && open_files_++ < most_open_files_ ? file : preloaded(std::move(file));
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
