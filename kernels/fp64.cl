#pragma OPENCL EXTENSION cl_khr_fp64 : enable

kernel void fp64_mix(global const double *left, global const double *right, global double *out)
{
    size_t item = get_global_id(0);
    double a = left[item], b = right[item];
    out[item] = a * b + a / (b + 2.0);
}
