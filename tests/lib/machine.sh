# shellcheck shell=bash
# Invents a machine for doctor() to examine. Source it after e2e.sh; call `machine` first.
#
#     machine 6.14.0-27-generic
#     card 03 e20b driver=xe bar=256M
#     doctor list --json
#
# umockdev supplies the PCI bus, sysfs and /dev/dri; tests/machine/overlay.c supplies other files,
# the kernel's release and its log. The machine starts as Ubuntu 24.04 on bare metal, with the
# host's Level Zero and OpenCL loaders and compiler, and with no GPU driver or package.

LIBRARIES=/usr/lib/$(uname -m)-linux-gnu
RENDER_GID=992
CURRENT=25.35.35096.9 # a compute runtime that no known issue names
CC=${CC:-cc}

# machine [KERNEL_RELEASE]
# shellcheck disable=SC2120 # the tests pass it
machine() {
    command -v umockdev-run >/dev/null || skip "umockdev is not installed"
    MACHINE=$PWD/machine
    rm -rf "$MACHINE"
    mkdir -p "$MACHINE"/root/{usr/lib,etc/OpenCL/vendors} "$MACHINE/testbed"
    ln -s usr/lib "$MACHINE/root/lib"
    cp "$BUILD_DIR/tests/machine/overlay.so" "$MACHINE"
    : >"$MACHINE/devices"
    : >"$MACHINE/launch"
    next_node=0
    machine_env MACHINE_ROOT="$MACHINE/root" MACHINE_LIBRARIES="$LIBRARIES" \
        MACHINE_KERNEL="${1:-6.17.0-8-generic}" MACHINE_HIDDEN= \
        ASAN_OPTIONS="${ASAN_OPTIONS:-}:verify_asan_link_order=0"
    hide /.dockerenv /.flatpak-info /run/.containerenv /run/systemd/container /proc/1/environ \
        /var/run/secrets /run/secrets /dev/dxg /dev/kmsg /nix /usr/lib/wsl /etc/modprobe.d /opt/intel /etc/OpenCL \
        /lib/firmware /usr/lib/firmware /var/lib/{dpkg,rpm,pacman} /usr/lib/sysimage \
        {/usr,}/lib{,/*-linux-gnu}/{'libze_intel_*',intel-opencl} /usr/local/lib/'lib[zi][eg]*'
    file_is /proc/sys/kernel/osrelease "${1:-6.17.0-8-generic}"
    file_is /proc/version "Linux version ${1:-6.17.0-8-generic}"
    file_is /proc/1/cgroup 0::/init.scope
    file_is /var/lib/dpkg/status ""
    # Nor may the host's journal stand in for the kernel log.
    mkdir "$MACHINE/bin"
    ln -s /bin/false "$MACHINE/bin/journalctl"
    at_launch "PATH=$MACHINE/bin:\$PATH"
    boot_parameters quiet
    system ubuntu 24.04 debian
    pci_function 0000:00:00.0 8086:a700 060000
    # shellcheck disable=SC2034 # for doctor()
    wrapper=(env -u container -u KUBERNETES_SERVICE_HOST -u WSL_DISTRO_NAME -u LD_LIBRARY_PATH
        umockdev-run -d "$MACHINE/devices" -- bash "$MACHINE/enter" "$MACHINE")
    cat >"$MACHINE/enter" <<'END'
machine=$1 user=()
shift
cp -a "$machine/testbed/." "$UMOCKDEV_DIR"
. "$machine/launch"
[ -d "$UMOCKDEV_DIR/dev/dri" ] || MACHINE_HIDDEN+=:/dev/dri
LD_PRELOAD=$machine/overlay.so:$LD_PRELOAD exec "${user[@]}" "$@"
END
}

# at_launch LINE: shell code to run just before the program, once $UMOCKDEV_DIR exists.
at_launch() {
    echo "$1" >>"$MACHINE/launch"
}

# machine_env NAME=VALUE...
machine_env() {
    at_launch "export $(printf '%q ' "$@")"
}

# hide PATTERN...: the host's files at and below these paths do not exist on the machine.
hide() {
    at_launch "MACHINE_HIDDEN+=$(printf ':%q' "$@")"
}

# file_is PATH LINE...: gives the machine a file. Under /sys, it goes to umockdev.
file_is() {
    local path=$MACHINE/root$1
    [[ $1 != /sys/* ]] || path=$MACHINE/testbed$1
    mkdir -p "${path%/*}"
    printf '%s\n' "${@:2}" >"$path"
}

# system ID VERSION [ID_LIKE]
system() {
    file_is /etc/os-release "ID=$1" "VERSION_ID=\"$2\"" "ID_LIKE=\"${3:-}\"" "PRETTY_NAME=\"$1 $2\""
}

boot_parameters() {
    file_is /proc/cmdline "BOOT_IMAGE=/vmlinuz ro $*"
}

# kernel_log LINE...: appends records, logged a minute after boot. Until then it cannot be read.
kernel_log() {
    mkdir -p "$MACHINE/root/dev"
    printf '4,1,60000000,-;%s\n' "$@" >>"$MACHINE/root/dev/kmsg"
}

# package NAME VERSION [FILE...]: an entry in dpkg's database.
package() {
    printf 'Package: %s\nStatus: install ok installed\nArchitecture: amd64\nVersion: %s\n\n' \
        "$1" "$2" >>"$MACHINE/root/var/lib/dpkg/status"
    file_is "/var/lib/dpkg/info/$1.list" /. "${@:3}"
}

# library FILE NAME [SONAME]: installs a copy of FILE in the machine's library directory.
library() {
    install -D "$1" "$MACHINE/root$LIBRARIES/$2"
    [ $# -lt 3 ] || ln -sf "$2" "$MACHINE/root$LIBRARIES/$3"
}

# no_library PATTERN...: takes away libraries, the host's too.
no_library() {
    local name
    for name; do
        hide "$LIBRARIES/$name" "${LIBRARIES#/usr}/$name"
        find "$MACHINE/root/usr/lib" -name "$name" -delete
    done
}

in_container() {
    file_is /.dockerenv ""
}

# in_wsl: start with `machine RELEASE-microsoft-standard-WSL2`, and add no GPU.
in_wsl() {
    file_is /dev/dxg ""
    file_is /usr/lib/wsl/lib/libdxcore.so ""
    pci_function 4a1b:00:00.0 1414:008e 030200 dxgkrnl
}

# as_user [GROUP_ID]: a real user other than root runs the program. Without the group, that user
# cannot open the render nodes.
as_user() {
    if [ "$EUID" != 0 ]; then
        # Files cannot be given away, so the owner's own permission stands in for the group's.
        [ $# -gt 0 ] || at_launch "chmod 060 \"\$UMOCKDEV_DIR\"/dev/dri/renderD*"
        return
    fi
    # The build tree may be closed to other users.
    cp "$DOCTOR" "$MACHINE/xpu-doctor"
    DOCTOR=$MACHINE/xpu-doctor
    chmod 777 .
    at_launch "chmod 755 \"\$UMOCKDEV_DIR\"; chmod -R a+rwX \"\$UMOCKDEV_DIR/ioctl\""
    at_launch "chgrp $RENDER_GID \"\$UMOCKDEV_DIR\"/dev/dri/renderD*"
    at_launch "user=(setpriv --reuid=65534 --regid=65534 --groups=${1:-65534})"
    file_is /etc/group root:x:0: "render:x:$RENDER_GID:"
}

# pci_function PATH VENDOR:DEVICE CLASS [DRIVER [BAR2_SIZE]]: PATH is below the root bus, such as
# 0000:00:01.0/0000:01:00.0. More of umockdev's lines for it may be appended to $MACHINE/devices.
pci_function() {
    local path=$1 vendor=${2%:*} id=${2#*:} class=$3 driver=${4:-} bar header=00
    local unused='0x0000000000000000 0x0000000000000000 0x0000000000000000\n' resources
    bar=$(numfmt --from=iec "${5:-0}")
    resources=$unused$unused$unused
    [ "$bar" = 0 ] || printf -v resources '0x%016x 0x%016x 0x%016x\\n%s0x%016x 0x%016x 0x%016x\\n' \
        0xfb000000 0xfbffffff 0x140204 "$unused" $((1 << 38)) $(((1 << 38) + bar - 1)) 0x14220c
    [[ $class != 0604* ]] || header=01
    [ ! -s "$MACHINE/devices" ] || echo >>"$MACHINE/devices"
    {
        printf 'P: /devices/pci0000:00/%s\nE: SUBSYSTEM=pci\nE: PCI_SLOT_NAME=%s\n' \
            "$path" "${path##*/}"
        printf 'A: %s\\n\n' "vendor=0x$vendor" "device=0x$id" "class=0x$class" revision=0x08 irq=16 \
            "subsystem_vendor=0x$vendor" subsystem_device=0x1020
        echo "A: resource=$resources$unused$unused$unused$unused"
        printf 'H: config=%s0700000008%s0000%s%098d\n' \
            "${vendor:2}${vendor:0:2}${id:2}${id:0:2}" "${class:4}${class:2:2}${class:0:2}" "$header" 0
        [ -z "$driver" ] || printf 'E: DRIVER=%s\nL: driver=%s\n' "$driver" \
            "../../$(tr -cd / <<<"/$path" | sed 's,/,../,g')bus/pci/drivers/$driver"
    } >>"$MACHINE/devices"
    [ -z "$driver" ] || mkdir -p "$MACHINE/testbed/sys/bus/pci/drivers/$driver"
}

