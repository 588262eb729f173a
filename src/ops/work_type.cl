// For operations that work in floats or exactly: the types and accessors that go with WORK_IN_INT or WORK_IN_LONG.

#if WORK_IN_INT
#define WORK int
#define read_work read_int
#define write_work write_int
#elif WORK_IN_LONG
#define WORK long
#define read_work read_long
#define write_work write_long
#else
#define WORK float
#define read_work read
#define write_work write
#endif

#define WORK4 JOIN(WORK, 4)
#define IS_EXACT (WORK_IN_INT || WORK_IN_LONG)
