#pragma once

#include <algorithm>
#include <map>
#include <utility>

#include "device/fault_flag.hpp"

namespace pelwave::detail {

/// The scratch memory of one queue, kept from one group of pictures to the next. Plans hold none of their own, so many
/// can be cached for the price of their tables.
class Workspace {
public:
    /// A buffer or pinned memory for one purpose. Its contents last until the next `reserve`.
    template <typename Memory>
    class Scratch {
    public:
        explicit Scratch(const Workspace& owner) : owner_(owner) {}

        /// No queued command may still use the memory.
        const Memory& reserve(std::size_t bytes) {
            owner_.device_.reserve(memory_, bytes, owner_.headroom_);
            last_group_ = owner_.groups_;
            return memory_;
        }
        [[nodiscard]] const Memory& get() const { return memory_; }
        /// For contents that must outlast the group.
        Memory take() { return std::exchange(memory_, {}); }

    private:
        friend Workspace;

        const Workspace& owner_;
        Memory memory_;
        std::uint64_t last_group_ = 0;
    };

    explicit Workspace(DeviceState& device) : device_(device) {}
    Workspace(const Workspace&) = delete;
    Workspace& operator=(const Workspace&) = delete;

    [[nodiscard]] DeviceState& device() const { return device_; }

    /// `purpose` is a literal. The references stay valid.
    Scratch<Buffer>& buffer(std::string_view purpose) { return buffers_.try_emplace(purpose, *this).first->second; }
    Scratch<PinnedMemory>& pinned(std::string_view purpose) {
        return pinned_.try_emplace(purpose, *this).first->second;
    }

    /// One for each purpose, since kernels that run in the same group must not report in the same word.
    const FaultFlag& fault_flag(std::string_view purpose) { return flags_.try_emplace(purpose, device_).first->second; }

    /// Group sizes vary with the load, so memory is kept for the largest recent count of such pictures. Pictures of
    /// another `weight` each, which is their share of a full group, begin the count anew.
    void begin_group(std::size_t pictures, double weight, bool is_alone) {
        ++groups_;
        is_alone_ = is_alone;
        const bool is_alike = weight == std::exchange(weight_, weight);
        if (!is_alike || 2 * pictures > most_pictures_ || ++smaller_groups_ > remembered_groups) {
            most_pictures_ =
                !is_alike || smaller_groups_ > remembered_groups ? pictures : std::max(pictures, most_pictures_);
            smaller_groups_ = 0;
        }
        if (!is_alike || is_alone) claim_.reset();
        headroom_ = (most_pictures_ + pictures - 1) / pictures;
        free_unused(buffers_, is_alike ? remembered_groups : 1);
        free_unused(pinned_, is_alike ? remembered_groups : 1);
    }

    /// Whether the group found no other at work, so that its latency counts for more than the device's time.
    [[nodiscard]] bool is_alone() const { return is_alone_; }

    /// Returns these to the pool, which keeps them for the groups to come. The queue must be done with them.
    void give_back(std::initializer_list<Scratch<Buffer>*> scratches) {
        std::uint64_t bytes = 0;
        for (const Scratch<Buffer>* scratch : scratches) bytes += scratch->get() ? scratch->get()->bytes : 0;
        if (bytes > 0) claim_ = device_.keep_also(bytes);
        for (Scratch<Buffer>* scratch : scratches) {
            if (const Buffer buffer = scratch->take()) buffer->is_at_rest = true;
        }
    }

    /// Returns all memory to the pools. The queue must be idle, and the plans gone.
    void release() {
        flags_.clear();
        claim_.reset();
        for (auto& [purpose, scratch] : buffers_) scratch.take();
        for (auto& [purpose, scratch] : pinned_) scratch.take();
    }

private:
    static constexpr std::uint64_t remembered_groups = 64;

    template <typename Scratches>
    void free_unused(Scratches& scratches, std::uint64_t most_groups) const {
        for (auto& [purpose, scratch] : scratches) {
            if (groups_ - scratch.last_group_ > most_groups) scratch.take();
        }
    }

    DeviceState& device_;
    std::uint64_t groups_ = 0;
    std::map<std::string_view, Scratch<Buffer>> buffers_;
    std::map<std::string_view, Scratch<PinnedMemory>> pinned_;
    std::map<std::string_view, FaultFlag> flags_;
    std::shared_ptr<void> claim_;
    bool is_alone_ = true;
    double weight_ = 0;
    std::size_t most_pictures_ = 1;
    std::uint64_t smaller_groups_ = 0;
    std::size_t headroom_ = 1;
};

using ScratchBuffer = Workspace::Scratch<Buffer>;
using ScratchPinned = Workspace::Scratch<PinnedMemory>;

}  // namespace pelwave::detail
