#!/bin/bash
# What is read from the bus, the kernel and the system, on invented machines.
# shellcheck disable=SC2119 # the helpers' arguments are optional
# shellcheck source-path=SCRIPTDIR/../lib
. "$(dirname "$0")/../lib/e2e.sh"
. "$SOURCE_DIR/tests/lib/drivers.sh"
. "$SOURCE_DIR/tests/lib/machine.sh"
. "$SOURCE_DIR/tests/lib/facts.sh"

CARD=0000:03:00.0 SECOND=0000:07:00.0 IGPU=0000:00:02.0

# program NAME LINE: a stand-in on PATH.
program() {
    mkdir -p bin
    printf '#!/bin/sh\n%s\n' "$2" >"bin/$1"
    chmod +x "bin/$1"
    at_launch "PATH=$PWD/bin:\$PATH"
}

test_each_declared_fact_has_a_source_or_a_reason() {
    machine
    card 03 56a0
    mkdir -p env/{bin,lib/python3.11/site-packages}
    touch env/{pyvenv.cfg,bin/python}
    examine --python env
    jq -s add "$SOURCE_DIR"/known-issues/facts/{machine,python}.json >own.json
    jq -s add "$SOURCE_DIR"/known-issues/facts/*.json >all.json
    jq --slurpfile own own.json --slurpfile all all.json '
        def pattern: "^" + (gsub("\\."; "\\.") | gsub("\\*"; ".+")) + "$";
        (.facts + .devices[0].facts) as $facts | ($all[0] | keys | map(pattern) | join("|")) as $known
        | [($own[0] | keys[] | pattern as $p | select(any($facts | keys[]; test($p)) | not)),
           ($facts | keys[] | select(test($known) | not)),
           ($facts | to_entries[] | select(.value | .source // .missing | not) | .key)]' out >faults
    [ "$(cat faults)" = "[]" ] || fail "$(cat faults)"
}

test_a_card_is_read_in_full() {
    machine 6.14.0-27-generic
    card 03 e20b driver=xe bar=256M lanes=4
    file_is "$GPU_SYSFS/resource2_resize" 0000000000007f00
    file_is "$GPU_SYSFS/tile0/gt0/engines/ccs/job_timeout_ms" 5000
    file_is /lib/firmware/xe/bmg_guc_70.bin.zst ""
    examine
    expect_json '.devices[0] | .pci_id == "8086:e20b" and (.name | contains("B580"))'
    expect_fact kernel.version '. == "6.14.0-27-generic"'
    expect_fact os.id '. == "ubuntu"'
    expect_fact os.like '. == ["debian"]'
    expect_fact os.container '. == null'
    expect_fact dri.links "any(. == \"pci-$CARD-render -> renderD128\")"
    expect_device_fact $CARD driver '. == "xe"'
    expect_device_fact $CARD render_node '. == "/dev/dri/renderD128"'
    expect_device_fact $CARD small_bar .
    expect_device_fact $CARD bar_bytes '. == 268435456'
    expect_device_fact $CARD bar_max_bytes '. == 17179869184'
    expect_device_fact $CARD link_width '. == 4'
    expect_device_fact $CARD link_speed '. == 16'
    expect_device_fact $CARD link_max_width '. == 16'
    expect_device_fact $CARD slot_max_width '. == 4'
    expect_device_fact $CARD hang_timeout_ms '. == 5000'
    expect_device_fact $CARD guc_file_present .
}

test_a_card_without_its_bridges_has_no_known_link() {
    machine
    gpu $CARD 56a0
    pci_link 2.5 1 2.5 1
    examine
    expect_unknown device.link_width "upstream port"
    expect_device_fact $CARD small_bar .
    expect_device_fact $CARD guc_file_present not
}

test_a_middling_bar_is_judged_by_the_memory() {
    use_test_driver "56a0 memory_mib=16000" "56a0 memory_mib=8000 address=$SECOND"
    machine
    for bus in 03 07; do
        card $bus 56a0 bar=8G
        file_is "$GPU_SYSFS/resource2_resize" 7f00
    done
    examine
    expect_device_fact $CARD small_bar .
    expect_device_fact $SECOND small_bar not
}

test_neighbours_and_gpus_newer_than_the_tables() {
    machine
    igpu fff0 driver=xe
    npu
    card 03 fff1 driver=xe bar=256M
    gpu 0000:00:10.0 fff2 driver=xe
    gpu 0000:00:11.0 2684 vendor=10de driver=nvidia
    examine
    expect_json '[.devices[].id] == ["0000:00:02.0", "0000:00:10.0", "0000:03:00.0"]'
    expect_fact npu.present .
    expect_device_fact $IGPU small_bar not
    expect_device_fact $CARD small_bar .
    expect_json '.devices[1].facts["device.small_bar"] | has("missing")'
    expect_device_fact 0000:00:11.0 intel not
}

test_gpus_set_aside_for_virtual_machines_are_unassigned() {
    machine
    card 03 56a0 driver=vfio-pci
    gpu 0000:00:10.1 56c0 driver=
    echo "L: physfn=../0000:00:00.0" >>"$MACHINE/devices"
    igpu 64a0 driver=
    examine
    expect_device_fact $CARD withheld_by '. == "vfio"'
    expect_device_fact 0000:00:10.1 assigned not
    expect_device_fact 0000:00:10.1 small_bar not
    expect_device_fact $IGPU assigned .
}

test_a_container_is_given_some_of_the_gpus() {
    machine
    in_container
    card 03 56a0 node=withheld
    card 07 56a0
    examine
    expect_fact os.container '. == "docker"'
    expect_device_fact $CARD withheld_by '. == "container"'
    expect_device_fact $SECOND assigned .
    expect_unknown device.guc_file_present "out of sight"
}

test_a_node_passed_in_under_another_name_keeps_its_gpu() {
    machine
    in_container
    card 03 56a0
    card 07 56a0
    for stem in dri/ .node/dri_; do
        at_launch "mv \"\$UMOCKDEV_DIR\"/dev/${stem}renderD{129,128}"
    done
    examine
    expect_device_fact $CARD assigned not
    expect_device_fact $SECOND render_node '. == "/dev/dri/renderD128"'
    expect_device_fact $SECOND assigned .
    expect_fact dri.links "any(test(\"$SECOND-render.*missing\"))"
}

test_sandboxes() {
    machine
    NIX_BUILD_TOP=/run/user/1000 examine
    expect_fact os.sandbox '. == null'
    SNAP=/snap/blender/1 examine
    expect_fact os.sandbox '. == "snap"'
    file_is /.flatpak-info ""
    examine
    expect_fact os.sandbox '. == "flatpak"'
}

test_a_mask_hides_a_gpu() {
    use_test_driver 56a0 "56a0 address=$SECOND"
    machine
    card 03 56a0
    card 07 56a0
    ZE_AFFINITY_MASK=1 examine
    expect_device_fact $CARD withheld_by '. == "mask"'
    expect_device_fact $SECOND assigned .
    ZE_AFFINITY_MASK=2 examine
    expect_fact mask.hides_gpus .
    ZE_AFFINITY_MASK=gpu examine
    expect_fact mask.valid not
}

test_a_selector_is_held_against_what_the_drivers_list() {
    use_test_driver
    ONEAPI_DEVICE_SELECTOR=level_zero:0 examine
    expect_fact selector.hides_gpus not
    ONEAPI_DEVICE_SELECTOR=level_zero:1 examine
    expect_fact selector.hides_gpus .
    ONEAPI_DEVICE_SELECTOR=opencl:gpu examine
    expect_fact selector.hides_gpus not
    expect_fact selector.hides_level_zero .
    ONEAPI_DEVICE_SELECTOR=level_zero:gpu:0 examine
    expect_fact selector.valid not
    expect_fact selector.problem 'contains("more than one colon")'
}

test_a_user_outside_the_group_has_no_access() {
    machine
    card 03 56a0
    as_user
    examine
    expect_fact user.root not
    expect_device_fact $CARD node_access not
    expect_device_fact $CARD assigned .
}

test_wsl_has_no_pci_gpu() {
    machine 5.15.167.4-microsoft-standard-WSL2
    in_wsl
    examine
    expect_fact os.kind '. == "wsl2"'
    expect_fact os.wsl_libraries .
    expect_fact dri.present not
    expect_json '.devices == []'
}

test_no_pci_bus_is_no_error() {
    machine
    hide /sys/bus/pci
    examine
    expect_fact pci.readable not
}

test_a_fault_in_libpci_costs_only_its_facts() {
    machine
    card 03 56a0
    file_is "$GPU_SYSFS/resource" garbage
    failures='.[0] | contains("Syntax error")' examine
    expect_fact pci.readable not
    expect_fact os.id '. == "ubuntu"'
}

test_a_file_that_never_answers_is_given_up() {
    machine
    card 03 56a0
    at_launch "rm \"\$UMOCKDEV_DIR$GPU_SYSFS/resource\"; mkfifo \"\$UMOCKDEV_DIR$GPU_SYSFS/resource\""
    failures='.[0] | contains("did not finish")' examine
    expect_fact package_manager '. == "dpkg"'
}

test_only_listed_settings_are_recorded() {
    machine
    boot_parameters cryptkey=hunter2 xe.force_probe=56a0 pci=realloc
    file_is /sys/module/i915/parameters/enable_hangcheck N
    file_is /etc/modprobe.d/gpu.conf "# blacklist xe" "blacklist i915" "options wifi key=hunter2"
    API_TOKEN=hunter2 NEO_FP64_EMULATION=1 NIX_BUILD_TOP=/build examine
    reject_text hunter2
    expect_fact kernel.parameters '. == ["xe.force_probe=56a0", "pci=realloc"]'
    expect_fact kernel.xe.force_probe '. == "56a0"'
    expect_fact kernel.i915.enable_hangcheck '. == "N"'
    expect_fact kernel.modprobe '. == ["blacklist i915"]'
    expect_fact env.NEO_FP64_EMULATION '. == "1"'
    expect_fact env.ZE_AFFINITY_MASK '. == null'
    expect_fact os.sandbox '. == "nix-build"'
}

test_the_journal_stands_in_for_a_closed_kernel_log() {
    machine
    card 03 e20b driver=xe
    program journalctl 'exit 1'
    examine
    expect_unknown device.wedged "shows this user no kernel lines"
    program journalctl "echo 'xe $CARD: CRITICAL: Xe has declared device $CARD as wedged.'"
    examine
    expect_device_fact $CARD wedged .
    kernel_log "xe $CARD: [drm] GT0: reset done"
    examine
    expect_device_fact $CARD wedged not
    expect_json "[.messages[] | select(.source == \"kernel-log\") | .device] == [\"$CARD\"]"
}

test_only_lines_after_the_cursor_belong_to_a_probe() {
    use_test_driver "e20b"
    inject fail at=spirv-build
    machine
    card 03 e20b driver=xe
    program journalctl "case \$* in *--since*) age=new ;; *) age=old ;; esac; echo xe $CARD: \$age"
    doctor probe jit --json
    expect_json '[.messages[] | select(.text | startswith("xe ")) | [.source, .text[-3:]]]
        == [["kernel-log", "old"], ["probe-kernel-log", "new"]]'
    kernel_log "xe $CARD: old"
    doctor probe jit --json
    expect_json '[.messages[] | select(.text | startswith("xe ")) | .source] == ["kernel-log"]'
}

test_a_holder_is_named_and_its_memory_counted_once() {
    machine
    card 03 e20b driver=xe
    card 07 e20b driver=xe
    # A real process, whose files under /proc are replaced.
    file_is /proc/$$/comm trainer
    mkdir "$MACHINE/root/proc/$$/fd"
    hide /proc/$$
    for fd in 7 8; do
        ln -s /dev/dri/renderD128 "$MACHINE/root/proc/$$/fd/$fd"
        file_is /proc/$$/fdinfo/$fd "drm-client-id: 4" "drm-pdev: $CARD" "drm-resident-vram0: 2 MiB"
    done
    examine
    expect_device_fact $CARD holders ". == [\"trainer (pid $$)\"]"
    expect_device_fact $CARD memory_in_use_bytes '. == 2097152'
    expect_device_fact $SECOND holders '. == null'
}

# A loader whose own name gives a less exact version than its package.
packaged_loader() {
    machine
    shared_library "$MACHINE/root/opt/ze/libze_loader.so.1.21.0" ""
    machine_env LD_LIBRARY_PATH=/opt/ze
    hide_libraries libze_loader # the host's would give its own version
}

test_dpkg_speaks_only_for_its_own_files() {
    packaged_loader
    package libze1 1.21.9-1~24.04
    examine
    expect_fact package.libze1 '. == "1.21.9-1~24.04"'
    expect_fact package.intel-opencl-icd '. == null'
    expect_fact loader.version '. == "1.21.0"'
    file_is /var/lib/dpkg/info/libze1:amd64.list /opt/ze /opt/ze/libze_loader.so.1.21.0
    examine
    expect_fact loader.version '. == "1.21.9"'
}

test_a_nix_store_path_gives_the_version() {
    machine
    local store=/nix/store/0abc-intel-compute-runtime-25.18.33578.6-drivers/lib
    shared_library "$MACHINE/root$store/libze_intel_gpu.so.1.6.0" ""
    machine_env LD_LIBRARY_PATH=$store
    examine
    expect_fact runtime.version '. == "25.18.33578.6"'
}

test_a_library_that_ldconfig_has_not_seen_is_unreachable() {
    machine
    shared_library "$MACHINE/root/usr/local/lib/libigc.so.2.10.8" ""
    examine
    expect_fact library.igc2.path '. == null'
    expect_fact library.igc2.unreachable '. == ["/usr/local/lib/libigc.so.2"]'
}

test_pacman() {
    packaged_loader
    file_is /var/lib/pacman/local/level-zero-loader-1:1.21.9-2/files %FILES% opt/ze/libze_loader.so.1.21.0
    examine
    expect_fact package.level-zero-loader '. == "1:1.21.9-2"'
    expect_fact loader.version '. == "1.21.9"'
}

test_rpm() {
    packaged_loader
    rm "$MACHINE/root/var/lib/dpkg/status"
    program rpm 'case $* in *FILENAMES*) exec echo oneapi-level-zero /opt/ze/libze_loader.so.1.21.0 ;; esac
        echo "package level-zero is not installed"; echo "oneapi-level-zero 1.21.9-1.fc42"; exit 9'
    examine
    expect_fact package.level-zero '. == null'
    expect_fact loader.version '. == "1.21.9"'
    program rpm 'exec sleep 600'
    examine
    expect_unknown package.level-zero "did not finish"
}

run_tests
