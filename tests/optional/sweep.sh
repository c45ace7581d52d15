#!/bin/bash
# The thorough form of tests/e2e/sweep.sh: every single call of a quick check, and the middle
# and last call to each function in a standard check.
#   BUILD_DIR=build bash tests/optional/sweep.sh [test_name...]
# shellcheck source=tests/lib/e2e.sh
. "$(dirname "$0")/../lib/e2e.sh"
# shellcheck source=tests/lib/drivers.sh
. "$SOURCE_DIR/tests/lib/drivers.sh"
# shellcheck source=tests/lib/sweep.sh
. "$SOURCE_DIR/tests/lib/sweep.sh"

sweep_three_ways() {
    local action wrong=0
    for action in fail abort hang; do
        sweep "$action" "$@" <calls || wrong=1
    done
    return "$wrong"
}

test_every_call_of_a_quick_check() {
    local SWEEP_DECISIVE=1 command=(check --level quick --no-bench --backend level-zero)
    use_test_driver
    visits "${command[@]}" | awk '{for (i = 1; i <= $2; i++) print $1, i}' >calls
    sweep_three_ways "${command[@]}"
}

test_calls_throughout_a_standard_check() {
    local command=(check --no-bench --backend level-zero)
    use_test_driver
    visits "${command[@]}" | awk '{print $1, int(($2 + 1) / 2); print $1, $2}' | sort -u >calls
    sweep_three_ways "${command[@]}"
}

run_tests
