# shellcheck shell=bash
# Builds device images and the libraries that hold them. Source this after e2e.sh.

# By hand, the tools are those that configure found.
for tool in CC CLANG LLVM_SPIRV OCLOC KERNEL_CLANG_FLAGS; do
    [ -n "${!tool+set}" ] || declare "$tool=$(sed -n "s/^$tool = //p" "$BUILD_DIR/Makefile")"
done

offload() {
    "$PYTHON" "$SOURCE_DIR/tests/lib/offload.py" "$@"
}

# library NAME [OPTIONS] IMAGE...: see offload.py. $link_flags replaces -shared.
library() {
    local name=$1
    shift
    offload wrap "$@" >"$name.s"
    # shellcheck disable=SC2086 # each holds several words
    CCACHE_DISABLE=1 $CC -o "$name" "$name.s" ${link_flags:--shared}
}

# spirv NAME SOURCE: compiles OpenCL C into NAME.spv.
spirv() {
    [[ -n $CLANG && -n $LLVM_SPIRV ]] || skip "there is no clang and llvm-spirv pair"
    echo "$2" >"$1.cl"
    # shellcheck disable=SC2086 # several words
    "$CLANG" -c -target spir64 -cl-std=CL1.2 -O1 -emit-llvm -Xclang -finclude-default-header \
        $KERNEL_CLANG_FLAGS "$1.cl" -o "$1.bc"
    "$LLVM_SPIRV" "$1.bc" -o "$1.spv" "${@:3}"
}

# scale.spv computes in FP32, and wide.spv in FP64.
sample_kernels() {
    spirv scale 'kernel void scale(global float *p) { p[get_global_id(0)] *= 2; }'
    spirv wide 'kernel void wide(global double *p) { p[get_global_id(0)] *= 2.1; }'
}

# native NAME SPIRV DEVICES [OPTIONS...]: Intel's own compiler makes the file NAME.
native() {
    [ "$OCLOC" != no ] || skip "ocloc is not installed"
    mkdir "$1.out"
    "$OCLOC" compile -q -spirv_input -file "$2" -device "$3" "${@:4}" -out_dir "$1.out" \
        -output "$1" -output_no_suffix >"$1.log" 2>&1 || fail "ocloc: $(cat "$1.log")"
    find "$1.out" -type f ! -name '*.spv' ! -name '*.gen' -exec mv {} "$1" \;
}

# expect_outcomes TARGET=OUTCOME...: of the first binary.
expect_outcomes() {
    local got
    got=$(jq -r '[.binaries[0].targets[] | .target + "=" + .outcome] | join(" ")' out)
    [ "$got" = "$*" ] || fail "outcomes are $got, not $*"
}

# judge FILE TARGET[@DRIVER]=OUTCOME...
judge() {
    local file=$1 pair targets=() wanted=()
    shift
    for pair; do
        targets+=(--target "${pair%=*}")
        wanted+=("${pair%%[@=]*}=${pair#*=}")
    done
    doctor inspect --json "${targets[@]}" "$file"
    expect_outcomes "${wanted[@]}"
    expect_status "$([[ $* == *=unusable* ]] && echo 1 || echo 0)"
}
