// An input is read at the picture's own coordinates. A small halo is loaded into registers once for the whole run,
// where reads at constant distances cost nothing; otherwise each read goes to memory.

#define READING OWN(Memory) memory, OWN(Picture) * picture

// From a picture's coordinate to the window's. The window of a wrapping picture may run over its edge.
INLINE int OWN(locate)(ACCESS, int axis, int coordinate, bool* strayed) {
    int place = pw_bordered(coordinate, access->whole[axis], FACT(border)) - access->origin[axis];
    if (FACT(border) == border_wrap && place < 0) place += access->whole[axis];
    *strayed |= (uint)place >= access->size[axis];
    // The window's own edges do for a border that clamps.
    if (FACT(border) == border_clamp || FACT(border) == border_zero) place = coordinate - access->origin[axis];
    return pw_bounded(place, 0, access->size[axis] - 1);
}

#if WINDOWED && !OWN(is_link)

#define OWN_ROWS (RUN_ROWS >> OWN(halvings_y))
#define COLUMNS (OWN_RUN + 2 * HALO_X)
#define ROWS (OWN_ROWS + 2 * HALO_Y)
#define SLICES (1 + 2 * HALO_Z)
#define KEPT(column, row, slice) (picture->numbers + 4 * (((slice)*ROWS + (row)) * COLUMNS + (column)))

enum { OWN(kept_numbers) = 4 * COLUMNS * ROWS * SLICES };

// The `count` pixels from `first` on are the run's own, which need no border.
INLINE int OWN(locate_near)(ACCESS, int axis, int first, int count, int distance) {
    bool strayed = false;
    if (distance >= 0 && distance < count && FACT(border) != border_wrap)
        return first - access->origin[axis] + distance;
    return OWN(locate)(access, axis, first + distance, &strayed);
}

// All places are found first, so that no branch holds one load back until another has arrived.
INLINE void OWN(begin_run)(READING, int x, int y, int z) {
    ACCESS = picture->access;
    x >>= OWN(halvings_x), y >>= OWN(halvings_y);
    int columns[COLUMNS], rows[ROWS], slices[SLICES];
    UNROLLED for (int i = 0; i < COLUMNS; ++i) columns[i] = OWN(locate_near)(access, 0, x, OWN_RUN, i - HALO_X);
    UNROLLED for (int i = 0; i < ROWS; ++i) rows[i] = OWN(locate_near)(access, 1, y, OWN_ROWS, i - HALO_Y);
    UNROLLED for (int i = 0; i < SLICES; ++i) slices[i] = OWN(locate_near)(access, 2, z, 1, i - HALO_Z);
    UNROLLED for (int line = 0; line < ROWS * SLICES; ++line) {
        const int row = line % ROWS, slice = line / ROWS;
        OWN(move_run)(memory, access, columns[HALO_X], rows[row], slices[slice], KEPT(HALO_X, row, slice));
        UNROLLED for (int side = 0; side < 2 * HALO_X; ++side) {
            const int i = side < HALO_X ? side : OWN_RUN + side;
            OWN(move_pixel)(memory, access, columns[i], rows[row], slices[slice], KEPT(i, row, slice));
        }
    }
}

#else

enum { OWN(kept_numbers) = 1 };

INLINE void OWN(begin_run)(READING, int x, int y, int z) {}

#endif

INLINE bool OWN(is_zero_border)(ACCESS, int x, int y, int z) {
    return FACT(border) == border_zero &&
           (((uint)x >= access->whole[0]) | ((uint)y >= access->whole[1]) | ((uint)z >= access->whole[2]));
}

#if OWN(is_link)
INLINE NUMBER OWN(stored)(ACCESS, long number) {
    return FACT(sample_bytes) == 8 ? number : OWN(number_in)(access, number);
}

INLINE void OWN(fetch)(READING, int x, int y, int z, NUMBER* numbers) {
    const Position at = picture->cursor->at;
    picture->cursor->strayed |= x != at.x || y != at.y || z != at.z;
    EACH_COMPONENT(c) numbers[c] = picture->numbers[c];
}
#else
INLINE void OWN(fetch)(READING, int x, int y, int z, NUMBER* numbers) {
    ACCESS = picture->access;
    PixelCursor* cursor = picture->cursor;
#if !HAS_FOOTPRINT
    const int dx = x - (cursor->at.x >> OWN(halvings_x)), dy = y - (cursor->at.y >> OWN(halvings_y));
    const int dz = z - cursor->at.z;
    const int across = pw_bounded(dx, -HALO_X, HALO_X), down = pw_bounded(dy, -HALO_Y, HALO_Y),
              deep = pw_bounded(dz, -HALO_Z, HALO_Z);
    cursor->strayed |= across != dx || down != dy || deep != dz;
#endif
#if WINDOWED
    const int column = (cursor->lane >> OWN(halvings_x)) + HALO_X + across;
    const int row = (cursor->row >> OWN(halvings_y)) + HALO_Y + down;
    EACH_COMPONENT(c) numbers[c] = KEPT(column, row, HALO_Z + deep)[c];
#else
    const int column = OWN(locate)(access, 0, x, &cursor->strayed), row = OWN(locate)(access, 1, y, &cursor->strayed);
    OWN(move_pixel)(memory, access, column, row, OWN(locate)(access, 2, z, &cursor->strayed), numbers);
#endif
}
#endif

// Components that the picture lacks are 0, but for an opaque alpha.
INLINE float4 OWN(values)(READING, int x, int y, int z) {
    ACCESS = picture->access;
    NUMBER numbers[4];
    OWN(fetch)(memory, picture, x, y, z, numbers);
    float values[4] = {0, 0, 0, 1};
    // A mask, since compilers would put the load behind a branch, where it waits for the loads before it.
    const int kept = -(int)!OWN(is_zero_border)(access, x, y, z);
    EACH_COMPONENT(c) values[c] = as_float(as_int(OWN(value_of)(access, numbers[c])) & kept);
    return (float4)(values[0], values[1], values[2], values[3]);
}

#define READ_NUMBERS(vector)                                                    \
    ACCESS = picture->access;                                                   \
    NUMBER numbers[4] = {0, 0, 0, access->opaque};                              \
    OWN(fetch)(memory, picture, x, y, z, numbers);                              \
    EACH_COMPONENT(c) if (OWN(is_zero_border)(access, x, y, z)) numbers[c] = 0; \
    return (vector)(numbers[0], numbers[1], numbers[2], numbers[3])

INLINE int4 OWN(ints)(READING, int x, int y, int z) {
    READ_NUMBERS(int4);
}

INLINE long4 OWN(longs)(READING, int x, int y, int z) {
    READ_NUMBERS(long4);
}

#include "image/kernel/sampling_template.cl"

#undef READING
#undef READ_NUMBERS
#undef COLUMNS
#undef ROWS
#undef OWN_ROWS
#undef SLICES
#undef KEPT
