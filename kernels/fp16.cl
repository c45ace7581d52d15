#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL FP_CONTRACT OFF /* PoCL has half arithmetic, but no fused form of it */

kernel void fp16_mix(global const half *left, global const half *right, global const float *wide,
                     global half *computed, global half *narrowed)
{
    size_t item = get_global_id(0);
    half a = left[item], b = right[item];
    computed[item] = a * b + a;
    vstore_half_rte(wide[item], item, narrowed);
}
