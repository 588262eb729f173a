#pragma once

#include <pelwave/kernel.hpp>

namespace pelwave {

/// An ordinary `__kernel` of OpenCL C, which runs unchanged on images. Unlike a `Kernel` it is one launch, so each
/// picture must fit one OpenCL image or buffer. It is built at once. Copies share it, from any thread.
class PELWAVE_API PlainKernel {
public:
    /// `function` may be left out if the source has just one kernel.
    PlainKernel(const Device& device, const std::string& source, const std::string& function = {},
                const std::map<std::string, std::string>& defines = {});

    /// Queues a work-item for each pixel of `global`, in work-groups of `local` or of the driver's choice.
    ///
    /// `image2d_t` and its like take an `Image`, and so does a `__global` pointer, which then finds packed rows.
    /// An image that does not lie so, or whose texels are not of its true format, is copied there and back.
    /// `sampler_t` takes a `Sampler` and a `__local` pointer a `LocalMemory`. The rest is as for a `Kernel`.
    void run(Extent global, const std::vector<Argument>& arguments, std::optional<Extent> local = std::nullopt) const;

private:
    struct PELWAVE_HIDDEN State;
    std::shared_ptr<State> state_;
};

}  // namespace pelwave
