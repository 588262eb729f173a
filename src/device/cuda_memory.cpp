#include "device/cuda_memory.hpp"

#include <unistd.h>

#include <array>

#include <pelwave/error.hpp>

#include "support/arithmetic.hpp"

namespace pelwave::detail {

namespace {

std::optional<int> ordinal_with_uuid_of(cl_device_id id) {
    using Uuid = std::array<std::uint8_t, 16>;
    constexpr cl_device_info uuid_khr = 0x106A;
    const auto wanted = query<Uuid>(clGetDeviceInfo, id, uuid_khr);
    int count = 0;
    if (cuda::try_call("cuInit", 0U) != cuda::success) return std::nullopt;
    cuda::call("cuDeviceGetCount", &count);
    for (int ordinal = 0; ordinal < count; ++ordinal) {
        int device = 0;
        Uuid own{};
        cuda::call("cuDeviceGet", &device, ordinal);
        cuda::call("cuDeviceGetUuid", &own, device);
        if (own == wanted) return ordinal;
    }
    return std::nullopt;
}

/// OpenCL takes the descriptor over.
OwnedMemory import_memory(cl_context context, int descriptor, std::size_t bytes) {
    // It is of OpenCL 3.0, whose declarations the library does without.
    using CreateWithProperties = cl_mem(cl_context, const cl_ulong*, cl_mem_flags, std::size_t, void*, cl_int*);
    constexpr cl_ulong opaque_fd_khr = 0x2060;
    const std::array<cl_ulong, 3> properties{opaque_fd_khr, static_cast<cl_ulong>(descriptor), 0};
    try {
        return OwnedMemory(create("import CUDA's memory",
                                  opencl::Function<CreateWithProperties, "clCreateBufferWithProperties">(), context,
                                  properties.data(), CL_MEM_READ_WRITE, bytes, nullptr));
    } catch (const Error&) {
        ::close(descriptor);
        throw;
    }
}

}  // namespace

std::optional<int> cuda_ordinal_of(const DeviceInfo& info) {
    const bool can_share = info.has_extension("cl_nv_device_attribute_query") &&
                           info.has_extension("cl_khr_external_memory_opaque_fd") &&
                           info.has_extension("cl_khr_device_uuid");
    return can_share ? ordinal_with_uuid_of(info.id) : std::nullopt;
}

Allocation CudaMemory::allocate(cl_command_queue queue, std::size_t bytes) {
    auto* const context = query<cl_context>(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT);
    auto* const device = query<cl_device_id>(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
    const auto memory = std::make_shared<CudaMemory>(ordinal_with_uuid_of(device).value_or(-1));
    const int descriptor = memory->map(bytes);
    return {.memory = import_memory(context, descriptor, memory->bytes_), .bytes = bytes, .cuda = memory};
}

CudaMemory::CudaMemory(int ordinal) : ordinal_(ordinal) {
    cuda::call("cuDeviceGet", &device_, ordinal);
    cuda::call("cuDevicePrimaryCtxRetain", &context_, device_);
}

int CudaMemory::map(std::size_t bytes) {
    constexpr unsigned without_timing = 2;
    constexpr std::uint64_t no_flags = 0;
    const cuda::CurrentContext current(context_);
    cuda::call("cuEventCreate", &released_, without_timing);
    const cuda::AllocationProperties properties{.location = {.device = ordinal_}};
    std::size_t granule = 0;
    cuda::call("cuMemGetAllocationGranularity", &granule, &properties, 0);
    bytes_ = round_up(bytes, granule);
    std::uint64_t physical = 0;
    cuda::call("cuMemCreate", &physical, bytes_, &properties, no_flags);
    // The mapping and the descriptor each keep the memory.
    const auto release = [](const std::uint64_t* handle) { cuda::try_call("cuMemRelease", *handle); };
    const std::unique_ptr<std::uint64_t, decltype(release)> until_mapped(&physical, release);
    cuda::call("cuMemAddressReserve", &pointer_, bytes_, std::size_t{0}, cuda::Pointer{0}, no_flags);
    cuda::call("cuMemMap", pointer_, bytes_, std::size_t{0}, physical, no_flags);
    const cuda::Access access{properties.location};
    cuda::call("cuMemSetAccess", pointer_, bytes_, &access, std::size_t{1});
    int descriptor = -1;
    cuda::call("cuMemExportToShareableHandle", &descriptor, physical, properties.handle_types, no_flags);
    return descriptor;
}

CudaMemory::~CudaMemory() {
    {
        const cuda::CurrentContext current(context_);
        has_release_event_ ? cuda::try_call("cuEventSynchronize", released_) : cuda::try_call("cuCtxSynchronize");
        cuda::try_call("cuEventDestroy_v2", released_);
        cuda::try_call("cuMemUnmap", pointer_, bytes_);
        cuda::try_call("cuMemAddressFree", pointer_, bytes_);
    }
    cuda::try_call("cuDevicePrimaryCtxRelease_v2", device_);
}

void CudaMemory::note_release() {
    const cuda::CurrentContext current(context_);
    // Drivers before CUDA 12.5 lack this.
    has_release_event_ = cuda::try_call("cuCtxRecordEvent", context_, released_) == cuda::success;
}

bool CudaMemory::is_free() const {
    const cuda::CurrentContext current(context_);
    return (has_release_event_ ? cuda::try_call("cuEventQuery", released_) : cuda::try_call("cuCtxSynchronize")) ==
           cuda::success;
}

}  // namespace pelwave::detail
