#include "files/worker.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace pelwave::detail::files {

DeviceContext::DeviceContext(const Device& opened, const EncodeOptions& encoding, const DecodeOptions& decoding,
                             std::string label)
    : device(opened), encoder(opened, encoding), decoder(opened, decoding), name(std::move(label)) {}

DeviceContexts::DeviceContexts(const FileOptions& options, EncodeOptions encoding, DecodeOptions decoding, int jobs)
    : options_(options), encoding_(std::move(encoding)), decoding_(std::move(decoding)) {
    // A few frames fill a device. The other threads read and write meanwhile.
    encoding_.frames_in_flight = std::min(encoding_.frames_in_flight, jobs);
    decoding_.frames_in_flight = std::min(decoding_.frames_in_flight, jobs);
}

DeviceContext& DeviceContexts::for_thread(std::size_t thread) {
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
    contexts_.emplace_back(device, encoding_, decoding_, number ? fmt::format("{} (device {})", name, *number) : name);
}

ByteSpan Worker::fetch(const Source& source, std::uint64_t offset, std::size_t bytes) {
    if (!source.memory().empty()) return source.memory().subspan(offset, bytes);
    const std::span<std::uint8_t> target = input_buffer(bytes);
    source.read(offset, target);
    return target;
}

std::span<std::uint8_t> Worker::reserve(PinnedMemory& memory, std::size_t bytes) {
    if (memory.size() < bytes) {
        memory = {};
        memory = context().device.allocate_pinned(bytes);
    }
    return memory.bytes().first(bytes);
}

}  // namespace pelwave::detail::files