# pci_link SPEED WIDTH MAX_SPEED MAX_WIDTH: of the function last added.
pci_link() {
    printf 'A: %s\\n\n' "current_link_speed=$1 GT/s PCIe" "current_link_width=$2" \
        "max_link_speed=$3 GT/s PCIe" "max_link_width=$4" >>"$MACHINE/devices"
}

# drm_nodes PATH present|withheld: the next cardN and renderDN. Withheld ones are only in sysfs.
drm_nodes() {
    local node name kind minor
    for node in "card$next_node card $next_node" \
        "renderD$((128 + next_node)) render $((128 + next_node))"; do
        read -r name kind minor <<<"$node"
        printf '\nP: /devices/pci0000:00/%s/drm/%s\n' "$1" "$name"
        [ "$2" = withheld ] || echo "N: dri/$name=00"
        printf 'E: SUBSYSTEM=drm\nE: DEVNAME=/dev/dri/%s\nA: dev=226:%s\\n\n' "$name" "$minor"
        echo "L: device=../../../${1##*/}"
        if [ "$2" = withheld ]; then
            hide "/dev/dri/$name"
        else
            at_launch "chmod 660 \"\$UMOCKDEV_DIR/dev/dri/$name\""
            mkdir -p "$MACHINE/testbed/dev/dri/by-path"
            ln -s "../$name" "$MACHINE/testbed/dev/dri/by-path/pci-${1##*/}-$kind"
        fi
    done >>"$MACHINE/devices"
    next_node=$((next_node + 1))
}

