#include <cstring>

#include <pelwave/tensor.hpp>

#include "device/cuda_memory.hpp"
#include "device/device_state.hpp"
#include "image/kernel/pixel_kernel.hpp"
#include "image/shape.hpp"
#include "image/storage/patch.hpp"
#include "support/fail.hpp"

namespace pelwave {

using namespace detail;

namespace {

/// Copies between packed memory and an array of any strides.
class StridedCopy {
public:
    StridedCopy(const CudaArray& array, std::size_t sample_bytes, bool is_to_array)
        : run_bytes_(sample_bytes), is_to_array_(is_to_array) {
        auto packed = static_cast<std::ptrdiff_t>(sample_bytes);
        for (auto axis = array.axes.rbegin(); axis != array.axes.rend(); ++axis) {
            const std::ptrdiff_t stride = axis->stride.count();
            if (axes_.empty() && (stride == packed || axis->count == 1)) {
                run_bytes_ *= axis->count;
            } else if (!axes_.empty() && stride == axes_.back().stride * std::ptrdiff_t(axes_.back().count)) {
                axes_.back().count *= axis->count;
            } else if (axis->count > 1) {
                axes_.push_back({axis->count, stride, packed});
            }
            packed *= static_cast<std::ptrdiff_t>(axis->count);
        }
        bytes_ = packed;
        // One call does the longest axis whose strides can be pitches.
        const auto rows =
            std::ranges::max_element(axes_, {}, [&](const Axis& axis) { return is_pitched(axis) ? axis.count : 0; });
        if (rows == axes_.end() || !is_pitched(*rows)) return;
        rows_ = *rows;
        axes_.erase(rows);
    }

    [[nodiscard]] std::size_t bytes() const { return bytes_; }

    void run(cuda::Pointer array, cuda::Pointer packed, std::size_t axis = 0) const {
        if (axis < axes_.size()) {
            const Axis& own = axes_[axis];
            for (std::size_t index = 0; index < own.count; ++index)
                run(array + index * own.stride, packed + index * own.packed_stride, axis + 1);
            return;
        }
        cuda::Copy2d copy{{.device = array, .pitch = static_cast<std::size_t>(rows_.stride)},
                          {.device = packed, .pitch = static_cast<std::size_t>(rows_.packed_stride)},
                          run_bytes_,
                          rows_.count};
        if (is_to_array_) std::swap(copy.from, copy.to);
        rows_.count == 1 ? cuda::call("cuMemcpyDtoD_v2", copy.to.device, copy.from.device, run_bytes_)
                         : cuda::call("cuMemcpy2DUnaligned_v2", &copy);
    }

private:
    struct Axis {
        std::size_t count;
        std::ptrdiff_t stride;
        std::ptrdiff_t packed_stride;
    };

    [[nodiscard]] bool is_pitched(const Axis& axis) const {
        return std::cmp_greater_equal(axis.stride, run_bytes_) &&
               std::max(axis.stride, axis.packed_stride) <= INT32_MAX;
    }

