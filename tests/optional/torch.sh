#!/usr/bin/env bash
# The torch probe with real PyTorch, which "make check" does not need:
#   TORCH_PYTHON=/path/to/python bash tests/optional/torch.sh
# Give it a build without XPU, such as the CPU wheel. torch.compile needs a C++ compiler.
# shellcheck source=tests/lib/e2e.sh
. "$(dirname "$0")/../lib/e2e.sh"
# shellcheck source=tests/lib/drivers.sh
. "$SOURCE_DIR/tests/lib/drivers.sh"

: "${TORCH_PYTHON:?set it to the absolute path of an interpreter that has PyTorch}"

test_every_step_passes_on_the_cpu_and_writes_nothing() {
    use_pocl
    touch started
    doctor probe torch --json --level full --device cpu --step-timeout 600 --python "$TORCH_PYTHON"
    expect_status 0
    expect_json '[.probes[] | select(.id == "torch") | .status] == [range(8) | "pass"]'
    find . "${TORCH_PYTHON%/bin/*}" -type f -newer started \
        ! -path ./out ! -path ./err ! -path './vendors-*' >"$scratch/written"
    [ ! -s "$scratch/written" ] || fail "it wrote $(head -n 5 "$scratch/written")"
}

test_a_build_without_xpu_is_the_first_finding() {
    use_test_driver
    doctor check --json --level quick --no-bench --python "$TORCH_PYTHON"
    expect_status 1
    expect_json 'any(.probes[]; .id == "torch" and .variant == "device" and .status == "fail" and
        (.detail | test("not compiled with XPU")))'
    expect_first_finding torch-wheel-without-xpu
}

run_tests
