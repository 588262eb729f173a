#pragma once

#include <pelwave/pelwave.hpp>

namespace pelwave::cli {

/// Copies of a picture on the device and in pinned memory: so many that no cache serves one frame from another's.
/// They lie in stacks, as the slices of a volume or the frames of a ring buffer do.
class Copies {
public:
    Copies(const Device& device, const Shape& shape);

    [[nodiscard]] std::size_t count() const { return on_device.size(); }

    /// Those on the device, for another `Device` in the same context. None unless each stack is one buffer.
    [[nodiscard]] std::vector<Image> lent_to(const Device& other) const;

    void fill(const HostImage& picture) const;

    /// Looks at a few of the copies on one side, the first and the last among them.
    template <typename Pixels>
    [[nodiscard]] bool equal(const std::vector<Pixels>& side, const HostImage& picture) const;

    std::vector<Image> on_device;
    std::vector<WritableView> on_host;

private:
    std::vector<Image> device_stacks_;
    std::vector<HostImage> host_stacks_;
};

}  // namespace pelwave::cli
