#!/bin/bash
# Usage, output streams, and keeping the help, the manual and the completions in step.
. "$(dirname "$0")/../lib/e2e.sh"
. "$SOURCE_DIR/tests/lib/drivers.sh"

# expect_usage_error WORDS ARGUMENT...
expect_usage_error() {
    doctor "${@:2}"
    expect_status 2
    expect_text "$1" err
    [ ! -s out ] || fail "a usage error printed a result"
}

long_options() {
    grep -oE -- '--[a-z][a-z-]+' | sort -u
}

# in_terminal ARGUMENT...: runs the program on a pseudo-terminal, into ./out.
in_terminal() {
    TERM=xterm "$PYTHON" -c 'import pty, sys; pty.spawn(sys.argv[1:])' "$DOCTOR" "$@" >out
}

test_mistakes_are_named() {
    use_test_driver
    expect_usage_error 'unknown command "chekc"' chekc
    expect_usage_error "unknown option --frobnicate" --frobnicate
    expect_usage_error "unknown option -x" -x
    expect_usage_error "--format needs a value" --format
    expect_usage_error 'not "yaml"' --format yaml
    expect_usage_error contradicts --json --format markdown
    expect_usage_error 'not "soon"' --timeout soon
    expect_usage_error 'not "nan"' --timeout nan
    expect_usage_error 'not "1.5"' gate --expect-gpus 1.5
    expect_usage_error "list has no --waive" list --waive x
    expect_usage_error 'list does not take "extra"' list extra
    expect_usage_error "diff needs GOOD BAD" diff one
    expect_usage_error 'unknown probe "jti"' probe jti
    expect_usage_error "needs --python" probe torch
    expect_usage_error absent/python --python absent/python
    expect_usage_error 'unknown preset "huge"' bench --preset huge
    expect_usage_error 'not "gpu"' --device gpu
    expect_usage_error "there is no device 9" list --device 9
    expect_usage_error "cannot read absent.log" explain absent.log
    expect_usage_error "cannot read absent.log" check --log absent.log
    expect_usage_error "db takes list" db lsit
}

test_a_device_is_chosen_by_index_or_address() {
    use_test_driver 56a0 e20b
    doctor list --json
    expect_json '[.devices[] | [.index, .id, .platform]] == [[0, "0000:03:00.0", "dg2"], [1, "0000:04:00.0", "bmg"]]'
    for which in 1 0000:04:00.0 04:00.0; do
        doctor list --json --device "$which"
        expect_json '[.devices[].id] == ["0000:04:00.0"] and .other_devices[0].id == "0000:03:00.0"'
    done
    doctor list --json --device any
    expect_json '.devices | length == 2'
}

test_without_an_intel_gpu_any_says_what_it_took() {
    use_pocl
    doctor --json --level quick
    expect_status 1
    expect_first_finding no-intel-gpu
    doctor probe init --device any
    expect_status 0
    expect_text "Not an Intel GPU"
}

test_a_cpu_that_is_not_there_is_a_finding() {
    use_no_loaders
    doctor --device cpu --json
    expect_status 1
    expect_first_finding no-cpu-device
    doctor list
    expect_text "not installed, libOpenCL not installed"
}

test_json_is_alone_on_stdout_and_the_same_in_the_file() {
    use_test_driver
    doctor --level quick --no-bench --json -o report.json
    expect_status 0
    cmp out report.json
    [ ! -s err ]
}

test_a_report_that_cannot_be_saved_is_still_printed() {
    echo text >log
    doctor explain log -o absent/report.json
    expect_status 2
    expect_text "cannot write absent/report.json" err
    expect_text Verdict
}

test_a_broken_device_fits_one_screen_and_is_not_benchmarked() {
    use_test_driver
    inject flip at='kernel:*'
    doctor --level quick
    expect_status 1
    expect_text "skipped: the device is broken (gpu-wrong-values)"
    for word in BROKEN Cause Fix "Verdict: broken"; do expect_text "$word"; done
    [ "$(wc -l <out)" -le 36 ] || fail "too long"
    [ "$(wc -L <out)" -le 100 ] || fail "too wide"
}

test_colour_and_progress_are_for_terminals() {
    use_test_driver
    in_terminal probe init
    expect_text $'\e[32m'
    expect_text $'\e[K'
    NO_COLOR=1 in_terminal probe init
    reject_text $'\e[32m'
    doctor probe init
    reject_text $'\e'
    doctor probe init --color
    expect_text $'\e[32m'
    in_terminal probe --color never init
    reject_text $'\e[32m'
}

test_help_manual_and_completions_have_the_same_options() {
    doctor --help
    grep '^  --' out | cut -d' ' -f3 | long_options >expected
    [ "$(wc -l <expected)" -gt 20 ]
    grep -A1 '^\.TP' "$SOURCE_DIR/man/xpu-doctor.1" | sed 's/\\-/-/g' | long_options | diff expected -
    long_options <"$SOURCE_DIR/completions/xpu-doctor" | diff expected -
    long_options <"$SOURCE_DIR/completions/_xpu-doctor" | diff expected -
    sed -n 's/^complete.* -l \([a-z-]*\).*/--\1/p' "$SOURCE_DIR/completions/xpu-doctor.fish" | sort | diff expected -
}

test_help_manual_and_completions_have_the_same_commands() {
    doctor --help
    commands=$(sed -n '/^Commands:/,/^$/s/^  \([a-z]*\).*/\1/p' out | xargs)
    manual=$(sed -n '/^\.SH COMMANDS/,/^\.SH OPT/p' "$SOURCE_DIR/man/xpu-doctor.1" |
        grep -A1 '^\.TP' | awk '/^\.B/ { print $2 }' | xargs)
    [ "$commands" = "$manual" ] || fail "the help has $commands; the manual has $manual"
    for file in "$SOURCE_DIR"/completions/*; do expect_text "$commands" "$file"; done
}

test_the_manual_lists_what_a_trial_may_set() {
    diff <(sed -n 's/^ *{"\([A-Za-z0-9_]*\)", .*/\1/p' "$SOURCE_DIR/src/worker/trial.c" | xargs) \
        <(sed -n '/^\.nf/,/^\.fi/{/^\./d;p}' "$SOURCE_DIR/man/xpu-doctor.1" | xargs)
}

completions_of() {
    trap - ERR # compgen fails when nothing fits
    COMP_WORDS=("$DOCTOR" "$@") COMP_CWORD=$#
    _xpu_doctor
    echo "${COMPREPLY[*]}"
}

test_bash_completes() {
    . "$SOURCE_DIR/completions/xpu-doctor"
    [ "$(completions_of ga)" = gate ]
    [ "$(completions_of gate --wa)" = --waive ]
    [ "$(completions_of list --wa)" = "" ]
    [ "$(completions_of gate --require fore)" = foreach ]
    [ "$(completions_of --format = m)" = markdown ]
    [ "$(completions_of db show no-intel)" = no-intel-gpu ]
}

run_tests
