#!/usr/bin/env bash
# Logs as they reach explain: from files and pipes, huge, re-encoded or unreadable.
# shellcheck source=tests/lib/e2e.sh
. "$(dirname "$0")/../lib/e2e.sh"

MESSAGE='RuntimeError: Required aspect fp64 is not supported on the device'

expect_quoted() {
    expect_status 1
    expect_first_finding fp64-unsupported
    expect_json "any(.messages[]; (.text | contains(\"$MESSAGE\")) and .line == $1 and .count == ${2:-1})"
}

# The limit is on address space, which is never less than the memory in use.
limit_memory() {
    [ -z "${SANITIZER_FLAGS:-}" ] || skip "the sanitizers reserve terabytes"
    wrapper=(prlimit --as=$((64 << 20)))
}

test_a_gigabyte_streams_through_a_pipe() {
    limit_memory
    doctor explain --json - < <(
        yes "$(printf 'step %094d' 0)" | head -n 10000000
        echo "$MESSAGE"
    )
    expect_quoted 10000001
}

test_one_enormous_line_is_quoted_around_the_message() {
    limit_memory
    half() { yes 'lorem ipsum' | head -c 60M | tr '\n' ' '; }
    doctor explain --json - < <(half && printf '%s ' "$MESSAGE" && half)
    expect_quoted 1
    expect_json 'all(.messages[]; .text | length < 1500)'
}

test_powershell_output_is_read_even_from_a_slow_pipe() {
    printf '\xef\xbb\xbfPS> python train.py\r\n%s\r\n' "$MESSAGE" | iconv -f UTF-8 -t UTF-16LE >log
    doctor explain --json - < <(head -c 1 log && sleep 0.2 && tail -c +2 log)
    expect_quoted 2
}

test_the_text_report_quotes_the_line_with_its_number() {
    printf 'start\n[rank0]: \033[31m%s\033[0m\n[rank1]: %s\n' "$MESSAGE" "$MESSAGE" >train.log
    doctor explain train.log
    expect_text 'train.log:2'
    expect_text 'RuntimeError: Required aspect fp64'
    doctor explain --json train.log
    expect_quoted 2 2
}

test_lines_that_are_not_quoted_are_counted() {
    for step in $(seq 40); do
        echo "step $step: RuntimeError: level_zero backend failed with error: 20 (UR_RESULT_ERROR_DEVICE_LOST)"
    done >lost.log
    doctor explain --json lost.log
    expect_json '[.findings[0].evidence[] | select(.kind == "message") | (.count // 1) + (.omitted // 0)] | add == 40'
    doctor explain lost.log
    expect_text "more like it not quoted"
}

test_a_line_with_an_address_is_about_that_gpu_alone() {
    printf '%s\n' '00:02.0 VGA compatible controller [0300]: Intel Corporation Device [8086:a780]' \
        '03:00.0 VGA compatible controller [0300]: Intel Corporation Device [8086:e20b]' \
        'xe 0000:03:00.0: [drm] GT0: Timedout job: seqno=4, lrc_seqno=4, guc_id=2, flags=0x0' >two.log
    doctor explain --json two.log
    expect_json '[.findings[].device | values] | unique == ["log:1"]'
}

test_a_name_is_hidden_that_only_an_unquoted_line_gives_away() {
    printf '%s\n' 'mwhitlock@box12:~$ python train.py' \
        'OSError: /scratch/mwhitlock/box12/libze_loader.so.1: cannot open shared object file' >named.log
    doctor explain --json named.log
    expect_text "/scratch/<user>/<host>/libze_loader.so.1"
}

test_several_files_make_one_machine() {
    echo '03:00.0 VGA compatible controller: Intel Corporation Device 56a0 (rev 08)' >lspci.txt
    printf '\n[level_zero:gpu:0] Intel(R) Arc(TM) A770 Graphics 1.3 [1.3.29735]\n%s' "$MESSAGE" >run.txt
    doctor explain --json lspci.txt run.txt
    expect_quoted 3
    expect_json '[.devices[] | [.pci_id, .platform]] == [["8086:56a0", "dg2"]]'
    expect_json '.facts["runtime.version"] == {value: "1.3.29735", source: "run.txt:2"}'
}

test_a_number_is_matched_by_its_name() {
    echo 'zeCommandQueueSynchronize failed with ZE_RESULT_ERROR_DEVICE_LOST' >named
    echo 'zeCommandQueueSynchronize failed with 1879048193' >numbered
    doctor explain --json named
    expect_json '.findings != []'
    local named
    named=$(jq -c '[.findings[].id]' out)
    doctor explain --json numbered
    expect_json "[.findings[].id] == $named"
}

test_an_unknown_error_is_kept_for_a_newer_database() {
    echo 'FrobError: the widget is bent' >log
    doctor explain log -o report.json
    expect_status 3
    expect_text 'FrobError: the widget is bent'
    mkdir -p newer/issues
    jq '.id = "bent" | .rules = [{certainty: "confirmed", when: {message: "widget is bent"}}] |
        del(.unless, .symptom_of)' "$SOURCE_DIR/known-issues/issues/fp64-unsupported.json" >newer/issues/bent.json
    doctor show --json --db newer report.json
    expect_first_finding bent
}

test_empty_and_binary_input_prove_nothing() {
    doctor explain --json /dev/null
    expect_status 3
    doctor explain --json - < <(seq 200000 | gzip -n | tail -c +20)
    expect_status 3
    expect_json '.findings == [] and .devices == []'
}

test_a_saved_report_is_pointed_to_show() {
    echo "$MESSAGE" >train.log
    doctor explain train.log -o saved.json
    reject_text 'xpu-doctor show' err
    local report
    for report in saved.json "$SOURCE_DIR/tests/data/report-v1.json"; do
        doctor explain "$report"
        expect_text 'xpu-doctor show' err
    done
}

test_what_cannot_be_read_is_named() {
    mkdir folder
    doctor explain folder
    expect_status 2
    expect_text 'folder: Is a directory' err
    echo "$MESSAGE" | gzip >log.gz
    doctor explain log.gz
    expect_status 2
    expect_text 'log.gz is compressed with gzip' err
    doctor explain absent
    expect_status 2
    expect_text 'absent: No such file' err
}

run_tests
