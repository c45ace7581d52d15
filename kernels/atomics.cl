#define BINS 16

/* By compare and exchange, as drivers add floats where the hardware cannot. */
static void add_float(volatile global uint *sum, float term)
{
    uint seen = *sum, assumed;
    do {
        assumed = seen;
        seen = atomic_cmpxchg(sum, assumed, as_uint(as_float(assumed) + term));
    } while (seen != assumed);
}

/* `words` holds BINS sums, BINS minima and then the total, which goes through local memory. */
kernel void atomics_scatter(global const uint *values, global uint *words, global uint *float_sums)
{
    local uint group_total;
    if (get_local_id(0) == 0)
        group_total = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    uint value = values[get_global_id(0)], bin = value % BINS;
    atomic_add(&words[bin], value);
    atomic_min(&words[BINS + bin], value);
    atomic_add(&group_total, value);
    add_float(&float_sums[bin], (float)(value >> 24));

    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        atomic_add(&words[2 * BINS], group_total);
}
