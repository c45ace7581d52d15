#!/bin/bash
# Python environments, read from their files.
# shellcheck source-path=SCRIPTDIR/../lib
. "$(dirname "$0")/../lib/e2e.sh"
. "$SOURCE_DIR/tests/lib/facts.sh"

SITE=env/lib/python3.11/site-packages
unset PYTHONPATH PYTHONUSERBASE PYTHONNOUSERSITE TRITON_HOME TRITON_CACHE_DIR

# The interpreter leaves a mark if it is ever run.
venv() {
    mkdir -p env/bin $SITE vendors
    printf '#!/bin/sh\ntouch %q/ran\n' "$PWD" >env/bin/python
    chmod +x env/bin/python
    echo "version = 3.11.9" >env/pyvenv.cfg
    export OCL_ICD_VENDORS=$PWD/vendors
}

# distribution NAME VERSION [REQUIREMENT...]
distribution() {
    mkdir -p "$SITE/$1-$2.dist-info"
    {
        printf 'Metadata-Version: 2.1\r\nName: %s\r\nVersion: %s\r\n' "$1" "$2"
        printf 'Requires-Dist: %s\r\n' "${@:3}"
    } >"$SITE/$1-$2.dist-info/METADATA"
}

# torch VERSION [TOOLKIT]
torch() {
    mkdir -p "$SITE/torch/lib"
    {
        echo "__version__ = '$1'"
        for toolkit in cuda hip xpu; do
            echo "$toolkit: Optional[str] = $([ $toolkit = "${2:-}" ] && echo "'1'" || echo None)"
        done
    } >"$SITE/torch/version.py"
}

# runtime DIRECTORY VERSION: like Intel's, this libsycl finds its loader through RUNPATH.
runtime() {
    versioned_library "$1/libur_loader.so.0" "LIBUR_LOADER_$2" urInit
    shared_library "$1/libsycl.so.8" 'void urInit(void); void start(void) { urInit(); }' \
        "$1/libur_loader.so.0" -Wl,--enable-new-dtags,-rpath,"\$ORIGIN"
}

# xpu_wheel disable|enable: with RPATH, or with RUNPATH.
xpu_wheel() {
    torch 2.6.0+xpu xpu
    runtime env/lib 0.10
    shared_library $SITE/torch/lib/libtorch_xpu.so "" env/lib/libsycl.so.8 \
        "-Wl,--$1-new-dtags,-rpath,\$ORIGIN/../../../..:\$ORIGIN"
}

test_the_environment_is_found_in_every_way_and_never_run() {
    venv
    torch 2.8.0+xpu xpu
    for choice in env env/ env/bin/python "$PWD/env/bin/python" python; do
        PATH=$PWD/env/bin:$PATH examine --python "$choice"
        expect_fact python.executable ". == \"$PWD/env/bin/python\""
    done
    VIRTUAL_ENV=$PWD/env CONDA_PREFIX=/absent examine
    expect_fact python.kind '. == "venv"'
    expect_fact python.version '. == "3.11.9"'
    expect_fact python.site_packages ". == \"$PWD/$SITE\""
    expect_fact torch.lib_dir ". == \"$PWD/$SITE/torch/lib\""
    expect_fact python.package.torch '. == "2.8.0+xpu"'
    expect_fact python.package.triton '. == null'
    [ ! -e ran ] || fail "the interpreter was run"
}

test_what_cannot_be_read_is_unknown() {
    examine
    expect_unknown python.prefix "no environment is active"
    VIRTUAL_ENV=$PWD/deleted examine
    expect_unknown python.prefix "there is no interpreter or environment"
    install -D /dev/null shims/python
    examine --python shims/python
    expect_unknown torch.build "found no site-packages"
}

test_the_distributions_interpreter_agrees_with_itself() {
    examine --python "$PYTHON"
    expect_fact python.kind '. == "system"'
    expect_fact python.version ". == \"$("$PYTHON" -c 'import sys; print("%d.%d" % sys.version_info[:2])')\""
}

test_builds() {
    venv
    examine --python env
    expect_fact torch.build '. == null'
    for pair in cuda:cuda hip:rocm xpu:xpu :cpu; do
        torch 2.7.1 "${pair%:*}"
        examine --python env
        expect_fact torch.build ". == \"${pair#*:}\""
    done
}

test_other_site_directories_count_as_python_orders_them() {
    venv
    SITE=base/lib/python3.11/site-packages torch 2.1.0 cuda
    SITE=.local/lib/python3.11/site-packages torch 2.2.0 cuda
    SITE=source torch 2.3.0 xpu
    echo "home = $PWD/base/bin" >>env/pyvenv.cfg
    examine --python env
    expect_fact python.package.torch '. == null'
    echo "include-system-site-packages = true" >>env/pyvenv.cfg
    PYTHONNOUSERSITE=1 examine --python env
    expect_fact python.package.torch '. == "2.1.0"'
    examine --python env
    expect_fact python.package.torch '. == "2.2.0"'
    echo "$PWD/source" >$SITE/editable.pth
    examine --python env
    expect_fact python.package.torch '. == "2.3.0"'
}

