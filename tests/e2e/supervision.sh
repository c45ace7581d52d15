#!/bin/bash
# Whatever a driver or the user does, the run ends with a report and leaves nothing behind.
# shellcheck source=tests/lib/e2e.sh
. "$(dirname "$0")/../lib/e2e.sh"
# shellcheck source=tests/lib/drivers.sh
. "$SOURCE_DIR/tests/lib/drivers.sh"
# shellcheck source=tests/lib/machine.sh
. "$SOURCE_DIR/tests/lib/machine.sh"

# Every process that the program starts from here on carries a mark, and scratch goes to ./tmp.
use_marked_driver() {
    use_test_driver "$@"
    mkdir -p tmp
    wrapper=(env "STARTED_BY=$PWD" "TMPDIR=$PWD/tmp")
}

nothing_is_left() {
    ! grep -qszxF "STARTED_BY=$PWD" /proc/[0-9]*/environ && [ -z "$(ls tmp)" ]
}

# eventually COMMAND...: waits for it to succeed, for a minute at most.
eventually() {
    local attempt
    for ((attempt = 0; attempt < 600; attempt++)); do
        ! "$@" || return 0
        sleep 0.1
    done
    fail "never true: $*"
}

# expect_result ID FILTER
expect_result() {
    expect_json "first(.probes[] | select(.id == \"$1\" and .backend == \"level-zero\")) | $2"
}

# fake_ocloc LINE...: a script in ocloc's place, which the aot probe's child starts.
fake_ocloc() {
    mkdir -p bin
    printf '%s\n' '#!/bin/bash' "$@" >bin/ocloc
    chmod +x bin/ocloc
    PATH=$PWD/bin:$PATH
}

test_a_crash_gives_the_signal_the_call_and_stderr() {
    local case
    use_marked_driver
    for case in abort:SIGABRT segfault:SIGSEGV; do
        clear_faults
        inject "${case%:*}" at=zeKernelCreate text=last words
        doctor check --json
        expect_status 1
        expect_result jit ".status == \"crash\" and .signal == \"${case#*:}\" and
            .last_call == \"zeKernelCreate\" and .stderr == \"last words\n\""
        expect_result memory '.status == "pass"'
        expect_result foreach '.status == "skipped" and (.detail | test("crashed"))'
    done
    eventually nothing_is_left
}

test_a_driver_that_calls_exit_has_crashed() {
    local code
    use_test_driver
    for code in 0 3; do
        clear_faults
        inject exit at=zeMemAllocDevice code=$code
        doctor probe memory --json
        expect_status 1
        expect_result memory ".status == \"crash\" and .exit_code == $code and
            .last_call == \"zeMemAllocDevice\""
    done
}

test_a_hang_is_a_timeout_and_the_other_gpu_still_works() {
    use_marked_driver 56a0 e20b
    doctor probe jit --backend level-zero # so that no build below needs the time
    inject hang at=kernel:jit_mix device=0
    doctor probe --level quick --backend level-zero --step-timeout 4 --json
    expect_result jit '.status == "timeout" and .stage == "launch" and
        (.last_call | test("Synchronize"))'
    expect_json '[.devices[].verdict] == ["broken", "healthy"]'
    eventually nothing_is_left
}

test_the_runs_deadline_skips_and_blames_nothing() {
    use_marked_driver
    inject hang at=copy
    doctor check --backend level-zero --timeout 5 --step-timeout 600 --json
    expect_status 3
    expect_result memory '.status == "skipped" and (.detail | test("deadline")) and
        (.last_call | test("Synchronize"))'
    expect_result jit '.status == "skipped" and (.detail | test("deadline"))'
    eventually nothing_is_left
}

test_a_driver_that_dies_or_hangs_while_it_is_loaded() {
    use_test_driver
    inject abort at=load text=no constructor
    doctor check --backend level-zero --json
    expect_status 1
    expect_result init '.signal == "SIGABRT" and .stderr == "no constructor\n" and .last_call'
    expect_first_finding unexplained-failure
    expect_json '.facts["level_zero.state"].value == "crashed" and
        any(.messages[]; .source == "driver" and .text == "no constructor")'

    doctor check --level quick --json # OpenCL now supplies the device
    expect_status 1
    expect_result init '.status == "crash" and .device == "0000:03:00.0"'

    clear_faults
    inject hang at=load
    doctor check --backend level-zero --step-timeout 2 --json
    expect_status 1
    expect_result init '.status == "timeout"'
    expect_json '.facts["level_zero.state"].value == "hung"'
    doctor check --backend level-zero --timeout 1 --json # so nobody knows whether there is a GPU
    expect_status 3
}

test_running_into_a_memory_limit_blames_nothing() {
    use_test_driver
    inject abort at=zeModuleCreate "text=what():  std::bad_alloc"
    wrapper=(prlimit --as=$((1 << 47))) # a limit, but one that even the sanitizers fit in
    doctor probe jit --json
    expect_status 3
    expect_result jit '.status == "skipped" and (.detail | startswith("memory ran out"))'
    [ "$(ulimit -v)" = unlimited ] || return 0
    wrapper=()
    doctor probe jit --json
    expect_status 1
}