    std::size_t run_bytes_;
    bool is_to_array_;
    std::size_t bytes_ = 0;
    Axis rows_{1, 0, 0};
    std::vector<Axis> axes_;
};

void copy_strided(const Tensor& tensor, const Buffer& buffer, const CudaArray& array, bool is_to_array) {
    if (!buffer || !buffer->cuda) {
        fail(ErrorKind::argument, "CUDA memory needs an NVIDIA GPU whose OpenCL can share it, not {}",
             tensor.device().info().name);
    }
    const StridedCopy copy(array, size_of(tensor.picture_shape().format.type()), is_to_array);
    if (copy.bytes() != tensor.bytes())
        fail(ErrorKind::argument, "the array has {} bytes, but the tensor has {}", copy.bytes(), tensor.bytes());
    if (copy.bytes() == 0) return;
    tensor.device().finish();
    const cuda::CurrentContext current(buffer->cuda->context());
    copy.run(reinterpret_cast<cuda::Pointer>(array.data), buffer->cuda->pointer());
    constexpr std::uintptr_t legacy_stream = 1;
    cuda::call("cuStreamSynchronize", legacy_stream);
}

void fill_with_zeros(const Output& picture) {
    if (const auto* image = std::get_if<Image>(&picture.picture())) return fill(*image, {0});
    const auto& view = std::get<WritableView>(picture.picture());
    std::memset(view.row(0), 0, view.shape().packed_bytes());
}

/// A scale and an offset for each channel, and for each picture too if they differ.
std::vector<float> scale_table(const TensorOptions& options, std::size_t count, std::size_t channels) {
    for (const std::size_t size : {options.scale.size(), options.offset.size()}) {
        if (size <= 1 || size == channels || size == count * channels) continue;
        fail(ErrorKind::argument, "a scale or an offset has 1 number or one for each of the {} channels, not {}",
             channels, size);
    }
    std::vector<float> table;
    for (std::size_t entry = 0; entry < std::max({channels, options.scale.size(), options.offset.size()}); ++entry) {
        table.push_back(options.scale.empty() ? 1 : options.scale[entry % options.scale.size()]);
        table.push_back(options.offset.empty() ? 0 : options.offset[entry % options.offset.size()]);
    }
    return table;
}

}  // namespace

/// One of the two.
struct Tensor::Memory {
    Buffer buffer;
    PinnedMemory pinned;
};

std::optional<int> cuda_device_of(const Device& device) {
    return device.state().cuda_ordinal();
}

Tensor::Tensor(const Device& device, std::size_t count, const Shape& picture) : Tensor(device, count, picture, false) {}

Tensor::Tensor(Device device, std::size_t count, const Shape& picture, bool stays_on_device)
    : device_(std::move(device)), count_(count), shape_(picture) {
    check_shape(picture);
    if (count > 0 && picture.packed_bytes() > (std::uint64_t{1} << 62) / count)
        fail(ErrorKind::memory, "no memory holds {} pictures of {}", count, to_string(picture));
    DeviceState& state = device_.state();
    Memory memory;
    if (stays_on_device || device_.is_host()) {
        state.reserve(memory.buffer, bytes());
    } else if (state.cuda_ordinal()) {
        memory.buffer = state.allocate_for_cuda(bytes());
    } else {
        memory.pinned = state.allocate_pinned(bytes());
    }
    memory_ = std::make_shared<Memory>(std::move(memory));
}

void* Tensor::data() const {
    device_.finish();
    const Buffer& buffer = memory_->buffer;
    if (!buffer) return memory_->pinned.data();
    return buffer->cuda ? std::bit_cast<void*>(buffer->cuda->pointer()) : buffer->mapped;
}

Output Tensor::part(std::size_t offset, const Shape& shape) const {
    if (!memory_->buffer) return WritableView(std::as_writable_bytes(memory_->pinned.bytes()).subspan(offset), shape);
    Patch patch{memory_->buffer, shape, Bytes(offset)};
    settle_pitches(patch.pitches, shape);
    return image_of(device_, patch, "It is a tensor.");
}

Output Tensor::output(std::size_t index) const {
    if (index >= count_) fail(ErrorKind::argument, "there is no picture {}: the tensor has {}", index, count_);
    return part(index * shape_.packed_bytes(), shape_);
}

Input Tensor::input(std::size_t index) const {
    const Output own = output(index);
    const auto* image = std::get_if<Image>(&own.picture());
    return image != nullptr ? Input(*image) : Input(std::get<WritableView>(own.picture()));
}

void Tensor::copy_from(const CudaArray& source) const {
    copy_strided(*this, memory_->buffer, source, false);
}

void Tensor::copy_to(const CudaArray& target) const {
    copy_strided(*this, memory_->buffer, target, true);
}

/// Has the pictures written in their own format, and then converts all of them in one launch.
class TensorFilling {
public:
    TensorFilling(const Device& device, std::size_t count, const Shape& own, bool converts)
        : pictures_(device, count, own, converts) {}

    [[nodiscard]] const Tensor& pictures() const { return pictures_; }

    [[nodiscard]] Tensor converted(SampleType type, const std::vector<float>& table) const {
        const Shape& own = pictures_.picture_shape();
        const Tensor result(pictures_.device(), pictures_.count(),
                            reformatted(own, Format(type, own.format.channels())));
        const int picture_step = std::cmp_greater(table.size(), 2 * own.components()) ? own.components() : 0;
        PixelKernel::built_in(pictures_.device(), "ops/scale_tensor.cl")
            .run({as_rows(pictures_), as_rows(result), table, own.extent.height * own.extent.depth,
                  own.format.channels(), own.planes, picture_step});
        return result;
    }

private:
    static Output as_rows(const Tensor& tensor) {
        const Shape& shape = tensor.picture_shape();
        const Extent rows{shape.extent.width * shape.format.channels(),
                          shape.extent.height * shape.extent.depth * shape.planes * tensor.count()};
        return tensor.part(0, {rows, Format(shape.format.type())});
    }

    Tensor pictures_;
};

Tensor make_tensor(const Device& device, std::size_t count, const Shape& picture, const TensorOptions& options,
                   const TensorFill& fill) {
    const int components = picture.components();
    const int channels = options.channels_first || components > 4 ? 1 : components;
    const Format& format = picture.format;
    const Shape own{picture.extent, Format(format.type(), channels, format.bits()), components / channels,
                    picture.dimensions};
    const bool is_scaled = !options.scale.empty() || !options.offset.empty();
    const SampleType type = options.type.value_or(is_scaled ? SampleType::f32 : format.type());
    const bool converts = is_scaled || type != format.type();
    const std::vector<float> table = scale_table(options, count, components);
    const TensorFilling filling(device, count, own, converts);
    for (std::size_t index = 0; const RequestResult& result : fill(filling.pictures())) {
        if (result.thrown) fill_with_zeros(filling.pictures().output(index));
        ++index;
    }
    return converts ? filling.converted(type, table) : filling.pictures();
}

}  // namespace pelwave