test_pins() {
    venv
    torch 2.7.0+xpu xpu
    distribution torch 2.6.0+xpu "umf==0.1"
    distribution torch 2.7.0+xpu "sympy==1" "umf==0.9.1" "intel-pti==0.10.1" \
        'intel-sycl-rt==2025.0.4; platform_system == "Linux"' \
        'intel-sycl-rt==2025.0.5; platform_system == "Windows"' 'mkl==1; extra == "fast"'
    distribution sympy 2
    distribution umf 0.9.1
    distribution intel_sycl_rt 2025.1.1
    distribution intel_extension_for_pytorch 2.6.10+xpu
    examine --python env
    expect_fact python.pin_conflicts '. == ["intel-sycl-rt==2025.0.4, but 2025.1.1 is installed"]'
    expect_fact python.pins_missing '. == ["intel-pti==0.10.1"]'
    expect_fact python.ipex_matches_torch not
}

test_another_oneapi_supplies_the_loader_but_not_libsycl() {
    venv
    opener ./open
    xpu_wheel disable
    runtime oneapi 0.11
    examine --python env
    [ "$(./open now "$PWD/$SITE/torch/lib/libtorch_xpu.so")" = ok ] || fail "it does not load"
    expect_really_loaded python.library.ur_loader.path
    expect_fact python.library.ur_loader.foreign not
    expect_fact python.import_problem '. == null'
    export LD_LIBRARY_PATH=$PWD/oneapi
    examine --python env
    expect_fact python.library.sycl.foreign not
    expect_fact python.library.ur_loader.foreign .
    expect_real_error python.library.ur_loader.problem \
        "$(./open now "$PWD/$SITE/torch/lib/libtorch_xpu.so")"
}

test_with_runpath_another_oneapi_supplies_both() {
    venv
    opener ./open
    xpu_wheel enable
    runtime oneapi 0.11
    export LD_LIBRARY_PATH=$PWD/oneapi
    examine --python env
    [ "$(./open now "$PWD/$SITE/torch/lib/libtorch_xpu.so")" = ok ] || fail "it does not load"
    expect_really_loaded python.library.sycl.path
    expect_fact python.library.sycl.foreign .
    expect_fact python.library.ur_loader.problem '. == null'
}

test_a_runtime_of_another_soname() {
    venv
    xpu_wheel disable
    mv env/lib/libsycl.so.{8,9}
    examine --python env
    expect_fact python.import_problem 'startswith("libsycl.so.8: cannot open")'
    expect_fact python.library.sycl.path '. == null'
}

test_condas_libstdcxx_is_too_old_for_the_loader() {
    mkdir -p env/conda-meta $SITE
    touch env/conda-meta/{python-3.11.9-h1_0,intel-sycl-rt-2025.0.4-intel_1}.json
    opener env/bin/python -Wl,--disable-new-dtags,-rpath,"\$ORIGIN/../lib"
    versioned_library env/lib/libstdc++.so.6 GLIBCXX_3.4.29 f
    versioned_library new/libstdc++.so.6 GLIBCXX_3.4.99 f
    shared_library system/libze_loader.so.1 'void f(void); void g(void) { f(); }' new/libstdc++.so.6
    export LD_LIBRARY_PATH=$PWD/system
    CONDA_PREFIX=$PWD/env examine
    expect_fact python.kind '. == "conda"'
    expect_fact python.package.intel-sycl-rt '. == "2025.0.4"'
    expect_fact python.library.stdcxx.path ". == \"$PWD/env/lib/libstdc++.so.6\""
    expect_real_error python.library.stdcxx.problem "$(env/bin/python lazy libze_loader.so.1)"
}

test_what_triton_would_compile_against() {
    venv
    xpu_wheel disable
    shared_library $SITE/torch/lib/libc10.so 'int _ZN3c105ErrorC1ESs;'
    shared_library oneapi/lib/libsycl.so.9 ""
    install -D /dev/null oneapi/bin/icpx
    shared_library .triton/cache/A/spirv_utils.so "" env/lib/libsycl.so.8
    shared_library .triton/cache/B/spirv_utils.so "" oneapi/lib/libsycl.so.9
    PATH=$PWD/oneapi/bin:$PATH examine --python env
    expect_fact python.icpx_matches_sycl not
    expect_fact triton.stale_cache 'endswith("/B/spirv_utils.so")'
    expect_fact torch.cxx11_abi not
}

run_tests
