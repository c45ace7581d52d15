#!/bin/bash
# The benchmark's kernel variants: right where they can run, and without spills on Intel GPUs.
# shellcheck source=tests/lib/e2e.sh
. "$(dirname "$0")/../lib/e2e.sh"
# shellcheck source=tests/lib/drivers.sh
. "$SOURCE_DIR/tests/lib/drivers.sh"

VARIANTS=$BUILD_DIR/tests/bench/variants

# check_variants BACKEND: neither PoCL nor the test driver has the sub-groups that one needs.
check_variants() {
    "$VARIANTS" "$1" >out 2>err || fail "a variant is wrong"
    [ "$(grep -c ': right$' out)" -ge 5 ] || fail "too few variants ran"
}

test_variants_are_right_from_source() {
    use_pocl
    export POCL_CACHE_DIR=$DRIVER_DIR/cache
    check_variants opencl
}

test_variants_are_right_from_spirv() {
    use_test_driver
    check_variants level-zero
}

# scratch_buffers SPIRV DEVICE OPTIONS: spills and private arrays, as the binary's metadata has them.
scratch_buffers() {
    "${OCLOC:-ocloc}" compile -q -spirv_input -file "$1" -device "$2" --format zebin \
        -options "$3" -output built -output_no_suffix >err 2>&1 || fail "$1 does not build for $2"
    grep -aq simd_size: built* || fail "the binary has no metadata"
    cat built* | grep -ac per_thread_memory_buffers: >count || true
    rm built*
}

test_no_gpu_kernel_spills_registers() {
    local device file options
    command -v "${OCLOC:-ocloc}" >/dev/null || skip "ocloc is not installed"
    for device in dg2 pvc tgllp; do
        for file in "$SOURCE_DIR"/kernels/{matmul_*,train_gpu}.cl; do
            file=$BUILD_DIR/generated/$(basename "$file" .cl).spv
            options=-cl-std=CL1.2
            [[ $file != *8x8* ]] || options=-ze-opt-large-register-file
            scratch_buffers "$file" "$device" "$options"
            [ "$(<count)" = 0 ] || fail "${file##*/} spills on $device"
        done
    done
    # The control: this one does spill without the registers that the program asks for.
    scratch_buffers "$BUILD_DIR/generated/matmul_8x8.spv" pvc -cl-std=CL1.2
    [ "$(<count)" -gt 0 ] || fail "a spill went unseen"
}

# It executes nothing, so every variant must get as far as a result that was never written.
test_intels_driver_builds_and_launches_every_variant() {
    local run
    for run in "dg2 level-zero" "pvc opencl" "tgllp level-zero"; do
        use_real_driver "${run% *}"
        use_validation_layer
        "$VARIANTS" "${run#* }" >out 2>err && fail "$run: nothing ran, yet the results passed"
        [ "$(grep -c '^matmul_.*was never written$' out)" = 5 ] || fail "$run: one stopped earlier"
    done
}

run_tests
