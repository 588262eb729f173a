#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include <pelwave/control.hpp>
#include <pelwave/export.hpp>
#include <pelwave/operand.hpp>

// Pictures for PyTorch, CuPy, JAX and other CUDA programs. CUDA's driver is opened at run time, when it is first
// needed.
namespace pelwave {

/// An axis of an array in CUDA memory that somebody else owns.
struct CudaAxis {
    std::size_t count = 1;
    Bytes stride{};
};

/// Its axes run from the slowest of a `Tensor` to the fastest.
struct CudaArray {
    void* data = nullptr;
    std::vector<CudaAxis> axes{};
};

/// The CUDA device whose memory the device's tensors are, or nothing if they are the host's.
PELWAVE_API std::optional<int> cuda_device_of(const Device& device);

/// Pictures of one shape, packed one after the other, with unset samples at first. On NVIDIA's GPUs they lie in CUDA
/// memory, outside the device's budget, and elsewhere in the host's. Copies share the memory. After the last has gone,
/// it is used again only once the work that CUDA's streams then held is done.
class PELWAVE_API Tensor {
public:
    /// A shape in planes puts the channels first.
    Tensor(const Device& device, std::size_t count, const Shape& picture);

    [[nodiscard]] const Device& device() const { return device_; }
    [[nodiscard]] std::size_t count() const { return count_; }
    [[nodiscard]] const Shape& picture_shape() const { return shape_; }
    [[nodiscard]] std::size_t bytes() const { return count_ * shape_.packed_bytes(); }

    /// Waits for the device's work, so that any stream may use the samples.
    [[nodiscard]] void* data() const;

    /// One picture, for the library's calls. A view lasts as long as the tensor.
    [[nodiscard]] Output output(std::size_t index) const;
    [[nodiscard]] Input input(std::size_t index) const;

    /// For a tensor in CUDA memory, and an array of as many samples on the same GPU. They follow the work in CUDA's
    /// legacy default stream, and return when they are done.
    void copy_from(const CudaArray& source) const;
    void copy_to(const CudaArray& target) const;

private:
    friend class TensorFilling;
    struct PELWAVE_HIDDEN Memory;

    Tensor(Device device, std::size_t count, const Shape& picture, bool stays_on_device);
    [[nodiscard]] Output part(std::size_t offset, const Shape& shape) const;

    Device device_;
    std::size_t count_;
    Shape shape_;
    std::shared_ptr<const Memory> memory_;
};

struct TensorOptions {
    bool channels_first = false;
    /// By default the pictures' own, or `f32` with a scale or an offset. Integers round and saturate.
    std::optional<SampleType> type = std::nullopt;
    /// A sample becomes sample * scale + offset. Each has one number, one for each channel, or one for each channel of
    /// each picture.
    std::vector<float> scale{};
    std::vector<float> offset{};
};

/// Writes a tensor's pictures in their own format, and returns a result for each. Those that failed become zeros.
using TensorFill = std::function<std::span<const RequestResult>(const Tensor& pictures)>;

/// A tensor of the pictures that `fill` writes. They are converted on the device.
PELWAVE_API Tensor make_tensor(const Device& device, std::size_t count, const Shape& picture,
                               const TensorOptions& options, const TensorFill& fill);

}  // namespace pelwave
