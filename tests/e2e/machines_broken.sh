# shellcheck shell=bash
# Invented machines on which no driver lists the GPU. Each must get its own cause first.
# shellcheck source=tests/lib/e2e.sh
. "$(dirname "$0")/../lib/e2e.sh"
# shellcheck source=tests/lib/drivers.sh
. "$SOURCE_DIR/tests/lib/drivers.sh"
# shellcheck source=tests/lib/machine.sh
. "$SOURCE_DIR/tests/lib/machine.sh"

# broken_by ID: that issue leads as a firm error, and no other firm error stands beside it.
broken_by() {
    doctor check --level quick --no-bench --json
    expect_status 1
    expect_json "[.findings[] | select(.severity == \"error\" and .certainty != \"possible\"
        and .symptom_of == null) | .id] | unique == [\"$1\"]"
    expect_first_finding "$1"
}

expect_command() {
    expect_json "any(.findings[0].remedy.commands[]; contains(\"$1\"))"
}

test_no_intel_gpu() {
    machine
    card 03 2684 vendor=10de driver=nvidia
    broken_by no-intel-gpu
}

test_no_intel_gpu_leads_where_nothing_is_installed() {
    machine
    no_library 'libze_loader.so*' 'libOpenCL.so*'
    doctor check --json
    expect_status 1
    expect_first_finding no-intel-gpu
    expect_json 'any(.findings[]; .id == "l0-loader-missing")'
}

test_b580_with_a_small_bar() {
    machine
    card 03 e20b driver=xe bar=256M
    runtime $CURRENT
    broken_by small-bar-xe
    expect_json '.findings[0] | .certainty == "confirmed" and .device == "0000:03:00.0"'
}

test_the_lower_of_two_faults_leads() {
    machine
    card 03 e20b driver=xe bar=256M
    doctor list --json
    expect_json '[.findings[:2][].id] == ["small-bar-xe", "l0-gpu-driver-missing"]'
}

test_a770_with_a_small_bar_on_runtime_25_18() {
    machine
    card 03 56a0 bar=256M
    runtime 25.18.33578.6
    broken_by small-bar-i915-neo-25.18
}

test_card_with_no_driver_bound() {
    machine
    card 03 56a0 driver=
    runtime $CURRENT
    broken_by kernel-driver-not-bound
    expect_command "modprobe i915"
}

test_nomodeset() {
    machine
    boot_parameters nomodeset
    card 03 56a0 driver=
    runtime $CURRENT
    broken_by kernel-driver-disabled
    expect_json 'any(.findings[]; .id == "kernel-driver-not-bound" and .symptom_of != null)'
}

test_blacklisted_xe() {
    machine
    file_is /etc/modprobe.d/local.conf "blacklist xe"
    card 03 e20b driver=
    runtime $CURRENT
    broken_by kernel-driver-disabled
}

test_b580_on_ubuntu_24_04s_first_kernel() {
    machine 6.8.0-51-generic
    card 03 e20b driver=
    runtime $CURRENT
    broken_by kernel-too-old-for-gpu
    expect_command linux-generic-hwe
}

test_meteor_lake_needs_force_probe() {
    machine 6.5.0-44-generic
    igpu 7d55 driver=
    kernel_log 'i915 0000:00:02.0: Your graphics device 7d55 is not properly supported by i915 in this\x0akernel version.'
    runtime $CURRENT
    broken_by kernel-needs-force-probe
    expect_json '.findings[0].remedy.summary | contains("i915.force_probe=7d55")'
}

test_guc_firmware_missing() {
    machine
    system fedora 42
    card 03 56a0
    kernel_log 'i915 0000:03:00.0: [drm] *ERROR* GT0: GuC firmware i915/dg2_guc_70.bin: fetch failed -ENOENT' \
        'i915 0000:03:00.0: [drm] *ERROR* GT0: Failed to initialize GPU, declaring it wedged!'
    runtime $CURRENT
    broken_by guc-firmware-missing
    expect_command "dnf install"
}

test_guc_firmware_too_old() {
    machine
    igpu 64a0 driver=
    kernel_log 'xe 0000:00:02.0: [drm] *ERROR* GT0: Unsupported GuC v70.20.0! v70.29.2 or newer is required'
    runtime $CURRENT
    broken_by guc-firmware-too-old
}

test_wedged_gpu() {
    machine
    card 03 e20b driver=xe
    kernel_log 'xe 0000:03:00.0: [drm] *ERROR* CRITICAL: Xe has declared device 0000:03:00.0 as wedged.'
    runtime $CURRENT
    broken_by gpu-wedged
    expect_json '.findings[0].action == "reset-gpu"'
}

test_card_in_survivability_mode() {
    machine
    card 03 e20b driver=xe node=none
    file_is "$GPU_SYSFS/survivability_mode" Boot
    runtime $CURRENT
    broken_by card-firmware-failed
}