# gpu PATH ID [driver=NAME] [bar=SIZE] [vendor=ID] [node=withheld|none]: sets $GPU_SYSFS.
# An empty driver leaves it unbound.
gpu() {
    local path=$1 id=$2 driver=i915 bar=256M vendor=8086 node=present
    [ $# -lt 3 ] || local "${@:3}"
    pci_function "$path" "$vendor:$id" 030000 "$driver" "$bar"
    [[ $path != */* ]] || pci_link 2.5 1 2.5 1
    [[ -z $driver || $driver = vfio-pci || $node = none ]] || drm_nodes "$path" "$node"
    # shellcheck disable=SC2034 # for the tests
    GPU_SYSFS=/sys/devices/pci0000:00/$path
}

# igpu ID [OPTION...]: an integrated GPU at 0000:00:02.0, with gpu()'s options.
igpu() {
    gpu 0000:00:02.0 "$@"
}

# card BUS ID [lanes=N] [OPTION...]: a card at 0000:BUS:00.0, with gpu()'s options and a 16 GiB BAR.
# As on an Arc card, the GPU sits behind the card's own switch, where its link reads x1. The switch
# takes the two buses before BUS, so number cards 03, 07, 0b and so on.
card() {
    local bus=$((16#$1)) lanes=16 port upstream downstream
    [ $# -lt 3 ] || local "${@:3}"
    printf -v port '0000:00:%02x.0' $((3 + bus / 4))
    printf -v upstream '%s/0000:%02x:00.0' "$port" $((bus - 2))
    printf -v downstream '%s/0000:%02x:01.0' "$upstream" $((bus - 1))
    pci_function "$port" 8086:a70d 060400 pcieport
    pci_link 16.0 "$lanes" 16.0 "$lanes"
    pci_function "$upstream" 8086:4fa0 060400 pcieport
    pci_link 16.0 "$lanes" 16.0 16
    pci_function "$downstream" 8086:4fa4 060400 pcieport
    pci_link 2.5 1 2.5 1
    gpu "$downstream/0000:$1:00.0" "$2" bar=16G "${@:3}"
}

npu() {
    pci_function 0000:00:0b.0 8086:643e 120000 intel_vpu
}

# The next two need drivers.sh.

# runtime VERSION [DEVICE...]: installs the test driver as that release of the compute runtime. It
# lists the DEVICEs, which are use_test_driver's, and with none it finds no GPU.
runtime() {
    local release=$1 build devices
    shift
    IFS=. read -r _ _ build _ <<<"$release"
    devices=("${@/%/ version=1.6.$build+${release##*.}}")
    use_test_driver "${devices[@]}"
    [ $# -gt 0 ] || export TEST_DRIVER_DEVICES=
    unset ZE_ENABLE_ALT_DRIVERS
    library "$DRIVER_DIR/driver.so" "libze_intel_gpu.so.1.6.$build" libze_intel_gpu.so.1
    compiler
    package libze-intel-gpu1 "$release-1" "$LIBRARIES/libze_intel_gpu.so.1.6.$build"
}

# compiler: an IGC, where the host has none to lend.
compiler() {
    [ -e "$LIBRARIES/libigc.so.1" ] || library "$DRIVER_DIR/hide.so" libigc.so.1.0.1 libigc.so.1
}

# arc_machine: a sound machine with one Arc A770, for a test to break.
arc_machine() {
    machine
    card 03 56a0
    runtime $CURRENT 56a0
}
