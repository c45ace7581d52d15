#!/usr/bin/env bash
# The torch probe's supervision and judgement, with tests/lib/fake_torch.py as PyTorch.
# shellcheck source=tests/lib/e2e.sh
. "$(dirname "$0")/../lib/e2e.sh"
# shellcheck source=tests/lib/drivers.sh
. "$SOURCE_DIR/tests/lib/drivers.sh"
# shellcheck source=tests/lib/images.sh
. "$SOURCE_DIR/tests/lib/images.sh"

# A virtual environment in ./venv, with the fake in $torch_dir.
make_environment() {
    local release
    release=$("$PYTHON" -c 'import sys; print("%d.%d" % sys.version_info[:2])')
    torch_dir=venv/lib/python$release/site-packages/torch
    mkdir -p venv/bin "$torch_dir/lib" "$torch_dir-2.8.0+xpu.dist-info"
    ln -s "$PYTHON" venv/bin/python
    printf 'home = /usr/bin\nversion = %s\n' "$release" >venv/pyvenv.cfg
    printf 'Name: torch\nVersion: 2.8.0+xpu\n' >"$torch_dir-2.8.0+xpu.dist-info/METADATA"
    printf '%s\n' "__version__ = '2.8.0+xpu'" "cuda = None" "xpu = '20250101'" >"$torch_dir/version.py"
    cp "$SOURCE_DIR/tests/lib/fake_torch.py" "$torch_dir/__init__.py"
    export FAKE_TORCH_LOG=$PWD/torch.log
}

# probe_torch SETTINGS [ARGUMENTS...]
probe_torch() {
    [ -d venv ] || make_environment
    FAKE_TORCH=$1 doctor probe torch --json --python venv/bin/python "${@:2}"
}

expect_statuses() {
    local got
    got=$(jq -r '[.probes[] | select(.id == "torch") | .status] | join(" ")' out)
    [ "$got" = "$*" ] || fail "statuses are $got, not $*"
}

expect_variant() {
    expect_json "first(.probes[] | select(.id == \"torch\" and .variant == \"$1\")) | $2"
}

test_every_step_passes_and_nothing_is_left_behind() {
    use_test_driver
    make_environment
    find venv | sort >before
    probe_torch '{}'
    expect_status 0
    expect_statuses pass pass pass pass pass pass pass
    expect_variant foreach '.backend == "pytorch" and .device == "0000:03:00.0"'
    expect_text "fused xpu:0" torch.log
    find venv | sort | cmp - before
}

test_the_cpu_device_is_torchs_cpu() {
    use_pocl
    probe_torch '{"gpus": null}' --device cpu
    expect_statuses pass pass pass pass pass pass pass
    reject_text xpu torch.log
}

test_compile_runs_at_the_full_level() {
    use_pocl
    probe_torch '{}' --level full --device cpu
    expect_variant compile '.status == "pass"'
    use_test_driver
    probe_torch '{"faults": {"compile": "wrong"}}' --level full
    expect_variant compile '.status == "fail" and .outcome == "wrong-values"'
}

test_a_crash_names_its_step_and_later_steps_still_run() {
    use_test_driver
    probe_torch '{"faults": {"foreach": "segfault"}}'
    expect_status 1
    expect_statuses pass pass pass pass crash pass pass
    expect_variant foreach '.signal == "SIGSEGV" and .stage == "launch" and
        .last_call == "AdamW(foreach=True).step" and (.stderr | test("in visit"))'
}

test_a_hang_names_its_step() {
    use_test_driver
    probe_torch '{"faults": {"import": "hang"}}' --step-timeout 5
    expect_status 1
    expect_statuses timeout skipped skipped skipped skipped skipped skipped
    expect_variant import '.last_call == "import torch" and .stage == "init"'
}

