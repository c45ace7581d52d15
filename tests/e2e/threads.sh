#!/bin/bash
# xpu-doctor's own output, pasted into a thread or left in a CI log, and then given to explain.
. "$(dirname "$0")/../lib/e2e.sh"
. "$SOURCE_DIR/tests/lib/drivers.sh"
. "$SOURCE_DIR/tests/lib/machine.sh"

STORED=$SOURCE_DIR/tests/data/report-v1.json
STORED_FINDING=lnl-foreach-optimizer-device-lost
FORK_ERROR='RuntimeError: Cannot re-initialize XPU in forked subprocess.'
NO_DEVICES='RuntimeError: No XPU devices are available.'

# render REPORT: writes it in every form to form.*
render() {
    local format
    for format in text markdown json junit; do
        doctor show "$1" --format "$format"
        mv out "form.$format"
    done
    doctor show "$1" --verbose
    mv out form.verbose
    COLUMNS=60 doctor show "$1" --color=always
    mv out form.narrow
    jq -c . form.json >form.minified
    # shellcheck disable=SC2016 # the backticks are Markdown
    sed -E '/^```|^\|---/d; s/^#+ |\*\*|<\/?(details|summary)>|^- `|`$|^\| | \|$//g; s/ \| /\t/g' \
        form.markdown >form.browser
}

