#pragma once

#include <optional>

#include "device/cuda_driver.hpp"
#include "device/memory_pool.hpp"

namespace pelwave::detail {

/// The CUDA device that is the same GPU as an OpenCL device, if the two can share memory.
std::optional<int> cuda_ordinal_of(const DeviceInfo& info);

/// Memory of a GPU's primary CUDA context, which is the one that PyTorch, CuPy and JAX use.
class CudaMemory {
public:
    /// CUDA allocates it, and OpenCL imports it as a buffer.
    static Allocation allocate(cl_command_queue queue, std::size_t bytes);

    explicit CudaMemory(int ordinal);
    CudaMemory(const CudaMemory&) = delete;
    CudaMemory& operator=(const CudaMemory&) = delete;
    ~CudaMemory();

    [[nodiscard]] int ordinal() const { return ordinal_; }
    [[nodiscard]] cuda::Handle context() const { return context_; }
    [[nodiscard]] cuda::Pointer pointer() const { return pointer_; }

    /// A framework lets go of a tensor as soon as the kernels that read it are queued. So the memory is free only once
    /// the work that all streams held at its release is done.
    void note_release();
    [[nodiscard]] bool is_free() const;

private:
    /// Returns a file descriptor of it.
    int map(std::size_t bytes);

    int ordinal_;
    int device_ = 0;
    cuda::Handle context_ = nullptr;
    cuda::Handle released_ = nullptr;
    bool has_release_event_ = true;
    cuda::Pointer pointer_ = 0;
    std::size_t bytes_ = 0;
};

}  // namespace pelwave::detail
