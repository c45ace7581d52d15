# shellcheck shell=bash
# The GPU stack that a test runs on. Source this after e2e.sh, and call one use_* function in a
# test; calling another replaces it. "make check TESTS=" builds the two helper libraries.
#
#   use_pocl                       no Intel driver; OpenCL has the CPU, and kernels really run
#   use_real_driver dg2|pvc|tgllp  Intel's driver writing a trace: it builds, but executes nothing
#                                  (lnl and bmg too, where the driver is new enough)
#   use_validation_layer           after either Level Zero driver
#   use_no_loaders                 neither the Level Zero loader nor libOpenCL can be found
#   hide_libraries NAME...         the dynamic linker cannot find these, such as libigc
#   use_test_driver [DEVICE...]    tests/driver, in both APIs; kernels really run, on PoCL
#   inject ACTION at=POINT ...     adds a fault to the test driver; clear_faults removes them all
#
# A DEVICE is one word: a PCI device id, then settings. The default is "56a0", an Arc A770.
#   use_test_driver "64a0 address=0000:00:02.0 type=integrated" "e20b version=1.3.27191"
#     address=      0000:03:00.0, 0000:04:00.0 and so on by default; or none
#     version=      API version, build and hotfix; 1.6.33578+15 by default
#     type=         integrated or npu
#     fp64=         native by default; or emulated, unbuildable, poisoned, absent (which the
#                   driver's FP64 emulation variables cure)
#     foreign=      what becomes of ocloc's binaries: they run by default; or refuse, rebuild,
#                   rebuild-quietly
#     subgroups=yes just enough of them for the subgroups probe
#     opencl=no     only Level Zero lists it
#     ip=12.55.8  vendor=0x8086  units=2  memory_mib=8192  max_allocation_mib=4095  text=ITS NAME
# ZE_AFFINITY_MASK counts the GPUs in this order. OpenCL also lists PoCL's CPU.
#
# A POINT is a shell pattern for:
#   load                      the loader is loading the driver
#   zeModuleCreate, ze*, ...  that call is entered
#   spirv-build, native-build, builtin-pointer-build (the shape that the sycl probe has)
#   kernel:NAME, native-launch, indirect-launch, copy
#                             that work runs, which is when the host waits for it
#   opencl-devices            OpenCL lists its devices; no other fault touches OpenCL
# An ACTION is:
#   fail [result=0x7ffffffe]   lose (the device, for the rest of the process)
#   abort   segfault   exit [code=0]   hang   sleep [ms=100]   flood [mib=16, or 0 for ever]
#   stdout   stderr (these only print their text)
#   skip, flip (one bit of the output), wrong (all of it): where work runs
# Any fault may also have:
#   nth=N or from=N   only that visit, or from that visit on; each process counts for itself
#   device=N          only on that device, counted from 0
#   unless=VARIABLE   not where that variable is set
#   text=WORDS        printed first; must come last
#
#   inject abort at=native-launch text=Abort was called
#   inject lose at=indirect-launch
#
# ./driver.log gets a line for each point visited, and "fault POINT" for each fault carried out.
# The directory TEST_DRIVER_KEEP, if that is set, gets each SPIR-V module that is built.

DRIVER_DIR=$BUILD_DIR/tests/driver
ICD_DIR=${ICD_DIR:-/etc/OpenCL/vendors}

# A driver's crash must stay a signal, and a sanitized program must accept a preloaded umockdev.
export ASAN_OPTIONS=handle_segv=0:verify_asan_link_order=0:use_sigaltstack=0${ASAN_OPTIONS:+:$ASAN_OPTIONS}
# Intel's compiler mismatches new and delete, which this program, being C, cannot.
ASAN_OPTIONS+=:new_delete_type_mismatch=0
export LSAN_OPTIONS=suppressions=$SOURCE_DIR/tests/lib/leaks.supp:print_suppressions=0

