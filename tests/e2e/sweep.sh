#!/bin/bash
# The driver fails, crashes and hangs in each Level Zero function in turn, the first time that it is
# called. tests/optional/sweep.sh tries the later calls too.
# shellcheck source=tests/lib/e2e.sh
. "$(dirname "$0")/../lib/e2e.sh"
# shellcheck source=tests/lib/drivers.sh
. "$SOURCE_DIR/tests/lib/drivers.sh"
# shellcheck source=tests/lib/sweep.sh
. "$SOURCE_DIR/tests/lib/sweep.sh"

# Each function is tried under the cheapest of these that calls it. A named probe is decisive.
sweep_first_calls() {
    local probe SWEEP_DECISIVE=1
    use_test_driver
    touch seen
    for probe in init jit memory aot foreach; do
        visits probe "$probe" --backend level-zero >counts
        cut -d ' ' -f 1 counts | { grep -vxFf seen || true; } >new
        [ ! -s new ] || sweep "$1" probe "$probe" --backend level-zero < <(sed 's/$/ 1/' new)
        cat new >>seen
    done

    grep -o 'ze[A-Z][A-Za-z]*)' "$SOURCE_DIR/src/compute/level_zero_loader.h" | tr -d ')' >all
    ! grep -vxFf seen all || fail "those entry points were never tried"
}

test_each_call_fails() {
    sweep_first_calls fail
}

test_each_call_crashes() {
    sweep_first_calls segfault
}

test_each_call_hangs() {
    sweep_first_calls hang
}

run_tests
