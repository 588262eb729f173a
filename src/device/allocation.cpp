#include "device/allocation.hpp"

#include "device/cuda_memory.hpp"
#include "device/host_memory.hpp"
#include "device/huge_pages.hpp"
#include "support/fail.hpp"
#include "support/huge_pages.hpp"

namespace pelwave::detail {

namespace {

/// Rusticl and Intel say CL_OUT_OF_RESOURCES, and some drivers refuse sizes below their stated largest.
void check_allocation(cl_int status, std::size_t bytes) {
    if (status == CL_SUCCESS) return;
    const std::string action = fmt::format("allocate {} bytes", bytes);
    if (status == CL_OUT_OF_RESOURCES || status == CL_INVALID_BUFFER_SIZE) fail_for_lack_of_memory(status, action);
    check(status, action);
}

cl_mem create_image(cl_context context, const ImageRequest& request, cl_int* status) {
    const cl_image_format format{request.order, request.channel_type};
    cl_image_desc description{};
    description.image_type = request.type;
    description.image_width = request.texels.width;
    description.image_height = request.texels.height;
    description.image_depth = request.texels.depth;
    if (request.type == CL_MEM_OBJECT_IMAGE1D_ARRAY) description.image_array_size = request.texels.height;
    if (request.type == CL_MEM_OBJECT_IMAGE2D_ARRAY) description.image_array_size = request.texels.depth;
    return clCreateImage(context, CL_MEM_READ_WRITE, &format, &description, nullptr, status);
}

/// PoCL aborts if it cannot get a buffer's memory, and so does its compiler.
void check_address_space(std::size_t bytes) {
    constexpr std::uint64_t for_the_compiler = 96 << 20;
    const std::optional<std::uint64_t> left = address_space_left();
    if (!left || bytes + for_the_compiler <= *left) return;
    fail(ErrorKind::memory,
         "the work needs {} more bytes and the driver {}, and the process's limit (ulimit -v or -d) leaves {}", bytes,
         for_the_compiler, *left);
}

}  // namespace

Allocation make_allocation(cl_command_queue queue, MemoryPool::Place place, std::size_t bytes,
                           const std::optional<ImageRequest>& image) {
    if (place == MemoryPool::Place::cuda) return CudaMemory::allocate(queue, bytes);
    auto* const context = query<cl_context>(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT);
    auto* const device = query<cl_device_id>(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
    const bool is_cpu = (query<cl_device_type>(clGetDeviceInfo, device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0;
    if (is_cpu) check_address_space(bytes);

    const bool is_pinned = place == MemoryPool::Place::pinned;
    const cl_mem_flags flags = CL_MEM_READ_WRITE | (is_pinned ? CL_MEM_ALLOC_HOST_PTR : 0);
    cl_int status = CL_SUCCESS;
    cl_mem memory =
        image ? create_image(context, *image, &status) : clCreateBuffer(context, flags, bytes, nullptr, &status);
    check_allocation(status, bytes);
    Allocation allocation{OwnedMemory(memory), bytes, nullptr, image};
    if (is_cpu && !image) ask_for_huge_pages(queue, memory, bytes);
    if (is_pinned) {
        allocation.mapped = static_cast<std::uint8_t*>(clEnqueueMapBuffer(
            queue, memory, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0, bytes, 0, nullptr, nullptr, &status));
        check_allocation(status, bytes);
        return allocation;
    }
    check_allocation(
        clEnqueueMigrateMemObjects(queue, 1, &memory, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0, nullptr, nullptr),
        bytes);
    // For Intel's GPUs a migration is no use yet.
    if (constexpr cl_uint intel = 0x8086;
        !is_cpu && !image && query<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_VENDOR_ID) == intel) {
        const cl_uchar zero = 0;
        check_allocation(clEnqueueFillBuffer(queue, memory, &zero, 1, 0, 1, 0, nullptr, nullptr), bytes);
    }
    check_allocation(clFinish(queue), bytes);
    return allocation;
}

Allocation make_host_allocation(std::size_t bytes) {
    // OpenCL aligns a buffer for its widest vector.
    constexpr std::size_t vector_bytes = 128;
    constexpr std::size_t huge_page = 2 << 20;
    void* memory = nullptr;
    if (posix_memalign(&memory, bytes >= 2 * huge_page ? huge_page : vector_bytes, bytes) != 0)
        fail(ErrorKind::memory, "the host has no room for {} more bytes", bytes);
    prefer_huge_pages(memory, bytes);
    return {nullptr, bytes, static_cast<std::uint8_t*>(memory), std::nullopt, {memory, {}}};
}

}  // namespace pelwave::detail
