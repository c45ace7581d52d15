#!/bin/bash
# The aot and sycl probes and the Level Zero back end, on the test driver, where kernels execute.
# shellcheck source=tests/lib/e2e.sh
. "$(dirname "$0")/../lib/e2e.sh"
# shellcheck source=tests/lib/drivers.sh
. "$SOURCE_DIR/tests/lib/drivers.sh"

need_ocloc() {
    [ "${OCLOC:-ocloc}" != no ] || skip "built without ocloc"
}

# expect_result ID VARIANT CONDITION
expect_result() {
    expect_json "[.probes[] | select(.id == \"$1\" and .variant == \"$2\")] | length == 1 and (.[0] | $3)"
}

# fake_ocloc SHELL_COMMANDS
fake_ocloc() {
    mkdir -p bin
    printf '#!/bin/sh\n%s\n' "$1" >bin/ocloc
    chmod +x bin/ocloc
    PATH=$PWD/bin:$PATH
}

test_native_binaries_of_all_three_origins_run() {
    need_ocloc
    use_test_driver
    doctor probe aot --json
    expect_status 0
    expect_json '[.probes[] | select(.id == "aot") | [.variant, .status]] ==
        [["shipped", "pass"], ["ocloc", "pass"], ["reloaded", "pass"]]'
    [ "$(grep -cx native-launch driver.log)" = 3 ]
}

test_aot_aborts_at_launch_while_jit_works() {
    use_test_driver
    inject abort at=native-launch text=Abort was called at 1 line in file:
    doctor check --no-bench --json
    expect_status 0
    expect_json '.verdict == "degraded" and all(.probes[] | select(.id != "aot"); .status == "pass" or .status == "unsupported")'
    expect_json 'any(.probes[]; .id == "jit" and .backend == "level-zero" and .status == "pass")'
    expect_result aot reloaded '.status == "crash" and .stage == "launch" and .signal == "SIGABRT" and
        (.last_call | startswith("ze")) and (.stderr | contains("Abort was called"))'
    expect_json '.findings[0] | .severity != "note" and any(.evidence[]; .text | contains("aot"))'
}

test_wrong_values_from_a_native_binary_fail_aot() {
    use_test_driver
    inject flip at=native-launch
    doctor probe aot --json
    expect_status 1
    expect_result aot reloaded '.status == "fail" and .outcome == "wrong-values"'
}

test_a_rebuild_is_noticed_with_or_without_its_warning() {
    local behaviour
    need_ocloc
    for behaviour in rebuild rebuild-quietly; do
        use_test_driver "56a0 foreign=$behaviour"
        doctor probe aot --json
        expect_result aot shipped '.status == "unsupported" and .outcome == "rebuilt"'
        expect_result aot ocloc '.status == "unsupported" and .outcome == "rebuilt"'
        expect_result aot reloaded '.status == "pass"'
    done
}

test_refusing_our_binary_is_no_fault_but_refusing_the_machines_own_is() {
    need_ocloc
    use_test_driver "56a0 foreign=refuse"
    doctor probe aot --json
    expect_result aot shipped '.status == "unsupported"'
    expect_result aot ocloc '.status == "fail" and .stage == "build" and (.detail | contains("INVALID_NATIVE_BINARY"))'
}

test_an_ocloc_that_is_absent_or_older_than_the_gpu_is_no_fault() {
    need_ocloc
    use_test_driver "fffe ip=99.1.0"
    doctor probe aot --json
    expect_status 0
    expect_result aot ocloc '.status == "unsupported" and (.detail | contains("0xfffe"))'

    # shellcheck disable=SC2034 # e2e.sh reads it
    wrapper=(env PATH=/nonexistent)
    doctor probe aot --json
    expect_status 0
    expect_result aot ocloc '.status == "unsupported" and (.detail | contains("not installed"))'
}

