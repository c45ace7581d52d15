#!/bin/bash
# The probes, on devices that really execute: each passes, and each can fail.
# shellcheck source=tests/lib/e2e.sh
. "$(dirname "$0")/../lib/e2e.sh"
# shellcheck source=tests/lib/drivers.sh
. "$SOURCE_DIR/tests/lib/drivers.sh"
# shellcheck source=tests/lib/machine.sh
. "$SOURCE_DIR/tests/lib/machine.sh"

# expect_results ID FILTER: the probe has results on Level Zero, and the filter holds for each.
expect_results() {
    expect_json "[.probes[] | select(.id == \"$1\" and .backend == \"level-zero\")] |
        length > 0 and all($2)"
}

# expect_passes ID...: each has a result that passes, and none that is worse than unsupported.
expect_passes() {
    local id
    for id; do
        expect_json "[.probes[] | select(.id == \"$id\").status] - [\"unsupported\"] |
            unique == [\"pass\"]"
    done
}

test_every_supported_probe_passes_on_pocl() {
    use_pocl
    doctor check --device any --no-bench --json
    expect_status 0
    expect_json '.verdict == "healthy" and all(.probes[]; .status | IN("pass", "unsupported"))'
    expect_passes init memory jit fp64 bf16 atomics foreach
    expect_json '.probes[] | select(.id == "fp64").outcome == "native"'
    expect_json 'any(.facts["loaded.libraries"].value[]; test("^/.*/libpocl[.]so"))'
}

test_every_supported_probe_passes_on_level_zero() {
    use_test_driver e20b
    doctor check --level full --no-bench --json
    expect_status 0
    expect_json '.verdict == "healthy"'
    expect_passes init memory jit fp64 fp16 bf16 atomics
    expect_results foreach '.status == "pass"'
    expect_results stress '.status == "pass"'
    expect_json '[.probes[] | select(.backend == "opencl") | [.id, .status]] ==
        [["init", "pass"], ["jit", "pass"]]'
    reject_text misuse driver.log
}

test_levels_choose_the_probes() {
    use_test_driver
    doctor probe --level quick --json
    expect_json '[.probes[].id] | unique == ["init", "jit", "memory"]'
    doctor probe --json
    expect_json 'any(.probes[]; .id == "foreach") and all(.probes[]; .id != "large-alloc")'
    doctor probe atomics --json
    expect_json '[.probes[].id] == ["atomics"]'
}

test_a_mistake_in_any_kernels_source_fails_its_probe() {
    use_pocl
    # The sources are text inside the program, and each edit keeps their length.
    LC_ALL=C sed -e 's/2654435761u + item/2654435761u - item/' \
        -e 's|a \* b + a / (b + 2.0)|(float)(a*b+a/(b+2.))|' \
        -e 's/0x7fff + (bits >> 16 & 1)/0x7fff + (bits >> 16 \& 0)/' \
        -e 's/atomic_min(&words/atomic_max(\&words/' \
        -e 's/#define DECAY 0.984375f/#define DECAY 0.984385f/' "$DOCTOR" >mutant
    chmod +x mutant
    DOCTOR=$PWD/mutant doctor probe jit fp64 bf16 atomics foreach --device any --json
    ! grep -q "built from SPIR-V" out || skip "this PoCL does not build from the sources"
    expect_status 1
    expect_json '[.probes[] | select(.status != "unsupported")] |
        length == 6 and all(.status == "fail" and .stage == "verify" and .outcome == "wrong-values")'
}

test_any_kernel_that_writes_nothing_or_one_wrong_bit_fails_its_probe() {
    local fault outcome
    use_test_driver e20b
    for fault in skip:no-effect flip:wrong-values; do
        outcome=${fault#*:}
        clear_faults
        inject "${fault%:*}" at='kernel:*'
        doctor probe jit fp64 fp16 bf16 atomics foreach stress --backend level-zero --json
        expect_status 1
        expect_json ".probes | length == 11 and
            all(.status == \"fail\" and .stage == \"verify\" and .outcome == \"$outcome\")"
    done
    clear_faults
    inject flip at=kernel:bf16_square_sum
    doctor probe bf16 --json
    expect_results bf16 '.status == "fail" and (.detail | startswith("sums"))'
}

test_one_flipped_bit_makes_the_gpu_broken() {
    use_test_driver
    inject flip at=kernel:jit_mix
    doctor check --level quick --no-bench --json
    expect_status 1
    expect_first_finding gpu-wrong-values
    expect_results jit '.detail | test("wrong at 1 of 4096")'
}

test_each_copy_of_the_memory_probe_is_checked() {
    local copy
    use_test_driver
    # Copies 4 and 7 only poison the buffer that the next one fills.
    for copy in 1 2 3 5 6 8 9; do
        clear_faults
        inject flip at=copy nth=$copy
        doctor probe memory --json
        expect_status 1
        expect_results memory '.stage == "verify" and .outcome == "wrong-values"'
    done
}

test_foreach_loses_a_lunar_lake_while_single_tensor_works() {
    use_test_driver "64a0 address=0000:00:02.0 type=integrated"
    inject lose at=indirect-launch
    doctor check --no-bench --json
    expect_status 0
    expect_json '.verdict == "degraded"'
    expect_json '[.probes[] | select(.id == "foreach") | [.variant, .status, .outcome]] ==
        [["single-tensor", "pass", null], ["regular", "fail", "device-lost"],
         ["immediate", "fail", "device-lost"]]'
    expect_first_finding lnl-foreach-optimizer-device-lost
    expect_json '.findings[0].remedy | tostring | contains("foreach=False")'
}

test_a_fault_that_needs_many_launches_shows_under_load() {
    use_test_driver
    inject flip at=kernel:jit_mix nth=3
    doctor probe jit stress --backend level-zero --json
    expect_json '[.probes[] | [.id, .variant, .status]] == [["jit", null, "pass"],
        ["stress", "memory", "pass"], ["stress", "jit", "fail"], ["stress", "foreach", "pass"]]'
}

test_fp64_has_five_outcomes() {
    local case
    for case in native:pass emulated:pass absent:unsupported unbuildable:fail poisoned:fail; do
        use_test_driver "e20b fp64=${case%:*}"
        doctor probe fp64 --json
        expect_results fp64 ".outcome == \"${case%:*}\" and .status == \"${case#*:}\""
    done
}

test_large_allocations() {
    use_test_driver
    doctor probe large-alloc --json
    ! grep -q "of the host's memory" out || skip "this machine has too little free memory"
    expect_json '[.probes[] | [.variant, .status]] == [["plain", "unsupported"], ["relaxed", "pass"]]'
    use_test_driver "56a5 memory_mib=4096"
    doctor probe large-alloc --json
    expect_results large-alloc '.status == "unsupported" and (.detail | test("only 4096 MiB"))'
}

test_what_a_failure_rules_out() {
    use_test_driver
    inject fail at=spirv-build
    doctor probe --json
    expect_results jit '.status == "fail" and .stage == "build" and .last_call == "zeModuleCreate"'
    expect_results foreach '.status == "skipped" and (.detail | test("could not build"))'
    doctor probe jit atomics --json
    expect_results atomics '.status == "fail"'

    clear_faults
    inject fail at=zeContextCreate
    doctor probe --json
    expect_results init '.status == "fail" and .stage == "init"'
    expect_results memory '.status == "skipped"'

    clear_faults
    inject skip at=copy
    doctor probe --json
    expect_results memory '.outcome == "no-effect"'
    expect_results atomics '.status == "fail" and .stage == "verify"'
}

test_with_no_loader_at_all_it_starts_and_says_so() {
    use_no_loaders
    doctor check --device any --json
    expect_status 1
    expect_json '.facts["level_zero.state"].value == "no-loader" and
        .facts["opencl.state"].value == "no-loader"'
    doctor check --device any
    grep -qi 'Level Zero loader.*\(missing\|not installed\|not found\)' out ||
        fail "the text does not say that the loader is missing"
}

test_the_fp64_remedy_is_tried_and_works() {
    use_test_driver "56a0 fp64=absent"
    doctor probe fp64 --json
    expect_json '.findings[] | select(.id == "fp64-unsupported").remedy.trial |
        .worked and .outcome == "emulated"'
    expect_json '[.probes[].status] == ["unsupported"]'
}

test_the_fp64_remedy_builds_on_the_real_driver() {
    use_real_driver dg2
    doctor probe fp64 --json
    jq -c '.findings[].remedy.trial' out # shown if the test fails
    expect_json '.findings[] | select(.id == "fp64-unsupported").remedy.trial |
        .worked == false and .stage == "verify" and .outcome == "no-effect"'
    OverrideDefaultFP64Settings=1 doctor probe fp64 --json
    expect_results fp64 '.outcome == "unbuildable" and (.detail | test("Double type is not"))'
}

# database_with_remedy PROBE ENVIRONMENT: ./db, whose one issue has that remedy for a failed probe.
database_with_remedy() {
    mkdir -p db/issues
    cp -r "$SOURCE_DIR"/known-issues/{VERSION,facts,tables} db
    chmod -R u+w db
    jq -n --arg probe "$1" --argjson environment "$2" '{id: "curable", title: "Curable",
        layer: "runtime", severity: "warning", scope: "device", cause: "None.", references: [],
        established: "observed",
        rules: [{certainty: "confirmed", when: {probe: $probe, status: "failed"}}],
        remedy: {summary: "Set it.", probe: $probe, environment: $environment},
        examples: {match: {}, near_miss: {}}}' >db/issues/curable.json
}

test_a_remedy_must_cure_every_variant_that_failed() {
    use_test_driver
    database_with_remedy foreach '{"UseBindlessMode": "0"}'
    inject lose at=indirect-launch unless=UseBindlessMode
    doctor probe foreach --db db --json
    expect_json '.findings[] | select(.id == "curable").remedy.trial.worked'
    inject abort at=zeCommandListCreateImmediate
    doctor probe foreach --db db --json
    expect_json '.findings[] | select(.id == "curable").remedy.trial |
        .worked == false and .status == "crash"'
}

test_a_remedy_can_make_a_gpu_appear() {
    use_test_driver
    database_with_remedy init '{"OverrideGpuAddressSpace": "48"}'
    inject fail at=zeDeviceGet unless=OverrideGpuAddressSpace
    doctor probe init --db db --json
    expect_json '.findings[] | select(.id == "curable").remedy.trial.worked'
}

test_what_the_kernel_logs_during_a_trial_is_no_evidence() {
    [ "${OCLOC:-ocloc}" != no ] || skip "built without ocloc"
    machine
    card 03 56a0
    kernel_log "i915 0000:03:00.0: [drm] GuC firmware i915/dg2_guc_70.bin version 70.36.0"
    use_test_driver
    database_with_remedy aot '{"UseBindlessMode": "0"}'
    inject abort at=native-launch unless=UseBindlessMode
    mkdir bin
    cat >bin/ocloc <<END
#!/bin/sh
[ -z "\$UseBindlessMode" ] ||
    echo '4,2,90000000,-;i915 0000:03:00.0: [drm] GPU HANG' >>'$MACHINE/root/dev/kmsg'
kill -SEGV \$\$
END
    chmod +x bin/ocloc
    PATH=$PWD/bin:$PATH doctor check --db db --backend level-zero --json
    expect_text "GPU HANG" "$MACHINE/root/dev/kmsg"
    expect_json 'any(.probes[]; .id == "train") and
        all(.messages[]; .source != "probe-kernel-log")'
}

test_a_remedy_outside_the_allow_list_is_never_tried() {
    use_test_driver
    database_with_remedy jit '{"UseBindlessMode": "0", "UNLISTED": "1"}'
    inject flip at=kernel:jit_mix unless=UNLISTED
    doctor probe jit --db db --json
    expect_json '.findings[] | select(.id == "curable").remedy.trial |
        .status == "skipped" and (.detail | contains("UNLISTED"))'
    [ "$(grep -cx kernel:jit_mix driver.log)" = 1 ] || fail "the probe ran again"
}

run_tests