# with_destructor STATEMENT: the test driver runs that as its process exits.
with_destructor() {
    printf '#include <%s.h>\n' stdlib unistd >exiting.c
    echo "__attribute__((destructor)) static void unload(void) { $1; }" >>exiting.c
    ${CC:-cc} -shared -fPIC exiting.c -Wl,-z,nodelete,--no-as-needed "$DRIVER_DIR/driver.so" \
        -o exiting.so
    export ZE_ENABLE_ALT_DRIVERS=$PWD/exiting.so
}

test_a_driver_that_dies_or_hangs_while_it_is_unloaded() {
    use_marked_driver
    with_destructor 'abort()'
    doctor probe --level quick --json
    expect_status 0
    expect_json '.verdict == "degraded"'
    expect_result unload '.signal == "SIGABRT" and .last_call == "exit"'

    with_destructor 'for (;;) pause()'
    doctor probe init --backend level-zero --step-timeout 3 --json
    expect_result unload '.status == "timeout"'
    doctor list --json
    expect_status 0
    eventually nothing_is_left
}

test_a_flood_on_stderr_is_cut_to_its_end() {
    use_test_driver
    inject flood at=load mib=64
    inject flood at=zeMemAllocDevice mib=64
    inject abort at=zeMemAllocDevice text=last words
    doctor probe memory --json
    expect_result memory '.stderr | length <= 8192 and startswith("test driver") and
        endswith("last words\n")'
    [ "$(wc -c <out)" -lt 100000 ] || fail "the flood is in the report"
    [ ! -s err ] || fail "the flood came through"

    clear_faults
    inject flood at=zeMemAllocDevice mib=0
    doctor probe memory --backend level-zero --step-timeout 3 --json
    expect_result memory '.status == "timeout"'
}

test_a_drivers_stdout_stays_out_of_the_json() {
    use_test_driver
    inject stdout at='ze*' 'text={"done": {"status": "fail"}}'
    doctor probe memory --json
    expect_status 0
    expect_result memory '.status == "pass" and (.stderr | contains("done"))'
}

# interrupt SIGNAL: sends it while a child and two grandchildren, one in its own session, hang.
interrupt() {
    local pid
    use_marked_driver
    fake_ocloc "setsid sleep 100 &" "touch '$PWD/hanging'" "exec sleep 100"
    rm -f hanging
    # A shell would start a background job with SIGINT ignored.
    env --default-signal "${wrapper[@]}" "$DOCTOR" probe aot >out 2>err &
    pid=$!
    eventually test -e hanging
    ! nothing_is_left || fail "the mark does not find running children"
    kill "-$1" $pid
    status=0
    wait $pid || status=$?
    expect_status $((128 + $(kill -l "$1")))
    eventually nothing_is_left
}

test_no_signal_leaves_a_process_or_a_directory_behind() {
    interrupt INT
    interrupt TERM
    interrupt HUP
    interrupt KILL
}

test_a_child_that_outlives_its_deadline_is_not_waited_for() {
    use_marked_driver
    # With its keeper stopped the child stays, as one that is stuck in the kernel would.
    fake_ocloc "cut -d ' ' -f 4 /proc/\$PPID/stat >'$PWD/keeper'" "kill -STOP \$(cat '$PWD/keeper')" \
        "exec sleep 100"
    wrapper+=(timeout 60)
    doctor probe aot --backend level-zero --step-timeout 5 --json
    kill -CONT "$(cat keeper)"
    expect_json 'any(.probes[]; .status == "timeout" and .last_call == "ocloc")'
    eventually nothing_is_left
}

# Each child asks for the API version once.
test_children_are_reused_until_one_fails() {
    use_test_driver 56a0 56a0 56a0
    doctor probe init memory jit atomics --backend level-zero
    [ "$(grep -cx zeDriverGetApiVersion driver.log)" = 3 ] || fail "three GPUs need three children"
    rm driver.log
    use_test_driver
    inject skip at=copy
    doctor probe init memory jit --backend level-zero
    [ "$(grep -cx zeDriverGetApiVersion driver.log)" = 2 ] || fail "the child whose copies failed was kept"
}

test_children_work_in_private_and_dump_no_core() {
    use_marked_driver
    fake_ocloc "{ pwd; ulimit -c; echo \$NEO_CACHE_DIR; echo \$CUDA_CACHE_PATH; } >'$PWD/seen'"
    ulimit -Sc hard
    NEO_CACHE_DIR=$PWD/users-cache doctor probe aot
    [ "$(grep -c "^$PWD/tmp/xpu-doctor\." seen)" = 3 ] || fail "$(cat seen)"
    grep -qx 0 seen || fail "core files are allowed"

    use_pocl
    doctor probe jit --device cpu
    expect_status 0
    [[ ! -e .cache && ! -e users-cache ]] || fail "a probe wrote to the user's cache"
    eventually nothing_is_left
}