test_ocloc_is_asked_for_the_very_stepping() {
    use_test_driver "56a0 ip=12.55.4"
    fake_ocloc "echo \"\$*\" >>'$PWD/asked'; echo it is broken; exit 1"
    doctor probe aot --json
    [ "$(grep -o -- '-device [^ ]*' asked | xargs)" = "-device 12.55.4 -device 0x56a0" ]
    expect_result aot ocloc '.status == "fail" and (.detail | contains("it is broken"))'
}

test_an_ocloc_that_crashes_or_hangs_is_named() {
    use_test_driver
    fake_ocloc 'kill -SEGV $$'
    doctor probe aot --json
    expect_result aot ocloc '.status == "fail" and (.detail | contains("signal 11"))'
    expect_result aot reloaded '.status == "pass"'

    fake_ocloc 'exec sleep 1000'
    doctor probe aot --step-timeout 5 --backend level-zero --json
    expect_result aot ocloc '.status == "timeout" and (.last_call | contains("ocloc"))'
}

test_on_a_processor_only_the_reloaded_binary_applies() {
    use_pocl
    doctor probe aot --device cpu --json
    expect_status 0
    expect_json '[.probes[] | select(.id == "aot") | .status] == ["unsupported", "unsupported", "pass"]'
}

test_the_sycl_kernels_compute_their_indices() {
    use_test_driver
    doctor probe sycl --json
    expect_status 0
    expect_json '[.probes[] | select(.id == "sycl") | .status] == ["pass", "pass", "pass"]'
    [ "$(grep -cx builtin-pointer-build driver.log)" = 2 ]

    inject flip at=kernel:sycl_index
    doctor probe sycl --json
    expect_json '[.probes[] | select(.id == "sycl") | .outcome] == [range(3) | "wrong-values"]'
}

test_the_sycl_modules_are_valid_spirv() {
    local module
    command -v spirv-val >/dev/null || skip "spirv-val is not installed"
    use_test_driver
    TEST_DRIVER_KEEP=$PWD doctor probe sycl --backend level-zero --json
    [ "$(grep -l sycl_index ./*.spv | wc -l)" = 3 ]
    for module in ./*.spv; do
        spirv-val "$module"
    done
}

test_the_sycl_crash_is_named_only_when_the_control_survives() {
    local named='any(.findings[]; .id == "igc-crash-on-sycl-builtin-pointer" and .certainty == "confirmed")'
    use_test_driver
    inject segfault at=builtin-pointer-build
    doctor check --no-bench --json
    expect_json '.verdict == "degraded"'
    expect_first_finding igc-crash-on-sycl-builtin-pointer
    expect_json "$named"

    inject segfault at=spirv-build
    doctor probe sycl --json
    expect_json "$named | not"
}

test_the_subgroups_kernel_runs_and_is_checked() {
    use_test_driver "56a0 subgroups=yes"
    doctor probe subgroups --json
    expect_json 'any(.probes[]; .id == "subgroups" and .status == "pass" and (.detail | test("^sub-groups of [0-9]+$")))'

    inject flip at=kernel:subgroups_reduce
    doctor probe subgroups --json
    expect_json 'any(.probes[]; .id == "subgroups" and .outcome == "wrong-values")'
}

test_immediate_lists_use_what_the_driver_offers() {
    local version wanted
    while read -r version wanted; do
        use_test_driver "64a0 version=$version"
        rm -f driver.log
        doctor probe foreach --backend level-zero --json
        expect_result foreach immediate '.status == "pass"'
        expect_text "immediate list: $wanted" driver.log
    done <<'END'
1.3.27191 in-order=0 offload-flag=0 offload-extension=0
1.6.33578 in-order=1 offload-flag=0 offload-extension=1
1.14.37020 in-order=1 offload-flag=1 offload-extension=0
END

    # The layer may be older than the driver, and reject its flags.
    use_validation_layer
    doctor probe foreach --backend level-zero --json
    expect_result foreach immediate '.status == "pass"'
}

run_tests
