#!/bin/bash
# Intel's real driver and compiler, writing a trace in place of a GPU. Everything builds and is
# validated, but no kernel executes, so no probe that runs one may pass.
# shellcheck source=tests/lib/e2e.sh
. "$(dirname "$0")/../lib/e2e.sh"
# shellcheck source=tests/lib/drivers.sh
. "$SOURCE_DIR/tests/lib/drivers.sh"

# The build number in the driver's file name, libze_intel_gpu.so.1.MINOR.BUILD.
installed_build() {
    local driver
    driver=$(PATH=$PATH:/sbin ldconfig -p | awk '/libze_intel_gpu.so.1 / {print $NF; exit}')
    driver=${INTEL_DRIVER:-$driver}
    [ -n "$driver" ] || skip "Intel's Level Zero driver is not installed"
    driver=$(readlink -f "$driver")
    build=${driver##*.}
}

results() {
    echo "[.probes[] | select(.backend == \"level-zero\" and ($1))]"
}

expect_no_effect() {
    expect_json "$(results "$1") | length > 0 and all(.status == \"fail\" and .stage == \"verify\")"
}

# check_platform PLATFORM PCI_ID HAS_FP64
check_platform() {
    installed_build
    doctor probe init memory jit aot fp64 foreach fp16 bf16 subgroups atomics --json \
        --backend level-zero
    expect_status 1
    expect_json ".devices | length == 1 and .[0].platform == \"$1\" and .[0].pci_id == \"8086:$2\""
    expect_json ".facts[\"runtime.version\"].value | contains(\"$build\")"
    expect_json ".devices[0].facts[\"device.driver_version\"].value | contains(\".$build\")"
    expect_json "$(results '.id == "init"') | map(.status) == [\"pass\"]"

    local id
    for id in memory jit foreach fp16 bf16 subgroups atomics; do
        expect_no_effect ".id == \"$id\""
    done
    expect_no_effect '.id == "aot" and .variant == "reloaded"'
    [ "${OCLOC:-ocloc}" = no ] || expect_no_effect '.id == "aot"'
    if $3; then
        expect_no_effect '.id == "fp64"'
    else
        expect_json "$(results '.id == "fp64"') | map([.status, .outcome]) == [[\"unsupported\", \"absent\"]]"
    fi
}

# The validation layer must change nothing.
check_platform_twice() {
    local outline='[.probes[] | [.id, .variant, .status, .stage, .outcome]]'
    use_real_driver "$1"
    check_platform "$@"
    jq "$outline" out >plain
    use_validation_layer
    check_platform "$@"
    jq "$outline" out | diff plain -
}

test_dg2() {
    check_platform_twice dg2 56a0 false
}

test_pvc() {
    check_platform_twice pvc 0bd5 true
}

test_tgllp() {
    check_platform_twice tgllp 9a49 false
}

# check_new_platform PLATFORM: the shipped binary need not cover it.
check_new_platform() {
    installed_build
    [ "$build" -ge 39122 ] || skip "$1 has been tried only from build 39122 on"
    use_real_driver "$1"
    use_validation_layer
    doctor probe jit aot sycl fp64 foreach fp16 bf16 subgroups atomics --backend level-zero --json
    expect_json ".devices[0].platform == \"$1\""
    expect_no_effect '.id != "init" and (.variant != "shipped" or .outcome != "rebuilt")'
}

test_lnl() {
    check_new_platform lnl
}

test_bmg() {
    check_new_platform bmg
}

test_a_check_finds_one_gpu_in_both_apis_and_does_not_train_on_it() {
    installed_build
    use_real_driver dg2
    doctor check --json
    expect_status 1
    expect_json '.verdict == "broken" and (.devices | length == 1)'
    expect_json '.devices[0].facts | .["device.level_zero"].value and .["device.opencl"].value'
    expect_json '.findings[0] | .severity == "error" and .certainty == "confirmed"'
    expect_json '.benchmarks | length == 1 and (.[0].skipped | type == "string")'
}

test_native_binaries_load_through_opencl_too() {
    installed_build
    [ "${OCLOC:-ocloc}" != no ] || skip "built without ocloc"
    use_real_driver dg2
    doctor probe aot --backend opencl --json
    # Newer OpenCL drivers rebuild the bindless kernels that their own ocloc makes.
    expect_json '[.probes[] | select(.id == "aot")] | length == 3 and
        all(.stage == "verify" or (.variant == "ocloc" and .outcome == "rebuilt"))'
}

test_a_binary_that_the_driver_rebuilds_is_no_aot_pass() {
    installed_build
    [ "${OCLOC:-ocloc}" != no ] || skip "built without ocloc"
    use_real_driver dg2
    export RebuildPrecompiledKernels=1
    doctor probe aot --backend level-zero --json
    expect_json "$(results '.id == "aot"') | map([.status, .outcome]) | unique == [[\"unsupported\", \"rebuilt\"]]"
}

test_a_missing_compiler_stops_jit_but_not_the_shipped_binary() {
    installed_build
    [ "${OCLOC:-ocloc}" != no ] || skip "built without ocloc"
    use_real_driver dg2
    hide_libraries libigc
    doctor probe jit aot --backend level-zero --json
    expect_json "$(results '.id == "jit"')[0] | .stage == \"build\" and .last_call == \"zeModuleCreate\""
    expect_no_effect '.variant == "shipped"'
}

test_the_compiler_crash_on_sycl_kernels_is_named() {
    local platform
    installed_build
    [ "$build" = 24595 ] || skip "the crash is known only in build 24595"
    for platform in dg2 pvc tgllp; do
        use_real_driver "$platform"
        doctor probe sycl --backend level-zero --json
        expect_status 1
        expect_no_effect '.variant == "control"'
        expect_json "$(results '.id == "sycl" and .variant != "control"') |
            map([.status, .stage, .signal, .last_call]) ==
            [range(2) | [\"crash\", \"build\", \"SIGSEGV\", \"zeModuleCreate\"]]"
        expect_json 'any(.findings[]; .id == "igc-crash-on-sycl-builtin-pointer" and .certainty == "confirmed")'
    done
}

run_tests
