#pragma once

#include "bench.hpp"

namespace real_work {

/// The number of groups in flight with which the engine is measured.
constexpr int engine_depth = 12;
/// The most futures that a caller of `submit` keeps open.
constexpr std::size_t submit_window = 2048;

/// Enough pictures to fill the engine's groups twice, as far as memory allows, and a multiple of `thread_count`.
std::size_t batch_length(const Bench& bench, const pelwave::Shape& shape);

enum class Memory { ordinary, pinned };

/// A list of variants in which each item has bytes of its own, so that no cache serves one from another's.
class Copies {
public:
    Copies(const pelwave::Device& device, Memory memory, const std::vector<pelwave::ByteSpan>& variants,
           std::size_t count);
    Copies(const pelwave::Device& device, Memory memory, const std::vector<Buffer>& files, std::size_t count);
    Copies(const pelwave::Device& device, Memory memory, const std::vector<pelwave::HostImage>& pictures,
           std::size_t count);
    Copies(const Copies&) = delete;
    Copies& operator=(const Copies&) = delete;

    [[nodiscard]] std::vector<pelwave::ByteSpan> spans() const { return {items_.begin(), items_.end()}; }
    [[nodiscard]] std::vector<pelwave::HostView> views(const pelwave::Shape& shape) const;

    /// Items a second that `thread_count` threads copy here from a like list.
    [[nodiscard]] double copy_rate(const Copies& source, double seconds) const;

private:
    std::vector<Buffer> ordinary_;
    std::vector<pelwave::PinnedMemory> pinned_;
    std::vector<std::span<std::uint8_t>> items_;
};

/// Images on the device to decode into. They lie in stacks, as the slices of a volume do, unless the options say no.
class Targets {
public:
    Targets(const Bench& bench, const pelwave::Shape& shape, std::size_t count);

    [[nodiscard]] const std::vector<pelwave::Image>& images() const { return images_; }

    /// Throws unless each of the chosen images, or of all, holds its variant. Then it blanks them, so that the next
    /// way in cannot pass on this one's work.
    void check_and_clear(const std::string& way, const std::vector<pelwave::HostImage>& variants,
                         const std::vector<char>& chosen = {}) const;

private:
    void clear() const;

    std::vector<pelwave::Image> stacks_;
    std::vector<pelwave::Image> images_;
    pelwave::HostImage downloaded_;
};

}  // namespace real_work
