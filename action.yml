name: xpu-doctor gate
description: Fail the job unless every Intel GPU that it was given runs a verified kernel
inputs:
  program:
    description: The xpu-doctor to run; if there is none, it is built from this action's source
    default: xpu-doctor
  device:
    description: intel, any, cpu, a PCI address or an index
    default: intel
  expect-gpus:
    description: Fail with fewer GPUs than this
  require:
    description: Probes that must pass too, separated by commas
  waive:
    description: Issue ids that do not count, separated by commas
  baseline:
    description: A report whose training speed must be matched
  tolerance:
    description: The percentage by which the speed may fall short of the baseline
  python:
    description: An interpreter whose PyTorch must work
  timeout:
    description: Seconds for the whole check
  report:
    description: Where to write the JSON report
    default: xpu-doctor.json
outputs:
  report:
    description: The path of the JSON report
    value: ${{ inputs.report }}
runs:
  using: composite
  steps:
    - shell: bash
      # Inputs reach the script as variables, so that none is read as shell code.
      env:
        GATE_PROGRAM: ${{ inputs.program }}
        GATE_DEVICE: ${{ inputs.device }}
        GATE_EXPECT_GPUS: ${{ inputs.expect-gpus }}
        GATE_REQUIRE: ${{ inputs.require }}
        GATE_WAIVE: ${{ inputs.waive }}
        GATE_BASELINE: ${{ inputs.baseline }}
        GATE_TOLERANCE: ${{ inputs.tolerance }}
        GATE_PYTHON: ${{ inputs.python }}
        GATE_TIMEOUT: ${{ inputs.timeout }}
        GATE_OUTPUT: ${{ inputs.report }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action"
