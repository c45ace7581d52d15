#include <math.h>

#include "probes/bench/reference.h"
#include "tests/lib/unit.h"

static const struct preset miniature = {
    .name = "miniature", .batch = 16, .width = 6, .classes = 4, .blocks = 2, .distinct = 3};

/* Every parameter, for each checked step's batch. */
START_TEST(gradients_match_finite_differences)
{
    const double nudge = 1e-5;
    uint32_t step = (uint32_t)_i;
    cleanup(reference_freep) struct reference *exact = reference_new(&miniature);
    cleanup(reference_freep) struct reference *nudged = reference_new(&miniature);
    reference_backpropagate(exact, step);
    for (uint32_t tensor = 0; tensor < model_tensors(&miniature); tensor++) {
        double *values = nudged->tensors[tensor].values, largest = 0;
        for (uint32_t i = 0; i < exact->tensors[tensor].length; i++) {
            double value = values[i];
            values[i] = value + nudge;
            double above = reference_backpropagate(nudged, step);
            values[i] = value - nudge;
            double slope = (above - reference_backpropagate(nudged, step)) / (2 * nudge);
            values[i] = value;
            ck_assert_double_eq_tol(exact->tensors[tensor].gradients[i], slope, 1e-8);
            largest = fmax(largest, fabs(slope));
        }
        ck_assert_double_gt(largest, 1e-4);
    }
}
END_TEST

/* With a steady gradient, bias correction makes each step the learning rate exactly. */
START_TEST(adamw_decays_then_steps_by_the_rate)
{
    cleanup(reference_freep) struct reference *reference = reference_new(&miniature);
    const struct reference_tensor *tensor = &reference->tensors[NORM_GAIN];
    double rate = model_learning_rate(&miniature), wanted = tensor->values[0];
    tensor->gradients[0] = -3;
    for (uint32_t step = 0; step < CHECKED_STEPS; step++) {
        reference_update(reference, NORM_GAIN, step);
        wanted = wanted * (1 - rate * 0.01) + rate;
        ck_assert_double_eq_tol(tensor->values[0], wanted, 1e-9);
    }
}
END_TEST

/* Saved reports compare by a preset's name. */
static const size_t parameters[PRESET_COUNT] = {148736, 1118464, 8929280, 19684864};

START_TEST(presets_keep_their_sizes_and_fill_whole_tiles)
{
    const struct preset *preset = &presets[_i];
    ck_assert_ptr_eq(preset_named(preset->name), preset);
    ck_assert_uint_eq(model_parameters(preset), parameters[_i]);
    ck_assert_uint_eq((preset->batch | preset->width | preset->classes) % 128, 0);
    ck_assert_uint_lt(preset->blocks, MAX_LAYERS);
}
END_TEST

START_TEST(checked_batches_hold_many_distinct_samples)
{
    const struct preset *preset = &presets[_i];
    for (uint32_t step = 0; step < CHECKED_STEPS; step++) {
        uint64_t seen = 0;
        for (uint32_t row = 0; row < preset->batch; row++) {
            uint32_t sample = sample_number(step, row, preset->batch, preset->distinct);
            ck_assert_uint_lt(sample - step * preset->batch, preset->distinct);
            seen |= UINT64_C(1) << (sample - step * preset->batch);
        }
        ck_assert_int_ge(__builtin_popcountll(seen), preset->distinct * 9 / 10);
    }
}
END_TEST

void unit_tests(TCase *tests)
{
    tcase_add_loop_test(tests, gradients_match_finite_differences, 0, CHECKED_STEPS);
    tcase_add_test(tests, adamw_decays_then_steps_by_the_rate);
    tcase_add_loop_test(tests, presets_keep_their_sizes_and_fill_whole_tiles, 0, PRESET_COUNT);
    tcase_add_loop_test(tests, checked_batches_hold_many_distinct_samples, 0, PRESET_COUNT);
}
