// Memory access for kernels that are shaped for CPUs.

// A value at any address, to read or to assign. PoCL makes a store for each element of a vstore of small integers.
#define UNALIGNED(space, type, address) (((space struct __attribute__((packed)) { type value; }*)(address))->value)

// The address need not be valid. OpenCL's own prefetch does nothing in PoCL.
INLINE void fetch_ahead(__global const void* address) {
#if defined(__x86_64__) || defined(__aarch64__)
    __builtin_prefetch((const void*)(size_t)address, 0, 2);
#endif
}
