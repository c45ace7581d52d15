/* Integer and float arithmetic, and an exchange through local memory within each work-group. */

#define LARGEST_GROUP 64

kernel void jit_mix(global const uint *words, global const float *reals, global uint *mixed,
                    global float *scaled, float factor)
{
    local uint exchange[LARGEST_GROUP];
    uint item = get_global_id(0), lane = get_local_id(0);

    exchange[lane] = words[item] * 2654435761u + item;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint mirrored = exchange[get_local_size(0) - 1 - lane];

    mixed[item] = mirrored ^ (mirrored >> 15);
    scaled[item] = reals[item] * factor + (float)(mirrored & 0xff) * 0x1p-8f;
}