test_relative_paths_in_variables_keep_their_meaning() {
    use_test_driver
    mkdir lib tmp
    ln -s "$DRIVER_DIR/driver.so" lib/gpu.so
    ZE_ENABLE_ALT_DRIVERS=lib/gpu.so OCL_ICD_VENDORS=vendors-pocl TMPDIR=tmp doctor list --json
    expect_json '.facts["level_zero.gpus"].value == 1 and .facts["opencl.gpus"].value == 1'
    ZE_ENABLE_ALT_DRIVERS=gpu.so LD_LIBRARY_PATH=/nowhere:lib doctor list --json
    expect_json '.facts["level_zero.gpus"].value == 1'
}

test_the_report_is_on_disk_before_the_risky_probes() {
    use_test_driver
    fake_ocloc "cp '$PWD/report.json' '$PWD/early.json'"
    doctor probe -o report.json
    expect_json '[.probes[].id] | index("atomics") and (index("aot") or index("foreach") | not)' \
        early.json
    expect_json 'any(.probes[]; .id == "foreach")' report.json
}

test_a_closed_pipe_and_a_full_disk_are_errors() {
    use_marked_driver
    doctor probe memory -o /dev/full
    expect_status 2
    expect_text "No space left on device" err

    status=0
    "${wrapper[@]}" "$DOCTOR" probe memory --json >/dev/full 2>err || status=$?
    expect_status 2

    mkfifo pipe
    # shellcheck disable=SC2094 # the reader exists only so that the writer can open the pipe
    exec 5<>pipe 6>pipe 5<&-
    status=0
    "${wrapper[@]}" "$DOCTOR" probe memory --json >&6 2>err || status=$?
    expect_status 2
    eventually nothing_is_left
}

test_closed_standard_streams_do_not_confuse_the_children() {
    use_test_driver
    "$DOCTOR" probe memory -o report.json <&- >&- 2>&- || true
    expect_json '[.probes[].status] == ["pass"]' report.json
}

test_the_gate_needs_no_home_and_no_temporary_directory() {
    use_pocl
    wrapper=(env -u HOME TMPDIR=/nonexistent)
    doctor gate --device cpu
    expect_status 0
    wrapper=(env HOME=/proc/sys) # read-only even for root
    doctor gate --device cpu
    expect_status 0
}

test_twenty_gates_share_one_cache_and_a_damaged_one_is_dropped() {
    local run pids=()
    use_pocl
    doctor gate --device cpu
    [ "$(ls .cache)" = xpu-doctor ] || fail "the gate's cache is not its own"
    for run in {1..20}; do
        "$DOCTOR" gate --device cpu --json >"run$run" &
        pids+=($!)
    done
    for run in "${pids[@]}"; do
        wait "$run" || fail "one of the runs failed"
    done

    [ -n "$(find .cache -name '*.so' -exec truncate -s 100 {} + -print)" ] || fail "nothing is cached"
    doctor gate --device cpu
    expect_status 0
}

test_sixteen_hanging_gpus_take_one_timeout() {
    local gpus=()
    while [ ${#gpus[@]} -lt 16 ]; do
        gpus+=(56a0)
    done
    use_marked_driver "${gpus[@]}"
    inject hang at=zeContextCreate
    # One after another they would need 80 seconds, and the last would be skipped.
    doctor gate --backend level-zero --step-timeout 5 --timeout 40 --json
    expect_status 1
    expect_json '[.probes[] | select(.status == "timeout").device] | unique | length == 16'
    eventually nothing_is_left
}

test_every_tile_of_a_card_runs_a_kernel() {
    use_test_driver "0bd5 address=0000:29:00.0" "0bd5 address=0000:29:00.0"
    inject flip at=kernel:jit_mix device=1
    doctor gate --backend level-zero --json
    expect_status 1
    expect_json '(.devices | length) == 1 and
        [.probes[] | select(.id == "jit") | [.variant, .status]] == [[null, "pass"], ["tile-1", "fail"]]'
}

test_a_line_that_the_kernel_logs_during_a_probe_is_a_message() {
    machine
    card 03 56a0
    kernel_log "i915 0000:03:00.0: [drm] GPU HANG: ecode 12:1:00000001, in blender [77]"
    use_test_driver
    fake_ocloc "echo '4,2,90000000,-;i915 0000:03:00.0: [drm] Resetting rcs0 for preemption time out' \
        >>'$MACHINE/root/dev/kmsg'"
    doctor probe aot --json
    expect_json '[.messages[] | select(.source == "probe-kernel-log")] |
        length == 1 and .[0].device == "0000:03:00.0" and (.[0].text | contains("Resetting rcs0"))'
}

run_tests
