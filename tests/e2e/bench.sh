#!/bin/bash
# The training benchmark: its check, its figures and its warnings.
# shellcheck source=tests/lib/e2e.sh
. "$(dirname "$0")/../lib/e2e.sh"
# shellcheck source=tests/lib/drivers.sh
. "$SOURCE_DIR/tests/lib/drivers.sh"
# shellcheck source=tests/lib/machine.sh
. "$SOURCE_DIR/tests/lib/machine.sh"

expect_trained() {
    expect_json '.probes[] | select(.id == "train") | .status == "pass"'
    expect_json '.benchmarks[0] | .verified and .last_loss < .first_loss and .steps >= 20 and
        .losses[0] == .first_loss and .losses[-1] == .last_loss and .share_of_peak <= 1 and
        ([.steps_per_second, .gflops, .first_step_seconds, .peak_gflops, .share_of_peak,
          .memory_gb_per_second, .transfer_gb_per_second, .launch_microseconds] | all(. > 0))'
}

# PyTorch's losses at steps 1, 2 and 20 of the tiny preset (benchmarks/training_torch.py).
expect_tiny_curve() {
    expect_json '.benchmarks[0].losses | [.[0] - 4.92654, .[1] - 5.09118, .[19] - 4.33139] |
        all(fabs < 0.0005)'
}

# expect_rejected STAGE OUTCOME
expect_rejected() {
    expect_status 1
    expect_json ".probes[] | select(.id == \"train\") |
        .status == \"fail\" and .stage == \"$1\" and .outcome == \"$2\""
    expect_json '.benchmarks[0] | .verified == false and
        (keys - ["device", "backend", "preset", "verified"] == [])'
}

test_a_cpu_trains_through_opencl() {
    use_pocl
    doctor bench --device cpu --preset tiny --json
    expect_status 0
    expect_trained
    expect_tiny_curve
    expect_json '.benchmarks[0] | .backend == "opencl" and .foreach_speedup > 0 and
        (.gflops / .steps_per_second / 0.1132 - 1 | fabs < 0.01)'
    expect_no_warning
}

test_a_gpu_trains_through_level_zero_with_a_recorded_step() {
    use_test_driver
    use_validation_layer
    doctor bench --preset tiny --json
    expect_status 0
    expect_trained
    expect_tiny_curve
    expect_json '.benchmarks[0] | .backend == "level-zero" and .optimizer == "foreach"'
    # From the first timed step to the last, the driver is only asked to run and to wait.
    awk -v last="$(jq '.benchmarks[0].steps' out)" '
        $0 == "kernel:close_step" && ++steps == last { exit }
        steps > 4 && /^ze(Mem|Module|Kernel|CommandListAppendLaunch)/ { print }' driver.log >calls
    [ "$(grep -c kernel:close_step driver.log)" -ge 20 ] || fail "the driver saw too few steps"
    [ ! -s calls ] || fail "timed steps called $(sort -u calls)"
}

test_the_default_preset_fits_the_memory() {
    use_test_driver "56a0 memory_mib=200"
    doctor bench --json
    expect_trained
    expect_json '.benchmarks[0].preset == "tiny"'
}

test_a_preset_that_does_not_fit_is_skipped_and_no_fault() {
    use_test_driver "56a0 memory_mib=1024"
    doctor bench --preset large --json
    expect_json '.benchmarks[0] | .verified == false and (.skipped | test("too little memory"))'
    expect_json '.verdict != "broken"'
}

test_any_kernel_that_does_not_run_fails_the_check() {
    local kernel
    use_test_driver
    for kernel in load_batch norm_forward matmul_nn cross_entropy bias_gradient matmul_tn \
        matmul_nt norm_gradients norm_backward close_step update_foreach update_tensor \
        measure_peak measure_copy; do
        echo "without $kernel"
        clear_faults
        inject skip "at=kernel:$kernel"
        doctor bench --preset tiny --json
        expect_status 1
        expect_json '.probes[] | select(.id == "train") | .status == "fail" and .stage == "verify"'
        expect_json '.benchmarks[0] | .verified == false and .steps_per_second == null'
    done
}

test_one_flipped_bit_in_a_gradient_is_found_and_named() {
    use_test_driver
    inject flip at=kernel:matmul_tn nth=5
    doctor bench --preset tiny --json
    expect_rejected verify wrong-values
    expect_text "step 2, layer 1, gradient of the second weight"
}

test_a_device_that_goes_wrong_only_under_load_gets_no_figures() {
    use_test_driver
    inject skip at=kernel:update_foreach from=15
    doctor bench --preset tiny --json
    expect_rejected verify wrong-values
}

test_a_device_lost_while_timing_gets_no_figures() {
    use_test_driver
    inject lose at=kernel:close_step nth=10
    doctor bench --preset tiny --json
    expect_rejected launch device-lost
}

test_a_gpu_that_foreach_loses_trains_tensor_by_tensor() {
    use_test_driver
    inject lose at=indirect-launch
    doctor check --preset tiny --json
    expect_trained
    expect_tiny_curve
    expect_json '.benchmarks[0] | .optimizer == "single-tensor" and .foreach_speedup == null'
}

test_a_power_limit_is_no_warning_but_slow_transfers_are() {
    arc_machine
    file_is "$GPU_SYSFS/drm/card0/gt/gt0/throttle_reason_pl1" 1
    file_is "$GPU_SYSFS/drm/card0/gt/gt0/throttle_reason_thermal" 0
    doctor bench --preset tiny --json
    expect_trained
    expect_no_warning
    expect_json '.devices[0].facts | .["device.throttle_reasons"].value == [] and
        .["device.transfer_share"].value > 0'

    # The last child's last seven copies are the five timed ones and the two that check them.
    local first
    first=$(awk '$0 == "load" { n = 0 } $0 == "copy" { last = ++n } END { print last - 6 }' driver.log)
    inject sleep ms=1000 at=copy "from=$first"
    doctor bench --preset tiny --json
    expect_trained
    expect_json '.verdict == "degraded"'
    expect_first_finding slow-host-transfers
    expect_json '.devices[0].facts["device.link_gb_per_second"].value == 31.51'
}

test_i915_names_a_thermal_limit() {
    arc_machine
    file_is "$GPU_SYSFS/drm/card0/gt/gt0/throttle_reason_thermal" 1
    doctor bench --preset tiny --json
    expect_json 'any(.findings[]; .id == "thermal-throttling" and (.title | test("thermal")))'
}

test_xe_names_a_thermal_limit_and_an_igpu_has_no_link() {
    machine
    igpu 64a0 driver=xe
    runtime 25.35.35096.9 "64a0 address=0000:00:02.0 type=integrated"
    file_is "$GPU_SYSFS/tile0/gt0/freq0/throttle/reason_prochot" 1
    doctor bench --preset tiny --json
    expect_json 'any(.findings[]; .id == "thermal-throttling" and (.title | test("prochot")))'
    expect_json '.devices[0].facts["device.transfer_share"].value == null'
}

test_a_driver_that_executes_nothing_is_not_benchmarked() {
    use_real_driver dg2
    doctor bench --json
    expect_status 1
    expect_json '.benchmarks[0] | .verified == false and .skipped != null and .gflops == null'
}

run_tests
