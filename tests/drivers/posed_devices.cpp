#include <array>

#include "drivers/posing_driver.hpp"

namespace pelwave::test {

namespace {

constexpr cl_device_info pci_bus_info_khr = 0x410F;

PosedDevice gpu_on(const std::string& platform, cl_uint vendor_id, cl_uint units, bool is_integrated) {
    return PosedDevice{platform}
        .with(CL_DEVICE_TYPE, cl_device_type{CL_DEVICE_TYPE_GPU})
        .with(CL_DEVICE_VERSION, "OpenCL 3.0 ")
        .with(CL_DEVICE_OPENCL_C_VERSION, "OpenCL C 1.2 ")
        .with(CL_DEVICE_EXTENSIONS, "")
        .with(CL_DEVICE_VENDOR_ID, vendor_id)
        .with(CL_DEVICE_MAX_COMPUTE_UNITS, units)
        .with(CL_DEVICE_MAX_WORK_GROUP_SIZE, std::size_t{256})
        .with(CL_DEVICE_HOST_UNIFIED_MEMORY, cl_bool{is_integrated});
}

PosedDevice intel_gpu(cl_uint units, bool is_integrated, cl_uint pci_bus) {
    constexpr cl_device_info sub_group_sizes_intel = 0x4108;
    return gpu_on("Intel(R) OpenCL Graphics", 0x8086, units, is_integrated)
        .with(CL_DEVICE_VENDOR, "Intel(R) Corporation")
        .with(CL_DEVICE_EXTENSIONS, "cl_intel_subgroups cl_intel_required_subgroup_size cl_khr_pci_bus_info")
        .with(sub_group_sizes_intel, std::array<std::size_t, 3>{8, 16, 32})
        .with(pci_bus_info_khr, std::array<cl_uint, 4>{0, pci_bus});
}

}  // namespace

PosedDevice iris_xe() {
    return intel_gpu(96, true, 0).with(CL_DEVICE_NAME, "Intel(R) Iris(R) Xe Graphics");
}

PosedDevice arc_a770() {
    return intel_gpu(512, false, 5).with(CL_DEVICE_NAME, "Intel(R) Arc(TM) A770 Graphics");
}

PosedDevice rtx_3060() {
    constexpr cl_device_info kernel_exec_timeout_nv = 0x4005;
    return gpu_on("NVIDIA CUDA", 0x10DE, 28, false)
        .with(CL_DEVICE_NAME, "NVIDIA GeForce RTX 3060")
        .with(CL_DEVICE_VENDOR, "NVIDIA Corporation")
        .with(CL_DEVICE_EXTENSIONS, "cl_nv_device_attribute_query")
        .with(kernel_exec_timeout_nv, cl_bool{CL_FALSE});
}

PosedDevice radeon_on_rocm(std::uint8_t pci_bus) {
    constexpr cl_device_info topology_amd = 0x4037;
    std::array<std::uint8_t, 24> topology{1};
    topology[21] = pci_bus;
    // ROCm counts pairs of compute units.
    return gpu_on("AMD Accelerated Parallel Processing", 0x1002, 30, false)
        .with(CL_DEVICE_NAME, "gfx1030")
        .with(CL_DEVICE_VENDOR, "Advanced Micro Devices, Inc.")
        .with(CL_DEVICE_EXTENSIONS, "cl_amd_device_attribute_query")
        .with(topology_amd, topology);
}

PosedDevice radeon_on_rusticl(std::uint8_t pci_bus) {
    return gpu_on("rusticl", 0x1002, 60, false)
        .with(CL_DEVICE_NAME, "AMD Radeon RX 6800 (radeonsi, navi21)")
        .with(CL_DEVICE_VENDOR, "AMD")
        .with(CL_DEVICE_EXTENSIONS, "cl_khr_pci_bus_info")
        .with(pci_bus_info_khr, std::array<cl_uint, 4>{0, pci_bus});
}

PosedDevice radeon_on_clover() {
    return gpu_on("Clover", 0x1002, 60, false)
        .with(CL_DEVICE_NAME, "AMD Radeon RX 6800 (navi21)")
        .with(CL_DEVICE_VENDOR, "AMD")
        .with(CL_DEVICE_VERSION, "OpenCL 1.1 Mesa 22.3.6")
        .with(CL_DEVICE_OPENCL_C_VERSION, "OpenCL C 1.1 ");
}

PosedDevice processor_on(const std::string& platform) {
    return gpu_on(platform, 0x1022, 256, true)
        .with(CL_DEVICE_TYPE, cl_device_type{CL_DEVICE_TYPE_CPU})
        .with(CL_DEVICE_NAME, "processor")
        .with(CL_DEVICE_VENDOR, "AuthenticAMD");
}

}  // namespace pelwave::test
