#include "workbench.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "common.hpp"

namespace pelwave::cli {

Station::Station(const Device& opened, const EncodeOptions& encoding, const DecodeOptions& decoding, std::string label)
    : device(opened), encoder(opened, encoding), decoder(opened, decoding), name(std::move(label)) {}

Stations::Stations(const Settings& settings, EncodeOptions encoding, DecodeOptions decoding, int jobs)
    : settings_(settings), encoding_(std::move(encoding)), decoding_(std::move(decoding)) {
    // A few frames fill a device. The other threads read and write meanwhile.
    encoding_.frames_in_flight = std::min(encoding_.frames_in_flight, jobs);
    decoding_.frames_in_flight = std::min(decoding_.frames_in_flight, jobs);
}

Station& Stations::for_thread(std::size_t thread) {
    const std::lock_guard lock(mutex_);
    if (stations_.empty() && !failure_) {
        try {
            open();
        } catch (...) {
            failure_ = std::current_exception();
        }
    }
    if (failure_) std::rethrow_exception(failure_);
    return stations_[thread % stations_.size()];
}

void Stations::open() {
    if (!wants_all_devices(settings_)) {
        const Device device = open_device(settings_);
        stations_.emplace_back(device, encoding_, decoding_, device.info().name);
        return;
    }
    Settings one = settings_;
    for (const std::size_t index : best_kind_of_devices()) {
        one.device = std::to_string(index);
        const Device device = open_device(one);
        stations_.emplace_back(device, encoding_, decoding_, fmt::format("{} (device {})", device.info().name, index));
    }
}

ByteSpan Workbench::fetch(const Source& source, std::uint64_t offset, std::size_t bytes) {
    if (!source.memory().empty()) return source.memory().subspan(offset, bytes);
    const std::span<std::uint8_t> target = input_room(bytes);
    source.read(offset, target);
    return target;
}

std::span<std::uint8_t> Workbench::room(PinnedMemory& memory, std::size_t bytes) {
    if (memory.size() < bytes) {
        memory = {};
        memory = station().device.allocate_pinned(bytes);
    }
    return memory.bytes().first(bytes);
}

}  // namespace pelwave::cli
