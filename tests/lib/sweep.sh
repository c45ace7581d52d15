# shellcheck shell=bash
# Runs the program once for each fault of a list, on the test driver, and checks what must always
# hold. Source this after drivers.sh.

SWEEP_DEADLINE=120 # for --timeout; a step's own deadline should end every hang long before
SWEEP_GRACE=60

# Calls that may return an error without casting doubt on any result: tidying up, and questions
# whose answers only add detail. A crash or a hang in them is never harmless.
failure_is_harmless() {
    case $1 in
    ze*Destroy | zeModuleBuildLogGetString | zeDevicePciGetPropertiesExt) true ;;
    zeDriverGetExtensionFunctionAddress | zeIntelGetDriverVersionString) true ;;
    zeDeviceGetProperties) [ "$2" -gt 1 ] ;; # the later visits ask for extensions
    *) false ;;
    esac
}

# visits ARGUMENTS...: a healthy run's Level Zero calls, as lines of "CALL COUNT".
visits() {
    rm -f driver.log
    doctor "$@" --json
    expect_json '.verdict == "healthy"' >&2
    grep '^ze' driver.log | sort | uniq -c | awk '{print $2, $1}'
}

# try_fault ACTION CALL VISIT ARGUMENTS..., in a directory of its own.
# shellcheck disable=SC2034,SC2154 # wrapper and status belong to e2e.sh
try_fault() {
    local action=$1 call=$2 visit=$3 options=(--json --timeout "$SWEEP_DEADLINE")
    shift 3
    mkdir "$action-$call-$visit" && cd "$action-$call-$visit" || exit 1
    export TEST_DRIVER_LOG=$PWD/driver.log
    inject "$action" "at=$call" "nth=$visit"
    wrapper=(timeout --kill-after 5 $((SWEEP_DEADLINE + SWEEP_GRACE)))

    # On a loaded machine an honest step may miss a short deadline before the hang is reached.
    for step_timeout in 1 4 16; do
        [ "$action" != hang ] || options+=(--step-timeout "$step_timeout")
        doctor "$@" "${options[@]}"
        ! grep -q '^fault ' driver.log || break
    done

    expect_text "fault $call" driver.log
    reject_text misuse driver.log
    [ "$status" = 0 ] || [ "$status" = 1 ] || fail "exit status $status"
    if [ "$action" = fail ] && failure_is_harmless "$call" "$visit"; then
        expect_json '.verdict == "healthy"'
    else
        # Newer loaders list the devices themselves, inside zeInit.
        local named=$call
        [[ $call != ze@(Driver|Device)Get?(Properties) ]] || named+="|zeInit"
        expect_json ".verdict != \"healthy\" and (.findings | length > 0) and
            ([.probes[] | .last_call, .detail] + [.facts[\"level_zero.error\"].value] |
             any(. // \"\" | test(\"$named\")))"
        [ -z "${SWEEP_DECISIVE:-}" ] || expect_status 1
    fi
}

# sweep ACTION ARGUMENTS... <"CALL VISIT" lines. With SWEEP_DECISIVE set, the verdict must be broken.
sweep() {
    local action=$1 call visit runs=0 at_once=2
    shift
    [ "$action" != hang ] || at_once=8 # they mostly wait
    while read -r call visit; do
        while [ "$(jobs -rp | wc -l)" -ge "$at_once" ]; do
            wait -n || true
        done
        (try_fault "$action" "$call" "$visit" "$@" && touch passed) \
            >"$action-$call-$visit.log" 2>&1 </dev/null &
        runs=$((runs + 1))
    done
    wait
    [ "$runs" -gt 0 ] || fail "there was nothing to sweep"

    local log missed=0
    for log in "$action"-*.log; do
        [ -f "${log%.log}/passed" ] || { echo "${log%.log}: $(cat "$log")" && missed=$((missed + 1)); }
    done
    rm -rf "$action"-*
    echo "$action: $missed of $runs runs went wrong"
    [ "$missed" = 0 ]
}
