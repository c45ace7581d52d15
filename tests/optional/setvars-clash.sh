#!/bin/bash
# Holds the predictions for a Python environment against the real dynamic linker, with two real
# releases of Intel's SYCL runtime: one in the environment, the other on LD_LIBRARY_PATH as
# setvars.sh would put it. Needs pip and PyPI; downloads into $RUNTIMES, or a temporary directory.
#
#     BUILD_DIR=build tests/optional/setvars-clash.sh
# shellcheck source-path=SCRIPTDIR/../lib
. "$(dirname "$0")/../lib/e2e.sh"
. "$SOURCE_DIR/tests/lib/facts.sh"

OLD=2025.0.4 NEW=2025.3.2
RUNTIMES=${RUNTIMES:-$(mktemp -d)}
for release in $OLD $NEW; do
    [ -e "$RUNTIMES/$release/lib/libsycl.so.8" ] || {
        python3 -m venv --without-pip "$RUNTIMES/$release" &&
            python3 -m pip install --quiet --ignore-installed --prefix "$RUNTIMES/$release" \
                "intel-sycl-rt==$release"
    } || exit
done

# wheel RELEASE: that runtime, under a stand-in for libtorch_xpu.so with the real wheel's RPATH.
wheel() {
    cp -al "$RUNTIMES/$1" env 2>/dev/null || cp -a "$RUNTIMES/$1/." env
    torch=$(echo "$PWD"/env/lib/python3*/site-packages)/torch
    shared_library "$torch/lib/libtorch_xpu.so" "" env/lib/libsycl.so.8 \
        -Wl,--disable-new-dtags,-rpath,"\$ORIGIN/../../../..:\$ORIGIN"
}

# Prints "ok" or the error, from the environment's own interpreter.
really_import() {
    env/bin/python - "$torch/lib/libtorch_xpu.so" <<'END'
import ctypes, pathlib, sys
try:
    ctypes.CDLL(sys.argv[1])
    print("ok")
except OSError as error:
    print(error)
pathlib.Path("maps").write_text(pathlib.Path("/proc/self/maps").read_text())
END
}

expect_it_imports() {
    examine --python env
    [ "$(really_import)" = ok ] || fail "it does not load"
    expect_fact python.import_problem '. == null'
    for name in sycl ur_loader stdcxx; do
        expect_really_loaded python.library.$name.path
        expect_fact python.library.$name.problem '. == null'
    done
}

expect_a_clash() {
    examine --python env
    expect_fact python.library.sycl.foreign not
    expect_fact python.library.ur_loader.foreign .
    expect_real_error python.library.ur_loader.problem "$(really_import)"
    expect_json 'any(.findings[]; .id == "setvars-shadows-wheel-runtime" and .severity == "error")'
}

test_each_release_loads_alone() {
    for release in $OLD $NEW; do
        rm -rf env
        wheel "$release"
        expect_it_imports
    done
}

test_the_same_release_on_the_path_does_no_harm() {
    wheel $NEW
    mkdir system
    cp env/lib/libur_loader.so.0 system
    LD_LIBRARY_PATH=$PWD/system:$RUNTIMES/$NEW/lib expect_it_imports
    expect_fact python.library.ur_loader.foreign .
}

test_a_newer_oneapi_breaks_an_older_wheel() {
    wheel $OLD
    LD_LIBRARY_PATH=$RUNTIMES/$NEW/lib expect_a_clash
}

test_an_older_oneapi_breaks_a_newer_wheel() {
    wheel $NEW
    LD_LIBRARY_PATH=$RUNTIMES/$OLD/lib expect_a_clash
}

run_tests