test_card_that_did_not_wake() {
    machine
    card 03 e20b driver=xe
    file_is "$GPU_SYSFS/power/runtime_status" error
    kernel_log 'xe 0000:03:00.0: Unable to change power state from D3cold to D0, device inaccessible'
    runtime $CURRENT
    broken_by gpu-not-answering
    expect_json '.devices[0].facts."device.power_error".value'
    expect_command /sys/bus/pci/drivers/xe/
}

test_card_whose_memory_has_no_address() {
    machine
    card 03 e20b driver= bar=0
    runtime $CURRENT
    broken_by card-memory-unmapped

    # The kernel may keep the size of a window that it could not place.
    machine
    card 03 e20b driver=
    sed -i 's/0x0000004000000000 0x00000043ffffffff/0x0000000000000000 0x00000003ffffffff/' \
        "$MACHINE/devices"
    runtime $CURRENT
    broken_by card-memory-unmapped
}

test_a770_forced_onto_xe() {
    machine
    boot_parameters 'i915.force_probe=!56a0' xe.force_probe=56a0
    card 03 56a0 driver=xe
    runtime $CURRENT
    broken_by dg2-forced-onto-xe
}

test_render_node_denied_to_a_real_user() {
    machine
    card 03 56a0
    runtime $CURRENT
    as_user
    broken_by render-node-permission
    expect_json '.facts["user.root"].value == false'
    expect_command usermod
}

test_the_same_user_in_the_render_group_is_not_blamed() {
    machine
    card 03 56a0
    runtime $CURRENT
    as_user "$RENDER_GID"
    doctor list --json
    expect_json '.devices[0].facts["device.node_access"].value'
    expect_json 'all(.findings[]; .id != "render-node-permission")'
}

test_container_user_without_the_hosts_group() {
    [ "$EUID" = 0 ] || skip "only root can give a node to another group"
    machine
    in_container
    card 03 56a0
    runtime $CURRENT
    as_user
    broken_by container-render-gid
}

test_container_without_dev_dri() {
    machine
    in_container
    card 03 56a0 node=withheld
    runtime $CURRENT
    broken_by container-no-dev-dri
}

test_sandbox_without_the_render_node() {
    machine
    card 03 56a0 node=withheld
    runtime $CURRENT
    broken_by render-node-missing
}

test_only_card_is_reserved_for_a_guest() {
    machine
    card 03 56a0 driver=vfio-pci
    runtime $CURRENT
    broken_by no-gpu-assigned
}

test_affinity_mask_hides_the_gpu() {
    arc_machine
    export ZE_AFFINITY_MASK=1
    broken_by affinity-mask-hides-gpu
}

test_wsl_container_without_dxg() {
    machine 6.6.87.2-microsoft-standard-WSL2
    in_container
    runtime $CURRENT
    broken_by wsl-container-missing-dxg
}

test_wsl_without_a_windows_driver() {
    machine 6.6.87.2-microsoft-standard-WSL2
    runtime $CURRENT
    broken_by wsl-gpu-not-shared
}

test_wsl_without_a_runtime() {
    machine 6.6.87.2-microsoft-standard-WSL2
    in_wsl
    broken_by l0-gpu-driver-missing
}

test_level_zero_driver_missing() {
    machine
    system arch rolling
    card 03 56a0
    broken_by l0-gpu-driver-missing
    expect_command "pacman -S intel-compute-runtime"
}

test_loader_missing_on_a_derivative_of_ubuntu() {
    arc_machine
    system linuxmint 22 "ubuntu debian"
    no_library 'libze_loader.so*'
    broken_by l0-loader-missing
    expect_command "apt install libze1"
}

test_driver_needs_a_library_that_is_gone() {
    machine
    card 03 56a0
    $CC -shared -o libgone.so -x c /dev/null
    $CC -shared -o driver.so -x c /dev/null -L. -Wl,--no-as-needed -lgone
    compiler
    library driver.so libze_intel_gpu.so.1.6.35096 libze_intel_gpu.so.1
    broken_by l0-gpu-driver-unloadable
    expect_json '.findings[0].cause | contains("libgone.so")'
}

test_empty_alt_drivers() {
    arc_machine
    export ZE_ENABLE_ALT_DRIVERS=
    broken_by l0-alt-drivers-broken
}

test_lunar_lake_on_a_2022_runtime() {
    machine
    system debian 12
    igpu 64a0 driver=xe
    runtime 22.43.24595.41
    broken_by neo-too-old-for-gpu
    expect_json '.findings[0].certainty == "likely"'
}

test_coffee_lake_on_a_current_runtime() {
    machine
    igpu 3e92
    runtime $CURRENT
    broken_by legacy-gpu-needs-legacy1
}

test_kernel_6_8_with_a_runtime_from_before_the_fix() {
    machine 6.8.0-31-generic
    igpu 9a49
    runtime 24.05.28454.6
    broken_by kernel-6.8-gtt-size
}

test_kernel_6_8_with_the_backported_fix_is_not_blamed() {
    machine 6.8.0-31-generic
    igpu 9a49
    runtime 23.43.27642.55
    broken_by unexplained-failure
    expect_json 'all(.findings[]; .id != "kernel-6.8-gtt-size")'
}

run_tests
