# shellcheck shell=bash
# Invented machines whose driver lists the GPU, and where something goes wrong after that.
# shellcheck source=tests/lib/e2e.sh
. "$(dirname "$0")/../lib/e2e.sh"
# shellcheck source=tests/lib/drivers.sh
. "$SOURCE_DIR/tests/lib/drivers.sh"
# shellcheck source=tests/lib/machine.sh
. "$SOURCE_DIR/tests/lib/machine.sh"

QUICK=(check --level quick --no-bench)

# leads ID SEVERITY ARGUMENT...
leads() {
    doctor "${@:3}" --json
    expect_first_finding "$1"
    expect_json ".findings[0] | .severity == \"$2\" and .certainty != \"possible\""
}

# torch_environment VERSION CUDA XPU: a virtual environment with that build of torch.
torch_environment() {
    local site=venv/lib/python3.12/site-packages
    mkdir -p venv/bin "$site/torch" "$site/torch-$1.dist-info"
    printf 'home = /usr/bin\nversion = 3.12.3\n' >venv/pyvenv.cfg
    ln -s "$PYTHON" venv/bin/python
    printf 'Name: torch\nVersion: %s\n' "$1" >"$site/torch-$1.dist-info/METADATA"
    printf '%s\n' "__version__ = '$1'" "cuda: Optional[str] = $2" "hip: Optional[str] = None" \
        "xpu: Optional[str] = $3" >"$site/torch/version.py"
    export VIRTUAL_ENV=$PWD/venv
}

test_cuda_only_torch() {
    arc_machine
    torch_environment 2.8.0+cu128 "'12.8'" None
    doctor list --json
    expect_first_finding torch-wheel-without-xpu
}

test_selector_hides_the_gpu() {
    arc_machine
    export ONEAPI_DEVICE_SELECTOR=opencl:cpu
    doctor list --json
    expect_first_finding device-selector-hides-gpu
}

test_wrong_values() {
    arc_machine
    inject flip 'at=kernel:*'
    leads gpu-wrong-values error "${QUICK[@]}"
}

test_kernels_do_not_run() {
    arc_machine
    inject skip 'at=kernel:*'
    leads gpu-executes-nothing error "${QUICK[@]}"
}

test_a770_loses_its_job_on_a_kernel_with_the_ccs_change() {
    machine 6.8.0-40-generic
    card 03 56a0
    runtime $CURRENT 56a0
    inject lose 'at=kernel:*'
    leads dg2-ccs-kernel-hang error "${QUICK[@]}"
}

log_a_hang_when_it_starts() {
    until grep -qs '^fault kernel:' driver.log; do sleep 0.1; done
    kernel_log 'i915 0000:03:00.0: [drm] GPU HANG: ecode 12:10:85def5fa, in xpu-doctor [4211]'
}

test_hang_logged_during_a_probe() {
    arc_machine
    kernel_log 'i915 0000:03:00.0: [drm] GT0: GUC: submission enabled'
    inject hang 'at=kernel:*'
    log_a_hang_when_it_starts &
    trap 'kill $! 2>/dev/null || true' EXIT
    leads gpu-hang-during-probe error "${QUICK[@]}" --backend level-zero --step-timeout 5
    expect_json '.findings[0].action == "reset-gpu"'
}

test_compiler_missing() {
    arc_machine
    no_library 'libigc.so*'
    inject fail at=spirv-build result=0x70020000
    leads igc-not-loadable error "${QUICK[@]}"
}

test_legacy_runtime_with_only_the_new_compiler() {
    machine
    igpu 3e92
    runtime 24.35.30872.36 "3e92 address=0000:00:02.0 type=integrated"
    library "$DRIVER_DIR/driver.so" libze_intel_gpu_legacy1.so.1
    library "$MACHINE/overlay.so" libigc.so.2.34.4 libigc.so.2
    no_library 'libigc.so.1*'
    inject fail at=spirv-build result=0x70020000
    leads legacy-needs-igc1 error "${QUICK[@]}"
}

test_panther_lake_crashes_runtime_26_14() {
    machine
    igpu b0a0 driver=xe
    runtime 26.14.37833.4 "b0a0 address=0000:00:02.0 type=integrated"
    inject segfault at=zeContextCreate
    leads ptl-neo-26.14-segfault error "${QUICK[@]}"
}

test_runtime_aborts_in_gmmlib() {
    arc_machine
    inject abort at=zeInit text=../../neo/shared/source/gmm_helper/resource_info.cpp
    leads gmm-resource-info-abort error "${QUICK[@]}"
}

test_lunar_lake_loses_the_device_in_foreach() {
    machine
    igpu 64a0 driver=xe
    runtime $CURRENT "64a0 address=0000:00:02.0 type=integrated"
    inject lose at=indirect-launch
    leads lnl-foreach-optimizer-device-lost warning probe jit foreach
    expect_json '.findings[0].remedy.summary | contains("foreach=False")'
    expect_json 'all(.findings[]; .id != "foreach-fails")'
}

test_another_platform_fails_foreach() {
    arc_machine
    inject lose at=indirect-launch
    leads foreach-fails warning probe jit foreach
}

test_native_binaries_abort() {
    arc_machine
    inject abort at=native-launch
    leads aot-fails-jit-works warning probe jit aot
}

test_fp64_claimed_but_unbuildable() {
    machine
    card 03 56a0
    runtime $CURRENT "56a0 fp64=unbuildable"
    leads fp64-advertised-unbuildable warning probe jit fp64
}

test_opencl_missing_beside_level_zero() {
    machine
    card 03 56a0
    runtime $CURRENT "56a0 opencl=no"
    leads opencl-missing warning "${QUICK[@]}"
    expect_status 0
    expect_json '.verdict == "degraded"'
}

test_a770_with_a_small_bar_only_slows() {
    machine
    card 03 56a0 bar=256M
    runtime $CURRENT 56a0
    leads small-bar-i915 warning "${QUICK[@]}"
    expect_status 0
}

test_old_igpu_beside_a_good_card() {
    arc_machine
    igpu 3e92
    leads legacy-gpu-needs-legacy1 error "${QUICK[@]}"
    expect_status 0
    expect_json '[.verdict, .devices[].verdict] == ["degraded", "broken", "healthy"]'
}

run_tests
