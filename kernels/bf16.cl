/* bfloat16 as kernels handle it without matrix engines: stored in 16 bits, summed in FP32. */

#define ROW 16

kernel void bf16_narrow(global const float *wide, global ushort *narrow)
{
    size_t item = get_global_id(0);
    uint bits = as_uint(wide[item]);
    narrow[item] = isnan(wide[item]) ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

kernel void bf16_square_sum(global const ushort *narrow, global float *sums)
{
    size_t row = get_global_id(0);
    float sum = 0;
    for (int column = 0; column < ROW; column++) {
        float number = as_float((uint)narrow[row * ROW + column] << 16);
        sum += number * number;
    }
    sums[row] = sum;
}
