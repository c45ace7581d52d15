#!/usr/bin/env bash
# "inspect --load" on Intel's driver, which must agree with the static answer, and on faults.
# shellcheck source=tests/lib/e2e.sh
. "$(dirname "$0")/../lib/e2e.sh"
# shellcheck source=tests/lib/drivers.sh
. "$SOURCE_DIR/tests/lib/drivers.sh"
# shellcheck source=tests/lib/images.sh
. "$SOURCE_DIR/tests/lib/images.sh"

expect_load() {
    expect_json ".binaries[0].targets[0].load | $1"
}

# For each of $files, its static outcome and then what the driver did with it.
expect_agreement() {
    doctor inspect --load --json "${files[@]}"
    local got
    got=$(jq -r '[.binaries[].targets[0] | .outcome + "/" + (.load.problems[0].status // "loaded")]
        | join(" ")' out)
    [ "$got" = "$*" ] || fail "got $got, not $*"
    expect_json 'all(.binaries[].targets[0].load; .tried == 1)'
}

test_the_real_driver_agrees_with_the_rules() {
    sample_kernels
    native zebin scale.spv acm-g10,pvc --format zebin
    native with-ir scale.spv tgllp,pvc
    native no-ir scale.spv tgllp,pvc -exclude_ir
    zstd -q zebin
    library zebin.so zebin.zst,kernels=scale scale.spv,target=spir64,kernels=scale
    library jit.so scale.spv,target=spir64,kernels=scale,options=-ftarget-register-alloc-mode=pvc:auto
    local files=(zebin.so with-ir no-ir jit.so)
    use_real_driver dg2
    expect_agreement native/loaded jit/rebuilt unusable/fail jit/loaded
    expect_status 1
    expect_json '.binaries[2].targets[0].load.problems[0].kernels == ["scale"]'
    use_real_driver tgllp
    expect_agreement jit/rebuilt native/loaded native/loaded jit/loaded
    expect_status 0
}

test_fp64_fails_unless_the_image_asks_for_poison() {
    sample_kernels
    use_real_driver dg2
    library lib.so wide.spv,target=spir64,kernels=wide scale.spv,target=spir64,kernels=scale
    doctor inspect --load --json lib.so
    expect_status 1
    expect_load '.loaded == 1 and .failed == 1 and .problems[0].kernels == ["wide"]'
    expect_load '.problems[0].detail | test("Double type is not supported")'
    library lib.so wide.spv,target=spir64,kernels=wide,options=-cl-poison-unsupported-fp64-kernels
    doctor inspect --load --json lib.so
    expect_load '.loaded == 1'
}

test_it_goes_on_after_a_crash_and_names_the_image() {
    sample_kernels
    use_test_driver
    library lib.so scale.spv,target=spir64,kernels=scale,copies=3
    inject segfault at=spirv-build nth=2 text=last words
    doctor inspect --load --json lib.so
    expect_status 1
    expect_load '.loaded == 2 and .failed == 1'
    expect_load '.problems[0] | .image == 1 and .kernels == ["scale1"] and .status == "crash" and
        .signal == "SIGSEGV" and .last_call == "zeModuleCreate" and (.stderr | test("last words"))'
    doctor inspect --load lib.so
    expect_text "image 1: the process died of SIGSEGV"
    expect_text scale1
}

test_the_kernel_that_cannot_be_created_is_named() {
    sample_kernels
    spirv both "$(cat scale.cl wide.cl)"
    use_test_driver
    local fault
    for fault in abort fail; do
        clear_faults
        inject "$fault" at=zeKernelCreate nth=2
        doctor inspect --load --json both.spv
        expect_status 1
        expect_load '.problems[0] | .kernel == "wide" and .last_call == "zeKernelCreate"'
    done
}

test_a_hang_ends_at_the_step_deadline() {
    sample_kernels
    use_test_driver
    inject hang at=spirv-build
    doctor inspect --load --json --step-timeout 5 scale.spv
    expect_status 1
    expect_load '.problems[0].status == "timeout"'
}

test_a_rebuild_without_a_warning_is_noticed() {
    sample_kernels
    native zebin scale.spv acm-g10,pvc --format zebin
    use_test_driver "56a0 foreign=rebuild-quietly"
    doctor inspect --load --json zebin
    expect_status 0
    expect_outcomes dg2=native
    expect_load '.rebuilt == 1'
}

test_a_large_library_is_sampled_unless_all_is_asked_for() {
    sample_kernels
    native zebin scale.spv acm-g10,pvc --format zebin
    library lib.so zebin,kernels=a,copies=20 wide.spv,kernels=wide,aspects=6 zebin,kernels=b,copies=20
    use_real_driver dg2
    doctor inspect --load --json lib.so
    expect_load '.images == 41 and .tried == 17 and .problems[0].image == 20'
    doctor inspect --load lib.so
    expect_text "--all"
    doctor inspect --load --all --json lib.so
    expect_load '.tried == 41 and .loaded == 40'
}

test_progress_is_shown_on_a_terminal() {
    sample_kernels
    use_test_driver
    TERM=xterm script -qec "$DOCTOR inspect --load scale.spv" typescript >out
    expect_text "Loading image 1 of 1 from scale.spv"
}

test_no_image_is_blamed_when_nothing_can_be_loaded() {
    sample_kernels
    use_no_loaders
    doctor inspect --load --json --target dg2 scale.spv
    expect_status 3
    expect_text "needs an Intel GPU" err
    use_test_driver
    inject fail at=zeContextCreate
    doctor inspect --load --json scale.spv
    expect_status 3
    expect_load '.failed == 0 and (.stopped | test("zeContextCreate"))'
}

run_tests
