#pragma once

#include <pelwave/kernel.hpp>

#include "device/queue.hpp"
#include "image/kernel/signature.hpp"

namespace pelwave::detail {

/// The argument of a value, a table or a writable buffer, as a launch takes it.
class BoundArgument {
public:
    BoundArgument(const Device& device, const Parameter& parameter, const Argument& argument);
    /// A table that is on the device already.
    explicit BoundArgument(Buffer table) : buffer_(std::move(table)) {}

    [[nodiscard]] KernelArgument get() const {
        return buffer_ ? KernelArgument(buffer_) : KernelArgument(bytes_.data(), bytes_.size());
    }

    /// If it is the host's memory that the kernel writes, waits and brings it back.
    void finish(Queue& queue) const;

private:
    std::vector<std::byte> bytes_;
    Buffer buffer_;
    std::span<std::byte> written_;
};

/// The buffer of an image whose samples lie in it from its start, without gaps. Otherwise null.
Buffer packed_buffer(const Image& image);

}  // namespace pelwave::detail
