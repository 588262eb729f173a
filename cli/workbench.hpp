#pragma once

#include <deque>
#include <mutex>

#include "clip.hpp"
#include "commands.hpp"

namespace pelwave::cli {

/// A device with the codec that its threads share.
struct Station {
    Station(const Device& opened, const EncodeOptions& encoding, const DecodeOptions& decoding, std::string label);

    Device device;
    Encoder encoder;
    Decoder decoder;
    /// The device's name, and its index if there are others.
    std::string name;
};

/// The devices of a command. They open on first use, so that bad input is refused before the driver starts.
class Stations {
public:
    Stations(const Settings& settings, EncodeOptions encoding, DecodeOptions decoding, int jobs);

    Station& for_thread(std::size_t thread);

    /// For when the threads have ended.
    [[nodiscard]] const std::deque<Station>& opened() const { return stations_; }

private:
    void open();

    const Settings& settings_;
    EncodeOptions encoding_;
    DecodeOptions decoding_;
    std::mutex mutex_;
    std::deque<Station> stations_;
    std::exception_ptr failure_;
};

/// What one thread converts frames with: its station, and pinned memory that it keeps from frame to frame.
class Workbench {
public:
    Workbench(Stations& stations, std::size_t thread) : stations_(stations), thread_(thread) {}

    Station& station() { return stations_.for_thread(thread_); }

    std::span<std::uint8_t> input_room(std::size_t bytes) { return room(input_, bytes); }
    std::span<std::uint8_t> output_room(std::size_t bytes) { return room(output_, bytes); }

    /// Bytes of a source, which are read into the input room unless they lie in memory.
    ByteSpan fetch(const Source& source, std::uint64_t offset, std::size_t bytes);

private:
    std::span<std::uint8_t> room(PinnedMemory& memory, std::size_t bytes);

    Stations& stations_;
    std::size_t thread_;
    PinnedMemory input_;
    PinnedMemory output_;
};

}  // namespace pelwave::cli
