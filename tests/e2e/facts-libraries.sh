#!/bin/bash
# The model of the dynamic linker, held against the real one.
# shellcheck disable=SC2119 # the helpers' arguments are optional
# shellcheck source-path=SCRIPTDIR/../lib
. "$(dirname "$0")/../lib/e2e.sh"
. "$SOURCE_DIR/tests/lib/facts.sh"

TRACING=libze_tracing_layer.so.1

# The tracing layer serves as the subject: it is surveyed like the rest, and nothing loads it.
start() {
    opener ./open
    mkdir vendors
    export OCL_ICD_VENDORS=$PWD/vendors LD_LIBRARY_PATH=$PWD/first:$PWD/second
}

expect_the_real_error() {
    examine
    expect_real_error library.ze_tracing_layer.problem "$(./open lazy $TRACING)"
}

expect_it_loads() {
    examine
    [ "$(./open lazy $TRACING)" = ok ] || fail "the real dynamic linker refuses it"
    expect_fact library.ze_tracing_layer.problem '. == null'
    expect_really_loaded library.ze_tracing_layer.path
}

test_the_first_copy_shadows_the_rest() {
    start
    shared_library first/$TRACING.21.3 ""
    shared_library second/$TRACING.19.2 ""
    ln -s first again
    LD_LIBRARY_PATH+=:$PWD/again
    expect_it_loads
    expect_fact library.ze_tracing_layer.version '. == "1.21.3"'
    expect_fact library.ze_tracing_layer.shadowed \
        "map(select(startswith(\"$PWD\"))) == [\"$PWD/second/$TRACING\"]"
}

test_a_copy_for_another_processor_is_passed_over() {
    start
    shared_library first/$TRACING ""
    shared_library second/$TRACING ""
    printf '\002\000' | dd of=first/$TRACING bs=1 seek=18 conv=notrunc status=none
    expect_it_loads
    expect_fact library.ze_tracing_layer.path 'contains("/second/")'
}

test_a_damaged_file_stops_the_search() {
    start
    shared_library second/$TRACING ""
    mkdir first
    : >first/$TRACING
    expect_the_real_error
    seq 1000 >first/$TRACING
    expect_the_real_error
    head -c 5000 second/$TRACING >first/$TRACING
    examine
    expect_fact library.ze_tracing_layer.problem 'endswith("cut short")'
}

test_rpath_is_inherited_and_runpath_is_not() {
    start
    shared_library first/private/libleaf.so.1 ""
    shared_library first/private/libmiddle.so.1 "" first/private/libleaf.so.1
    shared_library first/$TRACING "" first/private/libmiddle.so.1 \
        -Wl,--disable-new-dtags,-rpath,"\${ORIGIN}/private"
    expect_it_loads
    shared_library first/$TRACING "" first/private/libmiddle.so.1 \
        -Wl,--enable-new-dtags,-rpath,"\$ORIGIN/private"
    examine
    ./open lazy $TRACING >answer
    expect_text "libleaf.so.1: cannot open shared object file" answer
    expect_fact library.ze_tracing_layer.problem \
        'test("^libleaf.so.1: cannot open shared object file.*libmiddle")'
}

test_a_symbol_version_is_missing() {
    start
    versioned_library second/libbase.so.1 BASE_2 f
    shared_library first/$TRACING 'void f(void); void g(void) { f(); }' second/libbase.so.1
    expect_it_loads
    versioned_library first/libbase.so.1 BASE_1 f
    expect_the_real_error
    LD_PRELOAD=$PWD/second/libbase.so.1 ASAN_OPTIONS=verify_asan_link_order=0 expect_it_loads
}

test_a_missing_symbol_matters_only_when_it_is_bound() {
    start
    local style calls='void f(void); void g(void) { f(); }'
    for style in gnu sysv; do
        shared_library second/libbase.so.1 'void f(void) {}' -Wl,--hash-style=$style
        shared_library first/$TRACING "$calls" second/libbase.so.1 -Wl,-z,now,--hash-style=$style
        expect_it_loads
        shared_library second/libbase.so.1 'void other(void) {}' -Wl,--hash-style=$style
        expect_the_real_error
    done
    shared_library first/$TRACING "$calls" -Wl,-z,lazy
    expect_it_loads
    shared_library first/$TRACING 'extern int n; int g(void) { return n; }' -Wl,-z,lazy
    expect_the_real_error
    shared_library first/$TRACING "__attribute__((weak)) $calls" -Wl,-z,now
    expect_it_loads
}

test_the_installed_stack_is_what_gets_loaded() {
    opener ./open
    [ "$(./open lazy libze_loader.so.1 libze_intel_gpu.so.1)" = ok ] || skip "no Intel driver"
    examine
    for name in ze_loader ze_intel_gpu gmm; do
        expect_really_loaded library.$name.path
        expect_fact library.$name.problem '. == null'
    done
}

test_alternative_drivers_replace_the_installed_one() {
    start
    shared_library other/libze_intel_gpu.so.1.6.33578 ""
    ZE_ENABLE_ALT_DRIVERS=/absent.so,$PWD/other/libze_intel_gpu.so.1 examine
    expect_fact runtime.version '. == "1.6.33578"'
    expect_fact loader.alt_drivers_problem '. == null'
    ZE_ENABLE_ALT_DRIVERS='' examine
    expect_fact library.ze_intel_gpu.path '. == null'
    expect_fact loader.alt_drivers_problem '. == "it is empty"'
}

test_icd_files() {
    start
    shared_library drivers/libigdrcl.so ""
    echo libgone.so >vendors/gone.icd
    examine
    expect_fact opencl.intel_icd not
    expect_fact opencl.icd_problems '.[0] | contains("gone.icd names libgone.so")'
    echo "$PWD/drivers/libigdrcl.so" >vendors/intel.icd
    OCL_ICD_VENDORS=$PWD/vendors/intel.icd examine
    expect_fact opencl.icd_files ". == [\"$PWD/vendors/intel.icd\"]"
    expect_fact library.igdrcl.path ". == \"$PWD/drivers/libigdrcl.so\""
}

test_icd_filenames_count_only_for_a_loader_that_reads_them() {
    start
    export OCL_ICD_FILENAMES=libother.so:/absent/libigdrcl.so
    shared_library first/libOpenCL.so.1 ""
    examine
    expect_fact opencl.intel_icd not
    shared_library first/libOpenCL.so.1 'const char *name = "OCL_ICD_FILENAMES";'
    examine
    expect_fact opencl.intel_icd .
}

test_oneapi_installs() {
    start
    local compiler=$PWD/intel/oneapi/compiler
    mkdir -p "$compiler"/{2024.2,2099.1}/lib
    touch "$compiler/2024.2/lib/libsycl.so.7"
    ln -s 2024.2 "$compiler/latest"
    examine
    expect_fact oneapi.installs "map(select(startswith(\"$PWD\"))) | length == 2"
    expect_fact oneapi.sourced not
    expect_fact oneapi.version '. == "2099.1"'
    ONEAPI_ROOT=$PWD LD_LIBRARY_PATH=$compiler/latest/lib examine
    expect_fact oneapi.sourced .
    expect_fact oneapi.version '. == "2024.2"'
    expect_fact oneapi.sycl_soname '. == "libsycl.so.7"'
    expect_fact oneapi.root_has_compiler not
}

run_tests
