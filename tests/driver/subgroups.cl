/* Sub-groups of eight for a PoCL that has none, for launches in one dimension. */

#define SIZE 8
#define OVERLOAD __attribute__((overloadable))

static global uint offered[1 << 16];

OVERLOAD uint get_sub_group_size(void)
{
    return SIZE;
}

OVERLOAD uint get_sub_group_id(void)
{
    return get_local_id(0) / SIZE;
}

OVERLOAD uint get_sub_group_local_id(void)
{
    return get_local_id(0) % SIZE;
}

static uint sum_of_lanes(uint value, uint first, uint last)
{
    size_t start = get_global_id(0) - get_sub_group_local_id();
    offered[get_global_id(0)] = value;
    barrier(CLK_GLOBAL_MEM_FENCE);
    uint sum = 0;
    for (uint lane = first; lane <= last; lane++)
        sum += offered[start + lane];
    barrier(CLK_GLOBAL_MEM_FENCE);
    return sum;
}

/* SPIR-V has no unsigned addition, so it comes back as calls for int. */
OVERLOAD int sub_group_reduce_add(int value)
{
    return sum_of_lanes(value, 0, SIZE - 1);
}

OVERLOAD int sub_group_scan_inclusive_add(int value)
{
    return sum_of_lanes(value, 0, get_sub_group_local_id());
}

OVERLOAD uint sub_group_broadcast(uint value, uint lane)
{
    return sum_of_lanes(value, lane, lane);
}
