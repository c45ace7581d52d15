#!/bin/bash
# The CI gate and its outputs.
. "$(dirname "$0")/../lib/e2e.sh"
. "$SOURCE_DIR/tests/lib/drivers.sh"
. "$SOURCE_DIR/tests/lib/machine.sh"

# expect_gate STATUS ACTION
expect_gate() {
    expect_status "$1"
    expect_json "(.action // \"none\") == \"$2\""
}

# Prints the counts that a public JUnit parser finds, if they agree with the cases.
junit_counts() {
    "$PYTHON" - <<'END'
import junitparser
(suite,) = junitparser.JUnitXml.fromfile("out")
stated = suite.tests, suite.failures, suite.errors, suite.skipped
suite.update_statistics()
assert stated == (suite.tests, suite.failures, suite.errors, suite.skipped)
print("failures", suite.failures, "errors", suite.errors)
END
}

test_every_assigned_gpu_runs_a_kernel() {
    use_test_driver 56a0 e20b
    doctor gate --json --expect-gpus 2
    expect_gate 0 none
    expect_json '[.probes[] | select(.id == "jit" and .backend == "level-zero").status] == ["pass", "pass"]'
}

test_one_bad_gpu_fails_the_gate_unless_it_is_masked() {
    use_test_driver 56a0 e20b
    inject flip at='kernel:*' device=1
    doctor check --json --level quick --no-bench
    expect_status 0
    expect_json '.verdict == "degraded"'
    doctor gate --json
    expect_status 1
    expect_json '[.devices[].verdict] == ["healthy", "broken"] and .action != null'
    ZE_AFFINITY_MASK=0 doctor gate --json --expect-gpus 1
    expect_gate 0 none
}

test_what_the_last_job_left_is_noticed() {
    arc_machine
    file_is /proc/$$/comm trainer
    file_is /proc/$$/fdinfo/7 "drm-client-id: 4" "drm-pdev: 0000:03:00.0" "drm-resident-local0: 2 MiB"
    mkdir "$MACHINE/root/proc/$$/fd"
    ln -s /dev/dri/renderD128 "$MACHINE/root/proc/$$/fd/7"
    hide /proc/$$
    doctor gate --json
    expect_gate 0 none
    expect_json '.verdict == "degraded" and (.findings[0].cause | test("trainer.* 2097152 bytes"))'

    kernel_log 'i915 0000:03:00.0: [drm] *ERROR* Failed to initialize GPU, declaring it wedged!'
    inject fail at=zeContextCreate
    doctor gate --json --backend level-zero
    expect_gate 1 reset-gpu
    expect_first_finding gpu-wedged
}

test_too_few_gpus() {
    use_test_driver
    doctor gate --json --expect-gpus 2
    expect_gate 1 drain-runner
    expect_first_finding gate-gpu-count
    cp out saved.json
    doctor show saved.json --json
    expect_gate 1 drain-runner
}

test_nothing_to_test_is_no_pass_even_when_waived() {
    use_pocl
    doctor gate --json
    expect_status 1
    doctor gate --json --waive no-intel-gpu
    expect_gate 3 retry
}

test_a_required_probe_must_pass() {
    use_test_driver "56a0 fp64=absent"
    doctor gate --json --require atomics,bf16
    expect_gate 0 none
    doctor gate --json --require fp64
    expect_gate 1 drain-runner
    expect_first_finding gate-required-probe
}

test_a_waiver_covers_a_finding_but_not_a_failed_kernel() {
    use_test_driver
    doctor gate --json --expect-gpus 2 --waive gate-gpu-count
    expect_gate 0 none
    expect_json 'any(.findings[]; .id == "gate-gpu-count" and .waived)'
    inject flip at='kernel:*'
    doctor gate --json --waive gpu-wrong-values
    expect_status 1
}

