// A team is a work-group whose lanes exchange values: through PTX, as one sub-group, or through local memory.
// A solo team has one lane. All lanes must reach every call together.

#ifdef TEAM_SOLO
#define LANES 1
#define TEAM_MEMORY __private
#else
#define LANES 32
#define TEAM_MEMORY __local
#endif

// A TEAM_KERNEL declares a team. A GROUP_KERNEL has as many lanes, which meet only at barriers, so the compiler is free
// to choose its SIMD width: forced to 32, Intel's spills hundreds of registers.
#define GROUP_KERNEL __kernel __attribute__((reqd_work_group_size(LANES, 1, 1)))
#ifdef TEAM_SUB_GROUPS
#define TEAM_KERNEL GROUP_KERNEL __attribute__((intel_reqd_sub_group_size(LANES)))
#else
#define TEAM_KERNEL GROUP_KERNEL
#endif

// The work-group's index, counted through all the parts of a launch that is cut for a watchdog.
#define team_index() ((uint)get_group_id(0) + (uint)get_global_offset(0) / LANES)

typedef struct {
    uint lane;
    __local uint* exchange;
} Team;

#ifdef TEAM_LOCAL_MEMORY
#define DECLARE_TEAM(team)             \
    __local uint team_exchange[LANES]; \
    const Team team = {get_local_id(0), team_exchange}
#elif defined(TEAM_SUB_GROUPS)
#define DECLARE_TEAM(team) const Team team = {get_sub_group_local_id(), 0}
#else
#define DECLARE_TEAM(team) const Team team = {LANES == 1 ? 0 : get_local_id(0), 0}
#endif

// Makes the lanes' writes to local memory visible to each other.
INLINE void team_sync(void) {
    barrier(CLK_LOCAL_MEM_FENCE);
}

// team_read:       the value of lane `source` % LANES.
// team_from_left:  the value of the lane before; the first lane gets an unspecified one.
// team_from_right: the value of the lane after; the last lane gets an unspecified one.
// team_ballot:     a bit for each lane whose vote is true.
// team_scan:       the sum of the values up to and including this lane's.

#if defined(TEAM_PTX)

INLINE uint team_read(Team team, uint value, uint source) {
    __asm__ volatile("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+r"(value) : "r"(source));
    return value;
}

INLINE uint team_from_left(Team team, uint value) {
    __asm__ volatile("shfl.sync.up.b32 %0, %0, 1, 0, -1;" : "+r"(value));
    return value;
}

INLINE uint team_from_right(Team team, uint value) {
    __asm__ volatile("shfl.sync.down.b32 %0, %0, 1, 31, -1;" : "+r"(value));
    return value;
}

INLINE uint team_ballot(Team team, bool vote) {
    uint votes;
    __asm__ volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; }"
                     : "=r"(votes)
                     : "r"((uint)vote));
    return votes;
}

INLINE uint team_scan(Team team, uint value) {
    UNROLLED for (uint distance = 1; distance < LANES; distance *= 2) {
        __asm__ volatile("{ .reg .pred p; .reg .b32 r; shfl.sync.up.b32 r|p, %0, %1, 0, -1; @p add.u32 %0, %0, r; }"
                         : "+r"(value)
                         : "r"(distance));
    }
    return value;
}

#elif defined(TEAM_SUB_GROUPS)

INLINE uint team_read(Team team, uint value, uint source) {
    return intel_sub_group_shuffle(value, source % LANES);
}

INLINE uint team_from_left(Team team, uint value) {
    return team_read(team, value, team.lane - 1);
}

INLINE uint team_from_right(Team team, uint value) {
    return team_read(team, value, team.lane + 1);
}

INLINE uint team_ballot(Team team, bool vote) {
    return sub_group_reduce_add((uint)vote << team.lane);
}

INLINE uint team_scan(Team team, uint value) {
    return sub_group_scan_inclusive_add(value);
}

#elif defined(TEAM_LOCAL_MEMORY)

INLINE void team_publish(Team team, uint value) {
    team_sync();
    team.exchange[team.lane] = value;
    team_sync();
}

INLINE uint team_read(Team team, uint value, uint source) {
    team_publish(team, value);
    return team.exchange[source % LANES];
}

INLINE uint team_from_left(Team team, uint value) {
    return team_read(team, value, team.lane - 1);
}

INLINE uint team_from_right(Team team, uint value) {
    return team_read(team, value, team.lane + 1);
}

// The sum over the lanes below `end`. A GPU does the same work for vectors as for a loop, and Oclgrind far less.
INLINE uint team_sum(Team team, uint value, uint end) {
    team_publish(team, value);
    const uint16 lanes = (uint16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    const uint16 sixteen = (vload16(0, team.exchange) & as_uint16(lanes < (uint16)end)) +
                           (vload16(1, team.exchange) & as_uint16(lanes + 16 < (uint16)end));
    const uint8 eight = sixteen.lo + sixteen.hi;
    const uint4 four = eight.lo + eight.hi;
    return four.s0 + four.s1 + four.s2 + four.s3;
}

INLINE uint team_ballot(Team team, bool vote) {
    return team_sum(team, (uint)vote << team.lane, LANES);
}

INLINE uint team_scan(Team team, uint value) {
    return team_sum(team, value, team.lane + 1);
}

#else

INLINE uint team_read(Team team, uint value, uint source) {
    return value;
}

INLINE uint team_ballot(Team team, bool vote) {
    return vote;
}

INLINE uint team_scan(Team team, uint value) {
    return value;
}

INLINE uint team_from_left(Team team, uint value) {
    return value;
}

INLINE uint team_from_right(Team team, uint value) {
    return value;
}

#endif

INLINE uint team_total(Team team, uint value) {
    return team_read(team, team_scan(team, value), LANES - 1);
}

INLINE uint team_max(Team team, uint value) {
    for (uint distance = 1; distance < LANES; distance *= 2)
        value = max(value, team_read(team, value, team.lane ^ distance));
    return value;
}
