// Loads and stores the pixels of a picture that lies in a buffer.

#if OWN(is_output)
typedef __global uchar* OWN(BytePointer);
#else
typedef __global const uchar* OWN(BytePointer);
#endif

INLINE OWN(BytePointer) OWN(address)(OWN(Memory) memory, ACCESS, int x, int y, int z) {
#if SPECIALISED && OWN(is_flat)
    // A GPU multiplies two words to a long in one instruction, and two longs in four.
    const ulong row = (ulong)(uint)y * (uint)access->row_step;
#else
    const long row = y * access->row_step + z * access->slice_step;
#endif
    return memory + access->offset + row + (ulong)(uint)x * (FACT(sample_bytes) * FACT(channels));
}

#define SAMPLE_AT(type, c) \
    *(__global type*)(pixel + (FACT(planes) > 1 ? (c)*access->plane_step : (c)*FACT(sample_bytes)))

#if OWN(is_output)

INLINE void OWN(store_samples)(OWN(Memory) memory, ACCESS, int x, int y, int z, const NUMBER* numbers) {
    const OWN(BytePointer) pixel = OWN(address)(memory, access, x, y, z);
    EACH_COMPONENT(c) {
        const NUMBER number = numbers[REORDERED(c)];
        if (FACT(sample_bytes) == 1) SAMPLE_AT(uchar, c) = number;
        if (FACT(sample_bytes) == 2) SAMPLE_AT(ushort, c) = number;
        if (FACT(sample_bytes) == 4) SAMPLE_AT(uint, c) = number;
        if (FACT(sample_bytes) == 8) SAMPLE_AT(long, c) = number;
    }
}

#else

INLINE void OWN(load_samples)(OWN(Memory) memory, ACCESS, int x, int y, int z, NUMBER* numbers) {
    const OWN(BytePointer) pixel = OWN(address)(memory, access, x, y, z);
    EACH_COMPONENT(c) {
        numbers[REORDERED(c)] = FACT(sample_bytes) == 1   ? OWN(number_in)(access, SAMPLE_AT(const uchar, c))
                                : FACT(sample_bytes) == 2 ? OWN(number_in)(access, SAMPLE_AT(const ushort, c))
                                : FACT(sample_bytes) == 4 ? OWN(number_in)(access, SAMPLE_AT(const uint, c))
                                                          : (NUMBER)SAMPLE_AT(const long, c);
    }
}

#endif

#undef SAMPLE_AT

#define MOVE_RUN OWN(move_pixel)
#define LENGTH 1
#define UNIT OWN(pixel_unit)
#include "image/kernel/buffer_run_template.cl"

#define MOVE_RUN OWN(move_run)
#define LENGTH OWN_RUN
#define UNIT OWN(run_unit)
#include "image/kernel/buffer_run_template.cl"

#if !OWN(is_output)

#define MOVE_RUN OWN(move_16)
#define LENGTH 16
#define UNIT (SPECIALISED && OWN(sample_bytes) <= 4 && OWN(planes) == 1 ? 16 : 0)
#include "image/kernel/buffer_run_template.cl"

INLINE bool OWN(can_move_16)(OWN(Memory) memory, ACCESS, int x, int y, int z) {
    return (size_t)OWN(address)(memory, access, x, y, z) % 16 == 0;
}

#endif
