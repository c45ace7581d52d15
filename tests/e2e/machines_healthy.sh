# shellcheck shell=bash
# Invented machines that look odd and are sound. None may get a warning.
# shellcheck source=tests/lib/e2e.sh
. "$(dirname "$0")/../lib/e2e.sh"
# shellcheck source=tests/lib/drivers.sh
. "$SOURCE_DIR/tests/lib/drivers.sh"
# shellcheck source=tests/lib/machine.sh
. "$SOURCE_DIR/tests/lib/machine.sh"

INTEGRATED="address=0000:00:02.0 type=integrated"

# Without probes nothing is refuted, so "list" is the harder test of the entries.
healthy() {
    doctor list --json "$@"
    expect_no_warning
    doctor check --level quick --no-bench --json "$@"
    expect_status 0
    expect_json '.verdict == "healthy"'
    expect_no_warning
}

expect_note() {
    expect_json "any(.findings[]; .id == \"$1\")"
}

test_arc_card_whose_own_link_reads_x1() {
    arc_machine
    healthy
    expect_json '.devices[0].facts["device.link_width"].value == 16 and .findings == []'
}

test_card_in_a_narrow_slot_gets_a_note() {
    machine
    card 03 56a0 lanes=4
    runtime $CURRENT 56a0
    healthy
    expect_note pcie-link-narrow
}

test_igpu_with_a_256_mib_bar() {
    machine
    igpu 64a0 driver=xe bar=256M
    runtime $CURRENT "64a0 $INTEGRATED"
    healthy
}

test_xe_declines_what_i915_then_takes() {
    machine
    igpu 4680
    kernel_log 'xe 0000:00:02.0: Your graphics device 4680 is not officially supported\x0aby xe driver in this kernel version.' \
        '[drm] Initialized i915 1.6.0 for 0000:00:02.0 on minor 0'
    runtime $CURRENT "4680 $INTEGRATED fp64=absent"
    healthy
    expect_json '.facts["kernel.log_readable"].value'
}

test_wsl2_with_no_pci_gpu_and_no_dev_dri() {
    machine 5.15.167.4-microsoft-standard-WSL2
    in_wsl
    runtime $CURRENT "e20b address=none"
    healthy
    expect_note wsl-no-pci-device
}

test_container_given_one_of_two_cards() {
    machine
    in_container
    card 03 56a0 node=withheld
    card 07 56a0
    runtime $CURRENT "56a0 address=0000:07:00.0"
    healthy
    expect_json '[.devices[].verdict] == ["unassigned", "healthy"]'
}

test_mask_picks_one_of_two_cards() {
    arc_machine
    card 07 56a0
    runtime $CURRENT 56a0 "56a0 address=0000:07:00.0"
    export ZE_AFFINITY_MASK=1
    healthy
    expect_json '[.devices[].verdict] == ["unassigned", "healthy"]'
}

test_two_battlemage_cards_on_versions_that_others_saw_fail() {
    machine
    card 03 e223 driver=xe bar=32G
    card 07 e223 driver=xe bar=32G
    runtime 26.27.39122.12 e223 "e223 address=0000:07:00.0"
    healthy
}

test_nvidia_card_alongside() {
    arc_machine
    card 07 2684 vendor=10de driver=nvidia bar=256M
    healthy
}

test_npu_alongside() {
    machine
    igpu 64a0 driver=xe
    npu
    runtime $CURRENT "64a0 $INTEGRATED" "643e address=0000:00:0b.0 type=npu"
    healthy
    expect_json '.facts["npu.present"].value and (.devices | length) == 1'
}

test_driver_build_0() {
    machine
    igpu 64a0 driver=xe
    use_test_driver "64a0 $INTEGRATED version=1.3.0"
    healthy
}

test_gpu_and_release_newer_than_the_tables() {
    machine 8.1.0
    card 03 fff0 driver=xe
    runtime 29.01.59999.1 fff0
    healthy
}

test_hang_in_last_weeks_kernel_log() {
    arc_machine
    kernel_log 'i915 0000:03:00.0: [drm] GPU HANG: ecode 12:10:85def5fa, in python3 [4211]' \
        'Fence expiration time out i915-0000:03:00.0:python3[4211]:2a!'
    healthy
    expect_note gpu-hang-earlier
}

test_kernel_6_8_with_a_patched_old_runtime() {
    machine 6.8.0-51-generic
    igpu 9a49
    runtime 23.43.27642.40 "9a49 $INTEGRATED"
    healthy
}

test_lunar_lake_on_a_vendors_older_kernel() {
    machine 6.11.0-1006-intel
    igpu 64a0 driver=xe
    runtime $CURRENT "64a0 $INTEGRATED"
    healthy
}

test_cpu_asked_for_on_a_machine_without_intels_software() {
    machine
    card 03 56a0 driver=
    use_only_icd pocl
    no_library 'libze_loader.so*'
    healthy --device cpu
}

run_tests