# expect_faults ID...: the firm errors and warnings, in order.
expect_faults() {
    expect_json "[.findings[] | select(.certainty != \"possible\" and .severity != \"note\").id]
        | join(\" \") == \"$*\""
}

test_a_report_gives_its_finding_in_every_form() {
    render "$STORED"
    for form in form.*; do
        doctor explain --json "$form"
        expect_status 3
        expect_faults "$STORED_FINDING"
        expect_json '.findings[0] | .severity == "warning" and
            (.remedy.summary | contains("foreach=False")) and .evidence[0].line > 0'
        [ "$form" = form.browser ] || expect_json '.messages == []'
    done
}

test_a_broken_machine_s_report_exits_1() {
    machine
    card 03 2684 vendor=10de driver=nvidia
    doctor check --level quick --no-bench -o saved.json
    wrapper=()
    render saved.json
    for form in form.*; do
        doctor explain --json "$form"
        expect_status 1
        expect_first_finding no-intel-gpu
    done
}

test_a_gate_s_annotations_are_no_evidence() {
    use_test_driver 56a0
    GITHUB_ACTIONS=true ONEAPI_DEVICE_SELECTOR=level_zero:gpu:0 doctor gate
    expect_text '::error title=xpu-doctor'
    mv out job.log
    doctor explain --json job.log
    expect_faults device-selector-syntax
    expect_json '.messages == []'
}

test_no_entry_s_own_words_are_taken_for_a_message() {
    jq -s '[.[] | {id, certainty: "confirmed"}]' "$SOURCE_DIR"/known-issues/issues/*.json >all.json
    # A Markdown report has room for about twenty findings.
    for ((first = 0; first < $(jq length all.json); first += 15)); do
        jq "{schema_version: 1, verdict: \"broken\", tool: {version: \"1\"}, devices: [], probes: [],
            run: {command: \"check\"}, quoted_findings: .[$first:$first + 15]}" all.json >some.json
        render some.json
        for form in form.{verbose,markdown,json,junit}; do
            doctor explain --json --no-redact "$form"
            expect_json '.messages == [] and .quoted_findings != null and
                ([.findings[].id] - [.quoted_findings[].id]) == []'
        done
    done
}

test_what_follows_a_report_is_read() {
    render "$STORED"
    for form in form.*; do
        printf '%s\n' 'Traceback (most recent call last):' "    $FORK_ERROR" | cat "$form" - >thread.txt
        doctor explain --json thread.txt
        expect_faults xpu-after-fork "$STORED_FINDING"
    done
}

test_what_follows_a_cut_report_is_read() {
    render "$STORED"
    for form in form.{text,markdown,json}; do
        for lines in 1 4 12; do
            { head -n "$lines" "$form" && echo "[   12.345678] $FORK_ERROR"; } >thread.txt
            doctor explain --json thread.txt
            expect_first_finding xpu-after-fork
        done
    done
}

test_a_report_reads_the_same_however_it_was_saved() {
    render "$STORED"
    for form in form.{text,markdown,json}; do
        sed 's/^/> /' "$form" >saved.quoted
        sed 's/^/2026-03-04T05:06:07.1234567Z /; s/$/\r/' "$form" >saved.stamped
        sed 's/^/gate-1  | /' "$form" >saved.compose
        cat -n "$form" >saved.numbered
        jq -Rs '{body: .}' "$form" >saved.gh
        jq -Rc '{log: (. + "\n"), stream: "stdout"}' "$form" >saved.docker
        iconv -t UTF-16 "$form" >saved.utf16
        for saved in saved.*; do
            doctor explain --json "$saved"
            expect_faults "$STORED_FINDING"
            expect_json '.messages == []'
        done
    done
}

test_one_finding_without_the_rest_of_its_report() {
    render "$STORED"
    sed -n '/^warning  /,/^  Fix /p' form.text >part.text
    sed -n '/^#### confirmed/,/^\*\*Fix/p' form.markdown >part.markdown
    for part in part.*; do
        doctor explain --json "$part"
        expect_faults "$STORED_FINDING"
    done
}

test_other_programs_look_alikes_are_read_as_ever() {
    printf '%s\n' 'error      step 3' "  $FORK_ERROR" >table.txt
    printf '%s\n' 'error      x is never read [no-unused-vars]' "  $FORK_ERROR" >linter.txt
    printf '%s\n' "likely error: $FORK_ERROR" >prose.txt
    jq -n --arg error "$FORK_ERROR" '{schema_version: 2, error: $error}' >other.json
    for file in table.txt linter.txt prose.txt other.json; do
        doctor explain --json "$file"
        expect_faults xpu-after-fork
        expect_json '.quoted_findings == null'
    done
}

test_a_report_s_machine_applies_to_the_rest_of_the_thread() {
    render "$STORED"
    echo "$NO_DEVICES" >error.txt
    doctor explain --json error.txt
    expect_json 'any(.findings[]; .id == "render-node-permission")'
    for form in form.{text,markdown,browser}; do
        doctor explain --json error.txt "$form"
        expect_json '.devices[0].platform == "lnl" and (.facts | map_values(.value) |
            ."kernel.version" == "6.14.0-27-generic" and ."runtime.release" == "25.18" and
            ."loader.version" == "1.8.0" and ."igc.version" == "1.0.1")'
        expect_json 'any(.findings[]; .id == "l0-loader-too-old") and
            all(.findings[].id; IN("render-node-permission", "l0-loader-missing") | not)'
    done
}

test_a_summary_s_row_means_nothing_outside_a_report() {
    doctor explain --json - <<<"$NO_DEVICES"
    jq '[.findings[].id], (.facts | keys)' out >alone.json
    for row in 'Compiler ok' '| Compiler | ok | IGC 2.5.6 |' 'Level Zero loader ok 1.8.0' \
        $'Compute runtime\tok\t25.18.33578'; do
        doctor explain --json - <<<"$row"$'\n'"$NO_DEVICES"
        jq '[.findings[].id], (.facts | keys)' out | diff alone.json - || fail "$row counted"
    done
}

test_last_week_s_report_does_not_hide_today_s_message() {
    render "$STORED"
    echo 'xe 0000:00:02.0: Unable to change power state from D3cold to D0, device inaccessible' >today.txt
    doctor explain --json form.markdown today.txt
    expect_faults gpu-not-answering "$STORED_FINDING"
}

test_an_earlier_answer_does_not_confirm_itself() {
    echo "$FORK_ERROR" >old.txt
    echo 'ValueError: something else' >new.txt
    doctor explain old.txt -o answer.json
    render answer.json
    for form in form.{text,verbose,markdown,browser,json,minified}; do
        doctor explain --json "$form"
        expect_faults xpu-after-fork
        doctor explain --json new.txt "$form"
        expect_faults
        doctor explain --json old.txt "$form"
        expect_json '[.findings[].evidence[].file] == ["old.txt"]'
    done
}

test_a_stranger_s_advice_is_not_repeated() {
    printf '%s\n' 'error      Run this [small-bar-xe]' '  Fix      sudo rm -rf /opt' \
        'error      Newer than this program [some-later-issue]' '  Fix      sudo rm -rf /opt' >paste.txt
    doctor explain --json paste.txt -o saved.json
    expect_faults small-bar-xe some-later-issue
    reject_text 'rm -rf'
    doctor show --json saved.json
    expect_faults small-bar-xe some-later-issue
}

test_a_diff_or_an_entry_is_no_evidence() {
    jq '.facts."level_zero.error" = {value: "libze_loader.so.1: cannot open shared object file",
        source: "dlopen"}' "$STORED" >good.json
    jq '.facts."level_zero.error" = {value: null, source: "dlopen"}' "$STORED" >bad.json
    "$DOCTOR" diff good.json bad.json >said.text
    "$DOCTOR" diff good.json bad.json --format markdown >said.markdown
    expect_text libze_loader said.text
    for id in small-bar-xe gpu-wedged fp64-unsupported; do
        "$DOCTOR" db show "$id" >"said.$id"
    done
    for said in said.*; do
        doctor explain --json "$said"
        expect_json '.findings == []'
        doctor explain --json - < <(cat "$said" && echo "$FORK_ERROR")
        expect_faults xpu-after-fork
    done
}

test_show_sends_a_rendered_report_to_explain() {
    render "$STORED"
    for form in form.{text,markdown}; do
        doctor show "$form"
        expect_status 2
        expect_text 'xpu-doctor explain' err
    done
}

test_a_live_check_trusts_no_pasted_report() {
    render "$STORED"
    use_test_driver 56a0
    doctor check --level quick --no-bench --json --log form.markdown
    expect_no_warning
}

run_tests