reset_drivers() {
    unset ZE_ENABLE_ALT_DRIVERS ZE_ENABLE_VALIDATION_LAYER ZE_ENABLE_PARAMETER_VALIDATION \
        OCL_ICD_VENDORS OCL_ICD_PLATFORM_SORT OPENCL_LAYERS LD_AUDIT HIDDEN_LIBRARIES \
        NEOReadDebugKeys SetCommandStreamReceiver AUBDumpCaptureFileName DisableDeepBind \
        ProductFamilyOverride ForceDeviceId HardwareInfoOverride TEST_DRIVER_DEVICES \
        UseAubStream UseBindlessMode UseExternalAllocatorForSshAndDsh \
        EnableTimestampWaitForQueues hidden_libraries
    clear_faults
}

need_helper_library() {
    [ -f "$DRIVER_DIR/$1" ] || fail "$1 is not built: run \"make check TESTS=\""
}

# use_only_icd NAME: the OpenCL loader sees that driver and no other.
use_only_icd() {
    [ -f "$ICD_DIR/$1.icd" ] || skip "the $1 OpenCL driver is not installed"
    mkdir -p "$HOME/vendors-$1"
    cp "$ICD_DIR/$1.icd" "$HOME/vendors-$1"
    export OCL_ICD_VENDORS=$HOME/vendors-$1
}

hide_libraries() {
    local name
    need_helper_library hide.so
    for name; do
        hidden_libraries+="${hidden_libraries:+|}$name"
    done
    export LD_AUDIT=$DRIVER_DIR/hide.so HIDDEN_LIBRARIES="*/@($hidden_libraries).so*"
}

use_no_loaders() {
    reset_drivers
    hide_libraries libze_loader libOpenCL
}

use_pocl() {
    reset_drivers
    use_only_icd pocl
    hide_libraries libze_intel_gpu libze_intel_gpu_legacy1
}

use_real_driver() {
    reset_drivers
    use_only_icd intel
    export NEOReadDebugKeys=1 SetCommandStreamReceiver=1 AUBDumpCaptureFileName=/dev/null
    case $1 in
    dg2) export ForceDeviceId=56a0 HardwareInfoOverride=8x4x16 ;;
    pvc) export ForceDeviceId=0bd5 HardwareInfoOverride=4x16x8 ;;
    tgllp) export ForceDeviceId=9a49 HardwareInfoOverride=1x6x16 ;;
    lnl) export ForceDeviceId=64a0 HardwareInfoOverride=2x4x8 ;;
    bmg) export ForceDeviceId=e20b HardwareInfoOverride=5x4x8 ;;
    *) fail "the real driver cannot play $1" ;;
    esac
    export ProductFamilyOverride=$1
    export DisableDeepBind=1 # AddressSanitizer refuses RTLD_DEEPBIND
    export EnableTimestampWaitForQueues=0 # else OpenCL polls for a timestamp that nothing writes
    # Newer releases need these to start without the simulator's library.
    export UseAubStream=0 UseBindlessMode=0 UseExternalAllocatorForSshAndDsh=0
}

use_validation_layer() {
    export ZE_ENABLE_VALIDATION_LAYER=1 ZE_ENABLE_PARAMETER_VALIDATION=1
}

# shellcheck disable=SC2120 # the arguments are optional
use_test_driver() {
    reset_drivers
    need_helper_library driver.so
    [ -n "${LLVM_SPIRV-unknown}" ] || skip "the test driver needs llvm-spirv"
    use_only_icd pocl
    export ZE_ENABLE_ALT_DRIVERS=$DRIVER_DIR/driver.so OPENCL_LAYERS=$DRIVER_DIR/driver.so
    export OCL_ICD_PLATFORM_SORT=none # sorting would start PoCL before it has the shared cache
    export TEST_DRIVER_CACHE=$DRIVER_DIR/cache TEST_DRIVER_LOG=$PWD/driver.log
    mkdir -p "$TEST_DRIVER_CACHE"
    TEST_DRIVER_DEVICES=$(printf '%s\n' "${@:-56a0}")
    export TEST_DRIVER_DEVICES
}

inject() {
    export TEST_DRIVER_FAULTS+="$*"$'\n'
}

clear_faults() {
    unset TEST_DRIVER_FAULTS
}
