#!/usr/bin/env bash
# "inspect" without a GPU: finding images, the driver's rules, and files that lie.
# shellcheck source=tests/lib/e2e.sh
. "$(dirname "$0")/../lib/e2e.sh"
# shellcheck source=tests/lib/drivers.sh
. "$SOURCE_DIR/tests/lib/drivers.sh"
# shellcheck source=tests/lib/images.sh
. "$SOURCE_DIR/tests/lib/images.sh"

begin() {
    use_no_loaders
    sample_kernels
    offload zebin config=12.55.8 product=1270 >dg2.bin
    offload zebin config=20.1.0 product=1274 >bmg.bin
    offload fat 64.12.55.8=dg2.bin generic_ir=scale.spv >dg2.fat
}

expect_refusal() {
    doctor inspect --target dg2 "$1"
    expect_status 2
    expect_text "xpu-doctor: $1: " err
    expect_text "$2" err
}

# overwrite FILE OFFSET BYTES
overwrite() {
    printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

test_every_layout_of_the_wrapper_gives_the_same_answer() {
    begin
    zstd -q dg2.fat scale.spv
    local layout images=("dg2.fat.zst,kernels=scale" "scale.spv.zst,target=spir64,kernels=scale")
    for layout in "" --no-table --no-descriptors --versioned-entries \
        "--version 3 --section OFFLOAD_DEVICE_CODE"; do
        # shellcheck disable=SC2086 # several words
        library lib.so $layout "${images[@]}"
        judge lib.so dg2=native lnl=jit
        expect_json '.binaries[0] | .images == 2 and .kernels == 1 and .compressed_images == 2'
    done
}

test_pointers_are_found_however_the_file_was_linked() {
    begin
    echo 'int main(void) { return 0; }' >main.c
    for link_flags in "-pie -fPIE main.c" "-shared -s" \
        "-shared -Wl,-z,pack-relative-relocs"; do
        library program dg2.fat,kernels=scale
        judge program dg2=native
    done
    link_flags="-no-pie main.c" library program --fixed --no-table dg2.fat,kernels=scale
    judge program dg2=native
    # lld leaves a pointer's place zero, and only the relocation has the address.
    link_flags=-shared library lib.so --no-descriptors dg2.fat
    overwrite lib.so "$((16#$(objdump -h lib.so | awk '$2 == ".tgtimg" { print $6 }')))" '\0\0\0\0'
    judge lib.so dg2=native
}

test_many_compressed_images_are_each_read_once() {
    begin
    # One that is too large to be unpacked ahead, and one that is not compressed, among the rest.
    head -c 20M /dev/zero >filler
    offload zebin config=20.1.0 text=filler | zstd -q >large.zst
    zstd -q dg2.fat
    library lib.so dg2.fat.zst,kernels=a,copies=70 large.zst,kernels=b dg2.bin,kernels=c \
        dg2.fat.zst,kernels=d,copies=70
    judge lib.so dg2=unusable bmg=unusable
    expect_json '[.binaries[0].targets[] | [.kernels.native, .kernels.jit, .first_unusable.image]] ==
        [[141, 0, 70], [1, 140, 71]]'
}

test_what_ocloc_writes() {
    begin
    native zebin.fat scale.spv acm-g10,pvc --format zebin
    native zebin.bin scale.spv tgllp --format zebin -exclude_ir
    judge zebin.fat dg2=native pvc=native tgllp=jit lnl=jit
    judge zebin.bin tgllp=native dg2=unusable
    expect_json '.binaries[0].targets[1].first_unusable.kernels == ["scale"]'
    judge scale.spv dg2=jit
}

test_new_drivers_refuse_patch_tokens() {
    begin
    native with-ir scale.spv tgllp,pvc --format patchtokens
    native no-ir scale.spv tgllp,pvc --format patchtokens -exclude_ir
    grep -q CTNI no-ir || skip "this ocloc writes no patch tokens"
    judge with-ir pvc@26.14=native pvc@26.18=jit dg2@22.43=jit
    judge no-ir pvc@26.14=native pvc@26.18=unusable dg2@22.43=unusable
    expect_json '.binaries[0] | .patch_token_images == 1 and .kernels == 1'
    doctor inspect --target pvc@26.18 no-ir
    expect_text "refuse patch tokens"
}

test_compatibility_follows_the_driver_release() {
    begin
    judge dg2.bin dg2-g11@24.39=unusable dg2-g11@24.45=native dg2-g12@1.6.33578+15=native
    judge bmg.bin lnl@24.45=unusable lnl@24.48=native bmg-g31@25.27=native ptl@25.27=unusable
    offload zebin config=20.4.4 product=1275 >lnl.bin
    judge lnl.bin lnl@25.27=native bmg@25.27=unusable
    # Before drivers read the product config, the family decided.
    judge dg2.bin dg2-g11@22.43=native dg2-g11@22.53=unusable
    offload zebin config=12.55.4 product=1270 ir=scale.spv >early.bin
    judge early.bin dg2@25.18=jit
    offload zebin product=1270 metadata=0x82800 >revisions.bin
    judge revisions.bin dg2=unknown
}

test_a_member_must_be_found_by_name_first() {
    begin
    offload fat 64.bmg=bmg.bin generic_ir=scale.spv >generic.fat
    offload fat 64.20.1.0=bmg.bin generic_ir=scale.spv >specific.fat
    judge generic.fat bmg=native bmg-g31=native lnl@25.40=jit lnl@25.44=native
    judge specific.fat bmg=native bmg-g31=jit lnl=jit
    # A name is not enough, and a rejected member lends its IR.
    offload zebin config=12.55.8 ir=scale.spv >with-ir.bin
    offload fat 64.20.1.0=dg2.bin 64.20.4.4=with-ir.bin >misnamed.fat
    judge misnamed.fat bmg=unusable lnl=jit dg2=unusable
}

test_old_binaries_are_rebuilt_for_the_cache_policy_of_xe3() {
    begin
    offload zebin config=30.0.4 version=1.59 ir=scale.spv >old.bin
    offload zebin config=30.0.4 version=1.61 ir=scale.spv >new.bin
    offload zebin config=30.0.4 version=1.59 \
        "options=-cl-store-cache-default=7 -cl-load-cache-default=4" >stated.bin
    judge old.bin ptl@26.05=native ptl@26.09=jit
    judge new.bin ptl@26.09=native
    judge stated.bin ptl@26.09=native
}

test_the_runtime_picks_an_image_for_each_kernel() {
    begin
    library shadowed.so dg2.bin,kernels=scale scale.spv,target=spir64,kernels=scale
    judge shadowed.so dg2=native lnl=unusable
    library each.so dg2.bin,kernels=scale,compile_target=intel_gpu_acm_g10 \
        bmg.bin,kernels=scale,compile_target=intel_gpu_bmg_g21 scale.spv,target=spir64,kernels=scale
    judge each.so dg2=native bmg=native lnl=jit
    library twins.so dg2.bin,kernels=scale bmg.bin,kernels=scale
    judge twins.so bmg=unknown
    library mixed.so dg2.fat,kernels=a+b scale.spv,target=spir64,kernels=c
    judge mixed.so dg2=jit
    expect_json '.binaries[0].targets[0].kernels | .native == 2 and .jit == 1'
    library cuda.so scale.cl,target=nvptx64,kernels=scale
    judge cuda.so dg2=unusable
}

test_kernels_that_need_fp64_are_named() {
    begin
    library lib.so scale.spv,target=spir64,kernels=scale wide.spv,target=spir64,kernels=wide,aspects=5+6
    judge lib.so dg2=jit pvc=jit
    expect_json '.binaries[0] | .fp64_kernels == ["wide"] and [.targets[].lacks_fp64] == [true, null]'
    spirv three '__attribute__((noinline)) float helper(float x) { return sqrt((double)x) * 2.1; }
        kernel void plain(global float *p) { p[0] += 1; }
        kernel void calls(global float *p) { p[0] = helper(p[1]); }
        kernel void pairs(global double2 *p) { p[0] += p[1]; }'
    judge three.spv dg2=jit
    expect_json '.binaries[0] | .kernels == 3 and (.fp64_kernels | sort) == ["calls", "pairs"]'
}

test_poisoned_kernels_are_named() {
    begin
    spirv both "$(cat scale.cl wide.cl)"
    native both.fat both.spv acm-g10,pvc --format zebin -options -cl-poison-unsupported-fp64-kernels
    judge both.fat dg2=native pvc=native
    expect_json '[.binaries[0].targets[].poisoned_kernels] == [["wide"], null]'
    doctor inspect --target dg2 both.fat
    expect_text "a launch fails on dg2"
}

test_spirv_extensions_are_listed() {
    begin
    spirv wraps 'kernel void wraps(global int *p) { p[0] = p[1] + p[2]; }' \
        --spirv-max-version=1.0 --spirv-ext=+SPV_KHR_no_integer_wrap_decoration
    offload fat 64.12.55.8=dg2.bin generic_ir=wraps.spv >wraps.fat
    judge wraps.fat lnl=jit
    expect_json '.binaries[0].spirv_extensions == ["SPV_KHR_no_integer_wrap_decoration"]'
}

test_targets_default_to_the_gpus_here_and_then_to_all() {
    begin
    doctor inspect --json dg2.fat
    expect_json '["tgllp", "dg2", "arl-h", "lnl", "ptl"] - [.binaries[0].targets[].target] == []'
    use_test_driver "64a0 version=1.6.31740" "e20b version=1.6.31740" "fffe version=1.6.31740"
    doctor inspect --json bmg.bin
    expect_outcomes lnl=unusable bmg=native 0000:05:00.0=unknown
    expect_json '.binaries[0].targets[0] | (.driver | test("31740")) and .driver_assumed == null'
}

test_an_assumed_driver_is_stated() {
    begin
    use_test_driver "56a0 version=1.3.24595"
    doctor inspect --target lnl --target dg2 bmg.bin
    expect_text "assumed because the installed"
    expect_text "24595"
}

test_ways_to_name_a_target() {
    begin
    judge dg2.fat acm-g10=native 8086:56a0=native 12.55.8=native lnl-m=jit
    doctor inspect --json --target DG2@25.18 dg2.fat
    expect_json '.binaries[0].targets | length == 1 and .[0].other_variants["dg2-g11"] == "jit"'
    doctor inspect --target dg3 dg2.fat
    expect_status 2
    expect_text 'unknown target "dg3"' err
    doctor inspect --target dg2@new dg2.fat
    expect_status 2
}

test_a_folder_is_searched_and_other_files_are_passed_over() {
    begin
    mkdir -p lib/deeper empty
    library lib/deeper/libk.so.1 dg2.fat,kernels=scale
    ln -s deeper/libk.so.1 lib/libk.so
    ln -s . lib/loop
    ln -s missing lib/dangling
    mkfifo lib/pipe
    cp scale.spv scale.cl "$DOCTOR" lib
    ar rc lib/static.a "$DOCTOR"
    doctor inspect --json --target dg2 lib/ empty "$DOCTOR"
    expect_status 0
    expect_json '[.binaries[] | [.path, .images]][:3] ==
        [["lib/deeper/libk.so.1", 1], ["lib/scale.spv", 1], ["empty", 0]]'
    head -c 2000 lib/libk.so >lib/cut.so
    doctor inspect --json --target dg2 lib
    expect_status 2
    expect_json '[.binaries[].images] == [0, 1, 1] and (.binaries[0].error | test("truncated"))'
    expect_refusal lib/pipe "not a regular file"
    expect_refusal missing "No such file"
    expect_refusal scale.cl "not an ELF file"
}

test_truncated_files_are_refused() {
    begin
    local file
    library lib.so dg2.fat
    for file in lib.so dg2.fat dg2.bin scale.spv; do
        head -c -4 "$file" >shorter
        expect_refusal shorter truncated
        head -c 40 "$file" >shorter
        expect_refusal shorter truncated
    done
    zstd -q dg2.fat -c | head -c -20 >cut.zst
    library lib.so --no-table cut.zst
    expect_refusal lib.so "image 0: truncated"
    library lib.so cut.zst
    expect_refusal lib.so "image 0: truncated"
}

test_headers_that_lie_are_refused() {
    begin
    zstd -q dg2.fat
    while read -r problem images; do
        # shellcheck disable=SC2086 # several words
        library lib.so $images
        expect_refusal lib.so "${problem//_/ }"
    done <<END
its_section_has dg2.fat,listed=-1
outside_the_file dg2.fat,start=0x10000000
by_its_descriptor dg2.fat,listed=100
zstd_frame_says dg2.fat.zst,listed=7
outside_their_section dg2.fat,end=-16
overlap --no-table dg2.bin,end=900 dg2.fat
overlap --no-descriptors dg2.bin,listed=900 dg2.fat
nothing_lists --no-descriptors --no-table dg2.fat
no_fat_binary scale.cl
END
    cp dg2.fat lying.fat
    overwrite lying.fat 56 9999999999
    expect_refusal lying.fat "claims 9999999999 bytes"
    overwrite dg2.bin 68 '\xff\xff\xff\xff'
    expect_refusal dg2.bin "note of its zebin"
    overwrite scale.spv 20 '\0\0\0\0'
    expect_refusal scale.spv "SPIR-V instruction"
}

test_decompression_bombs_are_refused() {
    begin
    head -c 400M /dev/zero | zstd -q --stream-size=419430400 >declared.zst
    head -c 400M /dev/zero | zstd -q >undeclared.zst
    head -c 20M /dev/zero >filler
    offload fat 64.12.55.8=dg2.bin pad_0=filler | zstd -q >padded.zst
    local image
    for image in declared.zst undeclared.zst padded.zst,copies=50; do
        library lib.so "$image"
        expect_refusal lib.so "decompression bomb"
    done
}

test_the_report_is_bounded_and_names_stay_text() {
    begin
    local name
    name="\\033[31m$(printf 'k%.0s' {1..900})"
    library lib.so "wide.spv,target=spir64,aspects=6,copies=300,kernels=$name"
    doctor inspect --json lib.so
    expect_json '.binaries[0] | .fp64_count == 300 and (tojson | length) < 100000'
    doctor inspect lib.so
    reject_text $'\033'
    expect_text "and 297 more"
}

test_a_saved_report_keeps_its_verdict() {
    begin
    local pair
    for pair in dg2=0 lnl=1; do
        doctor inspect --target "${pair%=*}" -o saved.json dg2.bin
        doctor show saved.json
        expect_status "${pair#*=}"
        expect_text "dg2.bin: 1 image"
    done
}

test_the_deadline_stops_the_reading() {
    begin
    doctor inspect --json --timeout 0.000001 --target dg2 dg2.fat
    expect_status 3
    expect_json '.verdict == "inconclusive" and .binaries[0].stopped != null'
}

run_tests
