// The types that both block coders work in. INDEX_BITS is the width of the quantiser indices: 16, 32 or 64.

#if INDEX_BITS == 64
#define INDEX long
#define SIGNED long
#define MAGNITUDE ulong
#else
#if INDEX_BITS == 32
#define INDEX int
#else
#define INDEX short
#endif
#define SIGNED int
#define MAGNITUDE uint
#endif
