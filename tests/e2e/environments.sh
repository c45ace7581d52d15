#!/bin/bash
# Faults above the driver, found on a live machine whose GPU works.
# shellcheck source=tests/lib/e2e.sh
. "$(dirname "$0")/../lib/e2e.sh"
# shellcheck source=tests/lib/drivers.sh
. "$SOURCE_DIR/tests/lib/drivers.sh"

SITE=venv/lib/python3.12/site-packages

# installed NAME VERSION [REQUIREMENT]
installed() {
    local metadata=$SITE/${1//-/_}-$2.dist-info
    mkdir -p "$metadata"
    printf 'Name: %s\nVersion: %s\n%s\n' "$1" "$2" "${3:+Requires-Dist: $3}" >"$metadata/METADATA"
}

# active_torch VERSION VERSION_PY_LINE [REQUIREMENT]: activates an environment that holds it.
active_torch() {
    use_test_driver
    mkdir -p venv/bin "$SITE/torch"
    ln -s "$PYTHON" venv/bin/python
    echo 'version = 3.12.3' >venv/pyvenv.cfg
    printf '%s\n' "__version__ = '$1'" "$2" >"$SITE/torch/version.py"
    installed torch "$1" "${3:-}"
    export VIRTUAL_ENV=$PWD/venv
}

active_xpu_torch() {
    active_torch 2.8.0+xpu "xpu = '20250101'" intel-sycl-rt==2025.1.1
    installed intel-sycl-rt "${1:-2025.1.1}"
}

check() {
    doctor check --level quick --no-bench --json
    expect_json 'any(.probes[]; .id == "jit" and .status == "pass")'
}

test_a_cuda_torch_breaks_a_working_gpu() {
    active_torch 2.8.0 "cuda = '12.8'"
    check
    expect_first_finding torch-wheel-without-xpu
    expect_status 1
}

test_a_selector_that_hides_the_gpu_comes_first() {
    active_xpu_torch 2025.0.4
    ONEAPI_DEVICE_SELECTOR=level_zero:4 check
    expect_first_finding device-selector-hides-gpu
    expect_status 1
}

test_a_label_from_sycl_ls_is_no_selector() {
    use_test_driver
    ONEAPI_DEVICE_SELECTOR=level_zero:gpu:0 check
    expect_first_finding device-selector-syntax
    expect_status 1
}

test_a_broken_pin_is_a_warning() {
    active_xpu_torch 2025.0.4
    check
    expect_first_finding torch-pins-broken
    expect_json '.verdict == "degraded"'
}

test_an_extension_for_another_torch_is_named() {
    active_xpu_torch
    installed intel-extension-for-pytorch 2.6.10+xpu
    check
    expect_first_finding ipex-torch-version-mismatch
}

test_a_second_triton_is_named() {
    active_xpu_torch
    installed pytorch-triton-xpu 3.4.0
    installed triton 3.4.0
    check
    expect_first_finding triton-package-conflict
}

test_variables_that_are_merely_set_give_no_warning() {
    active_xpu_torch
    installed pytorch-triton-xpu 3.4.0
    SYCL_CACHE_PERSISTENT=1 SETVARS_COMPLETED=1 ONEAPI_DEVICE_SELECTOR=level_zero:0 \
        ZE_AFFINITY_MASK=0 check
    expect_no_warning
    expect_status 0
}

run_tests