test_wrong_results_fail_at_verify() {
    use_test_driver
    probe_torch '{"faults": {"single-tensor": "wrong", "fused": "wrong"}}'
    expect_statuses pass pass pass fail pass fail pass
    expect_variant fused '.stage == "verify" and .outcome == "wrong-values"'
    probe_torch '{"faults": {"matmul": "skip"}}'
    expect_statuses pass pass fail skipped skipped skipped skipped
    expect_variant matmul '.outcome == "no-effect"'
    probe_torch '{"faults": {"matmul": "wrong"}}'
    expect_variant matmul '.outcome == "wrong-values"'
}

test_an_interpreter_that_just_exits_has_not_passed() {
    use_test_driver
    probe_torch '{"faults": {"matmul": "exit"}}'
    expect_status 1
    expect_statuses pass pass fail skipped skipped skipped skipped
}

test_errors_reach_the_matcher() {
    use_test_driver "64a0 address=0000:00:02.0 type=integrated"
    probe_torch '{"faults": {"foreach": "level_zero backend failed with error: 20 (UR_RESULT_ERROR_DEVICE_LOST)"}}'
    expect_variant foreach '.outcome == "device-lost" and (.stderr | test("Traceback"))'
    expect_first_finding lnl-foreach-optimizer-device-lost
    probe_torch '{"gpus": null}'
    expect_statuses pass fail skipped skipped skipped skipped skipped
    expect_first_finding torch-wheel-without-xpu
}

test_it_says_why_no_gpu_is_visible() {
    use_no_loaders
    ONEAPI_DEVICE_SELECTOR=opencl:cpu probe_torch '{"gpus": []}'
    expect_variant device '.detail | test("No XPU devices.*ONEAPI_DEVICE_SELECTOR=opencl:cpu")'
    rm -r "$torch_dir"
    probe_torch '{}'
    expect_variant import '.status == "fail" and (.detail | test("No module named"))'
}

test_fused_may_be_unsupported_only_without_fp64() {
    local settings='{"faults": {"fused": "Required aspect fp64 is not supported on the device"}}'
    use_test_driver 56a0
    probe_torch "$settings"
    expect_statuses pass pass pass pass pass unsupported pass
    expect_status 0
    use_test_driver e20b
    probe_torch "$settings"
    expect_statuses pass pass pass pass pass fail pass
}

test_the_selected_gpu_is_found_in_torchs_own_order() {
    use_test_driver 56a0 e20b e20b
    local gpus='{"name": "B", "device_id": 57867}, {"name": "B", "device_id": 57867}'
    probe_torch "{\"gpus\": [$gpus]}" --device 0000:05:00.0
    expect_variant device '.detail == "xpu:1, B"'
    probe_torch "{\"gpus\": [$gpus]}" --device 0000:03:00.0
    expect_statuses pass unsupported skipped skipped skipped skipped skipped
    probe_torch '{"gpus": [{"name": "B", "uuid": "86800be2-0000-0000-0500-000000000000"},
        {"name": "B", "uuid": "86800be2-0000-0000-0400-000000000000"}]}' --device 0000:04:00.0
    expect_variant device '.detail == "xpu:1, B"'
}

check_with_code() {
    library "$torch_dir/lib/libtorch_xpu.so" "$@"
    doctor check --json --level quick --no-bench --python venv/bin/python
}

test_check_inspects_torchs_libraries() {
    use_test_driver 64a0
    make_environment
    sample_kernels
    offload zebin config=20.4.4 >lnl.bin
    offload zebin config=12.55.8 >dg2.bin
    offload fat 64.12.55.8=dg2.bin generic_ir=scale.spv >dg2.fat
    check_with_code lnl.bin,kernels=a+b dg2.bin,kernels=c
    expect_json '.devices[0].facts["device.torch_code"].value == "native" and .binaries[0].images == 2'
    expect_json 'all(.findings[]; .id | test("^torch-(jit|code)") | not)'
    check_with_code dg2.fat,kernels=a
    expect_json 'any(.findings[]; .id == "torch-jit-only" and .severity == "note")'
    expect_status 0
    FAKE_TORCH='{"faults": {"single-tensor": "Native API failed"}}' check_with_code dg2.bin,kernels=a
    expect_first_finding torch-code-unusable
}

run_tests
