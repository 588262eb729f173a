// What depends on the width of a group: finding its columns, its neighbours, and moving it to and from memory.

#include "ops/strip.cl"

#if GROUP_WIDTH == 4
#include "ops/narrow_groups.cl"
#else
#include "ops/wide_groups.cl"
#endif
