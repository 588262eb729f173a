#pragma once

#include <dlfcn.h>

#include <memory>

#include <cuda_runtime_api.h>
#include <fmt/core.h>
#include <nvjpeg2k.h>

#include "peer.hpp"

// nvJPEG2000 is loaded at run time, so that the benchmark also starts where it is missing.
namespace real_work::nv {

inline void* find_symbol(const char* name) {
    static void* const library = dlopen("libnvjpeg2k.so.0", RTLD_NOW);
    if (library == nullptr)
        throw std::runtime_error("libnvjpeg2k.so.0 cannot be loaded; add its folder to LD_LIBRARY_PATH");
    void* const symbol = dlsym(library, name);
    if (symbol == nullptr) throw std::runtime_error(fmt::format("libnvjpeg2k.so.0 has no {}", name));
    return symbol;
}

template <typename Signature>
class Function;

/// A function of the library, which throws in place of returning a status.
template <typename... Parameters>
class Function<nvjpeg2kStatus_t(Parameters...)> {
public:
    using Pointer = nvjpeg2kStatus_t (*)(Parameters...);

    explicit Function(const char* name) : name_(name), pointer_(reinterpret_cast<Pointer>(find_symbol(name))) {}

    [[nodiscard]] Pointer pointer() const { return pointer_; }

    void operator()(Parameters... arguments) const {
        const nvjpeg2kStatus_t status = pointer_(arguments...);
        if (status == NVJPEG2K_STATUS_SUCCESS) return;
        const std::string message = fmt::format("{}: status {}", name_, static_cast<int>(status));
        // Any other status may be the answer to a file that it does not take.
        if (status == NVJPEG2K_STATUS_ALLOCATOR_FAILURE) throw std::runtime_error(message);
        throw PeerRefusal(message);
    }

private:
    const char* name_;
    Pointer pointer_;
};

// One name gives the symbol and its type in the header, so the two cannot disagree.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define REAL_WORK_LOAD(name)                    \
    Function<decltype(::nvjpeg2k##name)> name { \
        "nvjpeg2k" #name                        \
    }
// NOLINTEND(bugprone-macro-parentheses)

struct Api {
    REAL_WORK_LOAD(GetProperty);
    REAL_WORK_LOAD(CreateSimple);
    REAL_WORK_LOAD(Destroy);
    REAL_WORK_LOAD(DecodeStateCreate);
    REAL_WORK_LOAD(DecodeStateDestroy);
    REAL_WORK_LOAD(StreamCreate);
    REAL_WORK_LOAD(StreamDestroy);
    REAL_WORK_LOAD(StreamParse);
    REAL_WORK_LOAD(DecodeParamsCreate);
    REAL_WORK_LOAD(DecodeParamsDestroy);
    REAL_WORK_LOAD(DecodeParamsSetOutputFormat);
    REAL_WORK_LOAD(DecodeImage);
    REAL_WORK_LOAD(EncoderCreateSimple);
    REAL_WORK_LOAD(EncoderDestroy);
    REAL_WORK_LOAD(EncodeStateCreate);
    REAL_WORK_LOAD(EncodeStateDestroy);
    REAL_WORK_LOAD(EncodeParamsCreate);
    REAL_WORK_LOAD(EncodeParamsDestroy);
    REAL_WORK_LOAD(EncodeParamsSetEncodeConfig);
    REAL_WORK_LOAD(EncodeParamsSetInputFormat);
    REAL_WORK_LOAD(EncodeParamsSpecifyQuality);
    REAL_WORK_LOAD(Encode);
    REAL_WORK_LOAD(EncodeRetrieveBitstream);
};

#undef REAL_WORK_LOAD

inline const Api& api() {
    static const Api loaded;
    return loaded;
}

template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, nvjpeg2kStatus_t (*)(Handle)>;

/// `create` takes the arguments, and then the address of the new handle.
template <typename Handle, typename Create, typename... Arguments>
Owned<Handle> own(const Create& create, const Function<nvjpeg2kStatus_t(Handle)>& destroy, Arguments... arguments) {
    Handle handle = nullptr;
    create(arguments..., &handle);
    return {handle, destroy.pointer()};
}

inline void check_cuda(cudaError_t error) {
    if (error != cudaSuccess) throw std::runtime_error(fmt::format("CUDA: {}", cudaGetErrorString(error)));
}

using CudaMemory = std::unique_ptr<void, cudaError_t (*)(void*)>;
using CudaStream = std::unique_ptr<CUstream_st, cudaError_t (*)(cudaStream_t)>;

inline CudaMemory device_memory(std::size_t bytes) {
    void* memory = nullptr;
    check_cuda(cudaMalloc(&memory, bytes));
    return {memory, cudaFree};
}

inline CudaMemory pinned_memory(std::size_t bytes) {
    void* memory = nullptr;
    check_cuda(cudaMallocHost(&memory, bytes));
    return {memory, cudaFreeHost};
}

inline CudaStream new_stream() {
    cudaStream_t stream = nullptr;
    check_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return {stream, cudaStreamDestroy};
}

}  // namespace real_work::nv