test_a_misspelt_id_is_a_usage_error() {
    doctor gate --require forech
    expect_status 2
    doctor gate --waive no-intel-gpus
    expect_status 2
    expect_text 'unknown issue "no-intel-gpus"' err
}

test_a_hang_ends_at_the_deadline() {
    use_test_driver
    inject hang at=zeInit
    wrapper=(timeout 25)
    doctor gate --json --timeout 1
    expect_gate 3 retry
    clear_faults
    inject hang at=copy
    wrapper=()
    doctor gate --json --step-timeout 10
    expect_gate 1 reset-gpu
}

test_a_missing_compiler_is_the_image_s_fault() {
    use_test_driver
    inject fail at=zeModuleCreate text=its last words
    doctor gate
    expect_text "jit: its last words"
    expect_status 1
    expect_text "Action: fix the image."
}

test_speed_is_held_to_the_baseline() {
    use_test_driver
    doctor bench --preset tiny -o measured.json
    expect_json '[.probes[].id] | unique == ["init", "jit", "memory", "train"]' measured.json
    jq '.benchmarks[0].steps_per_second /= 1000' measured.json >slow.json
    jq '.benchmarks[0].steps_per_second *= 1000' measured.json >fast.json
    doctor gate --json --baseline slow.json
    expect_gate 0 none
    expect_json '.benchmarks[0].preset == "tiny"'
    doctor gate --json --baseline fast.json --tolerance 50
    expect_gate 1 retry
    expect_first_finding benchmark-below-baseline

    # The same figures, judged by other rules.
    cp out gate.json
    jq '.run.command = "bench"' gate.json | "$DOCTOR" show - --json >out
    expect_json '.verdict == "degraded"'
    jq '.run.tolerance_percent = 99.9999' gate.json | "$DOCTOR" show - --json >out
    expect_json '.verdict == "healthy"'

    jq '.devices[0].pci_id = "8086:e20b"' slow.json >other.json
    doctor gate --json --baseline other.json
    expect_status 1
    expect_first_finding benchmark-baseline-missing
    jq '.benchmarks = []' measured.json >none.json
    doctor gate --baseline none.json
    expect_status 2
}

test_junit_is_accepted_by_a_public_parser() {
    use_test_driver
    doctor gate --format junit
    [ "$(junit_counts)" = "failures 0 errors 0" ]
    inject abort at=zeModuleCreate $'text=]]><a href="x">&\x01\x1b[31m\xff'
    doctor gate --format junit
    expect_status 1
    [ "$(junit_counts)" = "failures 2 errors 1" ]
    expect_text "]]&gt;&lt;a href"
}

test_github_gets_annotations_and_a_summary_but_no_stranger_s_commands() {
    use_test_driver
    export GITHUB_ACTIONS=true GITHUB_STEP_SUMMARY=$PWD/summary.md
    echo "an earlier step" >summary.md
    inject abort at=zeModuleCreate 'text=::add-mask::x ##[error]y 100%'
    doctor gate --verbose
    expect_status 1
    expect_text add-mask
    [ "$(grep -c '^::error title=xpu-doctor%3A ' out)" = 2 ]
    grep -v '^::error title=xpu-doctor' out >rest
    if grep -E '^\s*::|##\[' rest; then fail "a command got through"; fi
    expect_text "an earlier step" summary.md
    expect_text "### xpu-doctor: broken" summary.md

    doctor gate --json
    reject_text '##['
    expect_json 'any(.probes[]; .stderr // "" | contains("##[error]y"))'
    expect_text "::error title=" err
}

test_the_action_passes_its_inputs_on() {
    use_test_driver
    status=0
    GATE_PROGRAM=$DOCTOR GATE_EXPECT_GPUS=2 GATE_WAIVE='' GATE_OUTPUT='a b.json' \
        bash "$SOURCE_DIR/scripts/action" >out || status=$?
    expect_status 1
    expect_json '.run.expected_gpus == 2' "a b.json"
}

run_tests
