/* Keeps integer and float units busy. The constants are arguments, so no compiler can skip ahead. */
kernel void stress_spin(global uint *out, uint turns, uint multiplier, float minus_one)
{
    uint word = get_global_id(0);
    float number = word % 256;
    for (uint turn = 0; turn < turns; turn++) {
        word = word * multiplier + 1;
        number = number * minus_one + 0.5f;
    }
    out[get_global_id(0)] = word + (uint)number;
}
