# shellcheck shell=bash
# The end-to-end harness. A test file sources this, defines test_* functions and calls run_tests.
# Each test runs in a subshell under "set -e", in an empty directory that is also its home.
# By hand: BUILD_DIR=build bash tests/e2e/FILE.sh [test_name...]

SOURCE_DIR=${SOURCE_DIR:-$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)}
BUILD_DIR=$(cd "${BUILD_DIR:-$SOURCE_DIR/build}" && pwd)
DOCTOR=$BUILD_DIR/xpu-doctor
PYTHON=/usr/bin/python3 # the distribution's, which has the distribution's modules
SKIPPED=77
requested_tests=("$@")

# Words put before the program, such as (umockdev-run -d machine --).
wrapper=()

# doctor ARGUMENTS...: sets $status and fills ./out and ./err. A JSON report on stdout is kept,
# to be validated against the schema.
doctor() {
    status=0
    "${wrapper[@]}" "$DOCTOR" "$@" >out 2>err || status=$?
    if grep -qE 'ERROR: (Address|Leak)Sanitizer|: runtime error: ' out err; then
        fail "a sanitizer complained"
    fi
    if head -c 40 out | grep -q '"schema_version"'; then
        cp out "$(mktemp "$scratch/reports/$current_test.XXXXXX")"
    fi
}

fail() {
    echo "FAILED: $*"
    [ ! -s err ] || { echo "stderr:" && head -c 3000 err; }
    [ ! -s out ] || jq -c '{verdict, findings: [.findings[] | [.id, .severity, .certainty]]},
        (.probes[] | [.id, .device, .backend, .variant, .status, .stage, .detail])' out \
        2>/dev/null || head -c 3000 out
    exit 1
}

skip() {
    echo "$*"
    exit "$SKIPPED"
}

# wait_until COMMAND...: for something that another process is about to do.
wait_until() {
    for _ in $(seq 600); do
        ! "$@" || return 0
        sleep 0.1
    done
    fail "still not true after a minute: $*"
}

expect_status() {
    [ "$status" = "$1" ] || fail "exit status $status, not $1"
}

# expect_json FILTER [FILE]: the jq filter must yield true.
expect_json() {
    [ "$(jq "$1" "${2:-out}")" = true ] || fail "not true: $1"
}

# expect_text TEXT [FILE], and its opposite.
expect_text() {
    grep -qF -- "$1" "${2:-out}" || fail "${2:-out} lacks: $1"
}

reject_text() {
    [ -f "${2:-out}" ] || fail "there is no ${2:-out}"
    ! grep -qF -- "$1" "${2:-out}" || fail "${2:-out} has: $1"
}

expect_first_finding() {
    expect_json ".findings[0].id == \"$1\""
}

expect_no_warning() {
    expect_json 'all(.findings[]; .severity == "note")'
}

reports_conform_to_the_schema() {
    "$PYTHON" "$SOURCE_DIR/tests/lib/validate.py" "$SOURCE_DIR/schemas/report.schema.json" \
        "$scratch"/reports/*
}

run_one_test() {
    local result
    current_test=$1
    mkdir "$scratch/$1"
    (
        set -eE
        trap 'echo "FAILED: ${BASH_SOURCE[0]##*/}:$LINENO: $BASH_COMMAND"' ERR
        cd "$scratch/$1"
        export HOME=$PWD
        "$1"
    ) >"$scratch/log" 2>&1 </dev/null
    result=$?
    tests_run=$((tests_run + 1))
    case $result in
    0) echo "ok $tests_run - $1" ;;
    "$SKIPPED") echo "ok $tests_run - $1 # SKIP $(tail -n 1 "$scratch/log")" ;;
    *)
        echo "not ok $tests_run - $1"
        sed 's/^/# /' "$scratch/log"
        tests_failed=1
        ;;
    esac
}

run_tests() {
    local name
    # Whatever steers the stack or the output on the developer's machine must not reach a test.
    for name in $(compgen -e); do
        case $name in
        ZE* | NEO* | SYCL* | ONEAPI* | OCL_* | GITHUB_* | XDG_* | CONDA* | VIRTUAL_ENV | NO_COLOR | \
            SETVARS* | COLUMNS | *_proxy | *_PROXY) unset "$name" ;;
        esac
    done
    scratch=$(mktemp -d)
    trap 'chmod -R u+rwX "$scratch"; rm -rf "$scratch"' EXIT
    chmod 755 "$scratch"
    mkdir "$scratch/reports"
    tests_run=0 tests_failed=0
    [ ${#requested_tests[@]} != 0 ] || mapfile -t requested_tests < <(compgen -A function test_)
    for name in "${requested_tests[@]}"; do
        run_one_test "$name"
    done
    [ -z "$(ls "$scratch/reports")" ] || run_one_test reports_conform_to_the_schema
    echo "1..$tests_run"
    return "$tests_failed"
}
