# fish completion for xpu-doctor(1)

function __xpu_doctor_names
    xpu-doctor $argv 2>/dev/null | string replace -r ' .*' '' | string match -rv '^(known|note)$'
end

set -l commands check list probe bench gate explain show diff inspect db
set -l no_command "not __fish_seen_subcommand_from $commands"
set -l in __fish_seen_subcommand_from

complete -c xpu-doctor -n $no_command -f -a "$commands"
complete -c xpu-doctor -n "$in probe" -f -a '(__xpu_doctor_names probe --list)'
complete -c xpu-doctor -n "$in db; and not $in list show lint update" -f -a 'list show lint update'
complete -c xpu-doctor -n "$in db; and $in show" -f -a '(__xpu_doctor_names db list)'

complete -c xpu-doctor -l format -x -a 'text json markdown junit' -d 'What to print'
complete -c xpu-doctor -l json -d 'Print the JSON report'
complete -c xpu-doctor -l output -s o -r -d 'Also write the JSON report'
complete -c xpu-doctor -l device -x -a 'intel any cpu' -d 'Which devices'
complete -c xpu-doctor -l backend -x -a 'level-zero opencl' -d 'Use only this API'
complete -c xpu-doctor -l python -r -d 'Examine and test this Python'
complete -c xpu-doctor -l db -r -d 'Use these known issues'
complete -c xpu-doctor -l timeout -x -d 'Limit the whole run'
complete -c xpu-doctor -l step-timeout -x -d 'Limit one driver step'
complete -c xpu-doctor -l no-redact -d 'Keep names, home paths and addresses'
complete -c xpu-doctor -l color -f -a 'auto always never' -d 'Use colour'
complete -c xpu-doctor -l verbose -s v -d 'Every fact, result and finding'
complete -c xpu-doctor -l help -s h -d 'Print the help'
complete -c xpu-doctor -l version -d 'Print the versions'

complete -c xpu-doctor -n "$no_command; or $in check probe" -l level -x -a 'quick standard full' -d 'How much to probe'
complete -c xpu-doctor -n "$no_command; or $in check" -l no-bench -d 'Leave out the benchmark'
complete -c xpu-doctor -n "$no_command; or $in check" -l log -r -d 'Also diagnose this log'
complete -c xpu-doctor -n "$in probe" -l list -d 'Name the probes'
complete -c xpu-doctor -n "$no_command; or $in check bench gate" -l preset -x -a 'tiny small medium large' -d 'Size of the model'
complete -c xpu-doctor -n "$no_command; or $in check bench gate" -l baseline -r -d 'Compare the speed'
complete -c xpu-doctor -n "$no_command; or $in check bench gate" -l tolerance -x -d 'Allowed drop in percent'
complete -c xpu-doctor -n "$in gate" -l expect-gpus -x -d 'Fail with fewer GPUs'
complete -c xpu-doctor -n "$in gate" -l require -x -a '(__xpu_doctor_names probe --list)' -d 'This probe must pass too'
complete -c xpu-doctor -n "$in gate" -l waive -x -a '(__xpu_doctor_names db list)' -d 'Do not count this finding'
complete -c xpu-doctor -n "$in inspect" -l target -x -d 'Judge for this GPU'
complete -c xpu-doctor -n "$in inspect" -l load -d 'Hand the images to the driver'
complete -c xpu-doctor -n "$in inspect" -l all -d 'Load every image'
complete -c xpu-doctor -n "$in db" -l url -x -d 'Where update fetches the bundle'
