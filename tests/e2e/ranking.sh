#!/bin/bash
# Which issue leads when several fit one text. Each issue's own spellings are its examples, which
# "db lint" runs; these invented logs test how the issues behave side by side.
# shellcheck source=tests/lib/e2e.sh
. "$(dirname "$0")/../lib/e2e.sh"

ARC='[level_zero:gpu][level_zero:0] Intel(R) Level-Zero, Intel(R) Arc(TM) A580 Graphics 1.6 [1.3.31294]'
MISSING='cannot open shared object file: No such file or directory'

# explain LINE...
explain() {
    printf '%s\n' "$@" >paste.txt
    doctor explain --json paste.txt
}

expect_firm_cause() {
    expect_first_finding "$1"
    expect_json '.findings[0].certainty != "possible"'
    expect_status 1
}

expect_nothing_firm() {
    expect_json 'all(.findings[]; .certainty == "possible" or .severity == "note")'
    expect_status 3
}

expect_candidate() {
    expect_json "any(.findings[]; .id == \"$1\")"
}

test_harmless_warnings_follow_the_fault() {
    explain ':: WARNING: setvars.sh has already been run. Skipping re-execution.' \
        '[warning] ext_intel_free_memory is not supported (export/set ZES_ENABLE_SYSMAN=1 to support)' \
        'alloc_tensor_range: failed to allocate SYCL0 buffer of size 912261120'
    expect_firm_cause device-memory-exhausted
    expect_json '[.findings[] | select(.severity == "note").id] ==
        ["sysman-not-enabled", "setvars-already-run"]'
}

test_a_harmless_warning_follows_even_a_guess() {
    explain 'Warning: zesInit failed' 'RuntimeError: could not create an engine'
    expect_first_finding onednn-no-opencl-device
    expect_nothing_firm
}

test_a_message_that_is_denied_or_searched_for_is_no_symptom() {
    local line
    for line in 'dmesg has no "Timedout job" lines' 'Ran all night without UR_RESULT_ERROR_DEVICE_LOST' \
        "I don't get 'XPU out of memory' with oneAPI 2025.1" 'zero GPU HANG or Fence expiration time out' \
        "sudo clinfo; dmesg | grep -E 'GPU HANG|Timedout job'" 'echo "XPU out of memory"' \
        'print("Torch not compiled with XPU enabled")' 'It is slow, but no segfault and no hang'; do
        explain "$ARC" "$line"
        expect_json '.findings == []'
    done
}

test_a_message_in_advice_is_no_symptom() {
    local line
    for line in 'If you get XPU out of memory, lower the batch size.' \
        'If you see "AssertionError: Torch not compiled with XPU enabled", reinstall.' \
        'In case of XPU out of memory errors, pass --lowvram.' \
        'INFO slicing attention to prevent XPU out of memory' \
        'Warning: large batches can cause UR_RESULT_ERROR_DEVICE_LOST' \
        '# workaround for: Required aspect fp64 is not supported on the device' \
        'Falls back to the CPU when no XPU devices are available.' \
        'The CPU is used if there are no XPU devices' \
        'HEAD is now at a1b2c3d Fix XPU out of memory in attention'; do
        explain "$ARC" "$line"
        expect_json '.findings == []'
    done
}

test_a_template_s_words_are_no_symptom() {
    local message='Torch not compiled with XPU enabled'
    for text in "- [ ] I get \"$message\"" "<!-- $message? Read the FAQ. -->" \
        $'<!--\nBefore you report\n'"$message"$'\n-->' "~~AssertionError: $message~~"; do
        explain "$ARC" "$text"
        expect_json '.findings == []'
        explain "$text" "AssertionError: $message"
        expect_firm_cause torch-wheel-without-xpu
    done
    for text in "- [x] I get \"$message\"" "- [ ] test_add: AssertionError: $message" \
        $'<!-- Paste it here\n'"AssertionError: $message"$'\n-->' \
        "$(echo '<!--' && seq 20 && echo "$message")"; do
        explain "$text"
        expect_firm_cause torch-wheel-without-xpu
    done
}

test_the_listing_that_was_hoped_for_is_not_the_machine_s() {
    local cpu='[opencl:cpu][opencl:0] Intel(R) OpenCL, Intel(R) Core(TM) i5-12400' lead
    for lead in '### Expected behavior' '**Expected output:**' 'By the guide, it should look like:' \
        $'## Expected behaviour\n\nThe card is listed.\n\n```\n$ sycl-ls'; do
        explain '$ sycl-ls' "$cpu" "$lead" "$cpu" "$ARC"
        expect_first_finding l0-gpu-driver-missing
        expect_json 'all(.devices[]; .name | contains("A580") | not)'
    done
    for lead in $'### Expected behavior\nIt trains.\n### Environment' 'I expected two, but I get:' \
        $'### Expected behavior\nIt trains. Here is my card:' $'Expected output:\n'"$cpu"$'\n' \
        $'Expected result:\none\ntwo\nthree\nfour'; do
        explain "$lead" "$ARC"
        expect_json '.devices[0].name | contains("A580")'
    done
    explain '### Expected behavior' 'AssertionError: Torch not compiled with XPU enabled'
    expect_firm_cause torch-wheel-without-xpu
}

# The groups follow how SYCL's runtimes translate one layer's result into the next one's.
test_every_name_of_one_error_gives_the_same_candidate() {
    local id names name
    while read -r id names; do
        for name in $names; do
            explain "$ARC" "RuntimeError: the call failed with $name"
            expect_candidate "$id"
        done
    done <<-'END'
	i915-hangcheck-long-kernel ZE_RESULT_ERROR_DEVICE_LOST UR_RESULT_ERROR_DEVICE_LOST PI_ERROR_DEVICE_NOT_AVAILABLE
	i915-hangcheck-long-kernel ZE_RESULT_ERROR_DEVICE_REQUIRES_RESET UR_RESULT_ERROR_DEVICE_REQUIRES_RESET
	i915-hangcheck-long-kernel UR_RESULT_ERROR_IN_EVENT_LIST_EXEC_STATUS PI_ERROR_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
	alloc-over-4gb ZE_RESULT_ERROR_UNSUPPORTED_SIZE UR_RESULT_ERROR_INVALID_USM_SIZE
	alloc-over-4gb UR_RESULT_ERROR_INVALID_BUFFER_SIZE PI_ERROR_INVALID_BUFFER_SIZE CL_INVALID_BUFFER_SIZE
	device-memory-exhausted UR_RESULT_ERROR_MEM_OBJECT_ALLOCATION_FAILURE PI_ERROR_MEM_OBJECT_ALLOCATION_FAILURE
	device-memory-exhausted CL_MEM_OBJECT_ALLOCATION_FAILURE ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY PI_ERROR_OUT_OF_RESOURCES
	kernel-build-failed ZE_RESULT_ERROR_MODULE_BUILD_FAILURE UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE
	kernel-build-failed PI_ERROR_BUILD_PROGRAM_FAILURE CL_BUILD_PROGRAM_FAILURE
	kernel-function-unresolved ZE_RESULT_ERROR_INVALID_MODULE_UNLINKED UR_RESULT_ERROR_PROGRAM_UNLINKED
	work-group-size-refused ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION UR_RESULT_ERROR_INVALID_WORK_GROUP_SIZE
	work-group-size-refused PI_ERROR_INVALID_WORK_GROUP_SIZE CL_INVALID_WORK_GROUP_SIZE
	END
}

test_an_opencl_device_not_found_is_no_timeout() {
    explain 'GPU: Arc A770' 'clCreateContextFromType failed: DEVICE_NOT_FOUND'
    expect_candidate opencl-missing
    expect_json 'all(.findings[]; .id != "wsl-tdr-timeout")'
}

test_a_failed_build_folds_under_its_reason() {
    explain "$ARC" 'zeModuleCreate: 0x70000004' "error: IGC: Internal Compiler Error: Segmentation violation"
    expect_firm_cause igc-internal-error
    expect_json 'any(.findings[]; .id == "kernel-build-failed" and .symptom_of)'
}

test_a_form_s_answer_shows_a_container() {
    local error='RuntimeError: No XPU devices are available.' answer
    explain "$error" '### Install method' 'Debian package' 'Is Docker needed?'
    expect_json '.findings[0].id | startswith("container") | not'
    for answer in 'Docker CLI' 'Linux, Docker' '- OS: Docker'; do
        explain "$error" '### Install method' "$answer"
        expect_first_finding container-render-gid
    done
}

test_an_old_processor_s_bare_number_suggests_the_legacy_runtime() {
    for line in 'CPU: i5-8500T' 'CPU: N5105' 'It runs on an i7-7700K.'; do
        explain "$line" 'RuntimeError: No XPU devices are available.'
        expect_first_finding legacy-gpu-needs-legacy1
        expect_nothing_firm
    done
}

test_a_message_that_code_tests_for_is_no_symptom() {
    local line
    for line in 'oom = "XPU out of memory" in str(e)' 'elif text.startswith("XPU out of memory"):' \
        'return "UR_RESULT_ERROR_DEVICE_LOST" in text or "XPU out of memory" in text' \
        'return torch.xpu.device_count() != 0' 'ok = torch.xpu.device_count()>0' \
        'except torch.OutOfMemoryError as error:' 'logger.error("XPU out of memory")' \
        'clinfo || echo "No OpenCL devices" >&2' '# Avoids segfaults' \
        'signal(SIGSEGV, on_crash);' '[pid 90] rt_sigaction(SIGBUS, NULL, {sa_handler=SIG_DFL}, 8) = 0' \
        "re.search(r'XPU out of memory', text)" '   88 |   case ZE_RESULT_ERROR_DEVICE_LOST:' \
        'if (status() == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY) {' 'return UR_RESULT_ERROR_OUT_OF_RESOURCES;' \
        "a.c:8:3: warning: enumeration value 'ZE_RESULT_ERROR_DEVICE_LOST' not handled in switch"; do
        explain "$ARC" "$line"
        expect_json '.findings == []'
    done
}

test_a_report_beside_advice_or_code_still_counts() {
    local line
    for line in 'If I raise the batch size I get XPU out of memory' 'How to avoid XPU out of memory?' \
        'I passed --lowvram to avoid a crash, and got XPU out of memory' \
        'What could cause XPU out of memory here?' \
        'I set it to avoid a crash but got XPU out of memory' \
        'x.to("xpu")  # RuntimeError: XPU out of memory' \
        "E  assert 'done' in 'RuntimeError: XPU out of memory'"; do
        explain "$line"
        expect_firm_cause device-memory-exhausted
    done
}

test_a_denial_leaves_the_rest_of_its_line_alone() {
    explain 'No GPU HANG in dmesg, only "XPU out of memory" and no UR_RESULT_ERROR_DEVICE_LOST.'
    expect_json '[.findings[].id] == ["device-memory-exhausted"]'
    explain "I can't finish an epoch without XPU out of memory"
    expect_firm_cause device-memory-exhausted
    explain 'No segfault, but zeInit returns 0x78000001'
    expect_candidate l0-gpu-driver-missing
}

test_denials_do_not_crowd_out_the_message() {
    explain 'Run '{a..k}': no XPU out of memory' 'RuntimeError: XPU out of memory.'
    expect_firm_cause device-memory-exhausted
}

test_a_family_s_name_rules_out_other_platforms() {
    local listed='[level_zero:gpu][level_zero:0] Intel(R) Level-Zero, Intel(R)'
    explain "$listed Graphics 1.6" 'Segmentation fault (core dumped)'
    expect_candidate ptl-neo-26.14-segfault
    for family in 'Iris(R) Xe Graphics' 'UHD Graphics'; do
        explain "$listed $family 1.6" 'Segmentation fault (core dumped)'
        expect_json '.devices[0].facts["device.platform"].one_of | any(. == "tgllp")'
        expect_json '.findings != [] and all(.findings[]; .id | test("ptl|bmg") | not)'
    done
}

test_a_model_allows_the_platform_that_lspci_gives_it() {
    explain '00:02.0 VGA compatible controller: Intel Corporation Comet Lake-U GT2 [UHD Graphics 620]'
    expect_json '.devices[0].facts["device.platform"].one_of | any(. == "cml")'
}

test_an_old_gpu_is_not_first_blamed_on_an_old_runtime() {
    local name
    for name in 'TigerLake-LP GT2 [Iris Xe Graphics]' 'Iris Plus Graphics G1 (Ice Lake)'; do
        explain "00:02.0 VGA compatible controller: Intel Corporation $name" 'Number of platforms  0'
        expect_json '[.findings[:3][].id] | index("opencl-missing") and (index("neo-too-old-for-gpu") | not)'
    done
}

test_a_missing_library_depends_on_whether_oneapi_was_loaded() {
    explain "./chat: error while loading shared libraries: libmkl_sycl_blas.so.5: $MISSING"
    expect_firm_cause oneapi-env-not-loaded
    explain ':: oneAPI environment initialized ::' \
        "./chat: error while loading shared libraries: libmkl_sycl_blas.so.5: $MISSING"
    expect_firm_cause oneapi-soname-mismatch
}

test_a_sycl_symbol_error_depends_on_who_loaded_it() {
    local error='libsycl.so.9: undefined symbol: urQueueFlush, version LIBUR_LOADER_0.12'
    explain '    from torch._C import *' "ImportError: /srv/env/lib/$error"
    expect_firm_cause setvars-shadows-wheel-runtime
    explain '  File "/srv/env/triton/backends/intel/driver.py", line 212' "OSError: $error"
    expect_firm_cause triton-stale-cache-libsycl
}

test_out_of_memory_depends_on_the_size_asked_for() {
    local card='GPU 0 has a total capacity of 15.11 GiB'
    explain "XPU out of memory. Tried to allocate 96.00 MiB. $card. Of the allocated memory 14.90 GiB"
    expect_firm_cause device-memory-exhausted
    explain 'RuntimeError: Current platform can NOT allocate memory block with size larger than 4GB!' \
        "XPU out of memory. Tried to allocate 5.00 GiB. $card."
    expect_firm_cause alloc-over-4gb
}

# expect_sizes MESSAGE REQUESTED_MIB SPARE_MIB
expect_sizes() {
    explain "$1"
    expect_json "[.facts[\"log.requested_bytes\", \"log.spare_bytes\"].value] ==
        ([$2, $3] | map(numbers * 1048576 // null))"
}

test_the_sizes_of_a_refused_allocation_are_read() {
    local asked='XPU out of memory. Tried to allocate' card='GPU 0 has a total capacity of 8.00 GiB'
    expect_sizes "$asked 4.50 GiB. $card of which 6.00 GiB is free." 4608 1536
    expect_sizes "$asked 512.00 MiB. $card of which 0 bytes is free." 512 -512
    expect_sizes "$asked 5.00 GiB. $card. Of the allocated memory 1024.00 KiB is" 5120 3071
    expect_sizes "$asked 2.00 GiB (GPU 0; 6.00 GiB total capacity; 5.00 GiB already allocated" 2048 -1024
    expect_sizes "$asked 2.00 GiB." 2048 null
    expect_sizes "$asked 4.50 GiB. $card"$'\n          of which 6.00 GiB is free.' 4608 1536
    expect_sizes "can't malloc 1048576 Bytes memory on device: failed to allocate SYCL1 buffer of size 2097152" 2 null
    expect_sizes 'CUDA out of memory. Tried to allocate 2.00 GiB. RuntimeError: no room' null null
}

test_a_large_request_that_would_have_fitted_is_the_size_limit() {
    local asked='XPU out of memory. Tried to allocate' card='GPU 0 has a total capacity of 7.94 GiB'
    explain "$ARC" "$asked 5.00 GiB. $card. Of the allocated memory 1.20 GiB"
    expect_firm_cause alloc-over-4gb
    explain "$asked 5.00 GiB. $card. Of the allocated memory 4.20 GiB"
    expect_firm_cause device-memory-exhausted
    explain "$ARC" "$asked 3.99 GiB. $card. Of the allocated memory 1.20 GiB"
    expect_firm_cause device-memory-exhausted
}

test_the_hosts_gpu_does_not_hide_that_a_container_has_none() {
    local cpu='[opencl:cpu][opencl:0] Intel(R) OpenCL, Intel(R) Xeon(R) OpenCL 3.0'
    explain 'me@box:~$ sycl-ls' "$ARC" "$cpu" 'me@box:~$ docker exec chat sycl-ls' "$cpu"
    expect_first_finding container-render-gid
    expect_nothing_firm
    explain 'me@box:~$ sycl-ls' "$ARC" "$cpu" 'me@box:~$ docker exec chat sycl-ls' "$ARC" "$cpu"
    expect_json 'all(.findings[]; .severity != "error")'
}

test_a_report_without_the_listing_fact_gains_no_finding() {
    explain "$ARC" '[opencl:cpu][opencl:0] Intel(R) OpenCL, Intel(R) Xeon(R) OpenCL 3.0' \
        '[opencl:gpu][opencl:1] Intel(R) OpenCL Graphics, Intel(R) Arc(TM) A580 Graphics'
    jq 'del(.facts["log.listing_without_gpu"])' out >earlier.json
    doctor show --json earlier.json
    expect_json '.findings == [] and (.messages | length) == 3'
}

test_bold_and_code_marks_inside_a_message_change_no_finding() {
    local mark
    for mark in '' '**' '`'; do
        explain "ImportError: ${mark}libze_loader.so.1$mark: $MISSING"
        expect_firm_cause l0-loader-missing
        explain "./chat: error while loading ${mark}libmkl_sycl_blas.so.5$mark: $MISSING"
        expect_firm_cause oneapi-env-not-loaded
        explain "crw-rw---- 1 root ${mark}ssl-cert$mark 226, 128 May 17 07:19 renderD128"
        expect_first_finding container-render-gid
    done
}

test_a_users_groups_are_read_and_their_name_is_not_reported() {
    explain 'RuntimeError: No XPU devices are available.' '$ groups' 'mwhitlock adm sudo'
    expect_first_finding render-node-permission
    expect_json 'tostring | contains("mwhitlock") | not'
    cp out saved.json
    doctor show --json saved.json
    expect_first_finding render-node-permission
    explain 'RuntimeError: No XPU devices are available.' '$ groups' 'mwhitlock adm render'
    expect_first_finding l0-gpu-driver-missing
}

test_a_build_log_outranks_the_line_that_introduces_it() {
    explain 'RuntimeError: The program was built for 1 devices' \
        "Build program log for 'Intel(R) Arc(TM) A580 Graphics':" \
        'error: Double type is not supported on this platform.'
    expect_firm_cause fp64-unsupported
}

test_a_cause_outranks_the_missing_gpu_that_follows() {
    explain 'UserWarning: XPU device count is zero!' \
        "/srv/conda/lib/libstdc++.so.6: version \`GLIBCXX_3.4.31' not found (required by /lib64/libze_loader.so.1)"
    expect_firm_cause conda-old-libstdcxx
}

test_a_generic_error_gives_candidates_and_a_way_to_tell() {
    local error
    for error in 'level_zero backend failed with error: 20 (UR_RESULT_ERROR_DEVICE_LOST)' \
        'RuntimeError: No XPU devices are available.' \
        'Native API returns: 39 (UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY)'; do
        explain "$error"
        expect_nothing_firm
        expect_json '(.findings | length) >= 2 and any(.findings[:3][]; .distinguish)'
    done
}

test_context_reorders_the_candidates() {
    local error='what():  No device of requested type available.'
    explain "$error"
    expect_candidate device-selector-hides-gpu
    expect_json '.findings[0].id != "device-selector-hides-gpu"'
    explain '$ ONEAPI_DEVICE_SELECTOR=level_zero:2 ./solver' "$error"
    expect_first_finding device-selector-hides-gpu
}

test_out_of_resources_is_not_blamed_on_memory_beside_another_explanation() {
    local error='UR backend returns:40 (UR_RESULT_ERROR_OUT_OF_RESOURCES)'
    explain "$error"
    expect_firm_cause device-memory-exhausted
    explain 'Training on 2x Intel Arc Pro B50' "$error"
    expect_nothing_firm
    expect_first_finding multi-gpu-host-ram-mirror
    explain 'xe 0000:04:00.0: [drm] GT0: Engine reset: engine_class=ccs, logical_mask: 0x1' "$error"
    expect_nothing_firm
    explain 'Fence expiration time out i915-0000:00:02.0:python[812]:2c!' "$error"
    expect_firm_cause i915-hangcheck-long-kernel
}

test_a_hint_decides_why_no_gpu_is_listed() {
    local error='Number of platforms 0'
    explain "$error" 'clinfo only finds it with sudo'
    expect_first_finding render-node-permission
    explain "$error" 'This is in a docker container, under WSL.'
    expect_first_finding wsl-container-missing-dxg
    explain '$ clinfo' "$error" "ls: cannot access '/dev/dri': No such file or directory"
    expect_first_finding kernel-too-old-for-gpu
    explain '$ docker run image clinfo' "$error" "ls: cannot access '/dev/dri': No such file or directory"
    expect_first_finding container-no-dev-dri
}

test_an_opencl_build_without_memory_points_at_the_compiler() {
    explain "$ARC" 'clBuildProgram: CL_OUT_OF_HOST_MEMORY'
    expect_first_finding igc-not-loadable
    expect_nothing_firm
}

test_a_library_that_will_not_load_outranks_guesses_about_the_missing_gpu() {
    explain "OSError: libmkl_intel_lp64.so.2: $MISSING" 'XPU device count is zero!'
    expect_first_finding oneapi-env-not-loaded
}

test_a_torch_without_xpu_outranks_guesses_about_the_driver() {
    explain 'GPU: Intel Arc B580' 'torch: 2.9.0+cu128' '>>> torch.xpu.is_available()' 'False'
    expect_first_finding torch-wheel-without-xpu
}

test_a_known_reason_for_a_hang_outranks_the_time_limit_that_ended_it() {
    explain 'Intel UHD Graphics 730' 'export IGC_EnableDPEmulation=1' \
        'Fence expiration time out i915-0000:00:02.0:python[812]:2c!'
    expect_firm_cause fp64-emulation-hang-xelp
}

test_a_missing_gpu_on_windows_gets_no_linux_cause() {
    explain 'OS: Microsoft Windows 11 Pro' 'UserWarning: XPU device count is zero!'
    expect_json '[.findings[].id] == ["win-gpu-driver-missing", "no-intel-gpu"]'
    expect_nothing_firm
}

test_an_error_without_a_cause_is_quoted_even_if_a_rule_read_it() {
    printf '%s\n' '|CCL_WARN| did not find MPI-launcher specific variables' \
        'ValueError: the container holds no samples' >paste.txt
    doctor explain paste.txt
    expect_text Unmatched
    expect_text 'holds no samples'
    expect_text oneccl-startup-notices
}

test_a_vendor_neutral_error_is_firm_only_beside_an_intel_gpu() {
    local error='AssertionError: Torch not compiled with CUDA enabled'
    explain "$error"
    expect_first_finding app-hardcodes-cuda
    expect_nothing_firm
    explain "$ARC" "$error"
    expect_firm_cause app-hardcodes-cuda
}

test_a_large_request_that_does_not_fit_blames_the_full_gpu_first() {
    local request='XPU out of memory. Tried to allocate 4.00 GiB. GPU 0 has a total capacity of 7.94 GiB'
    explain "$ARC" "$request of which 1.10 GiB is free."
    expect_first_finding device-memory-exhausted
    expect_candidate alloc-over-4gb
    explain "$ARC" "$request of which 7.10 GiB is free."
    expect_firm_cause alloc-over-4gb
}

test_a_timeout_after_an_engine_reset_settles_nothing() {
    local timeout='xe 0000:03:00.0: [drm] GT0: Timedout job: seqno=7, guc_id=6, flags=0x0 in python3 [33]'
    explain "${ARC/A580/B580}" "$timeout"
    expect_firm_cause xe-job-timeout
    explain "${ARC/A580/B580}" 'xe 0000:03:00.0: [drm] GT0: Engine reset: engine_class=ccs' "$timeout"
    expect_first_finding bmg-engine-reset-under-load
    expect_candidate xe-job-timeout
    expect_nothing_firm
}

test_other_stacks_get_nothing_firm() {
    explain 'GPU 0: NVIDIA GeForce RTX 4070' 'torch.OutOfMemoryError: CUDA out of memory.' \
        'RuntimeError: Failed to find C compiler. Please specify via CC environment variable.'
    expect_nothing_firm
    explain 'OS: macOS 15.2 (arm64)' 'AssertionError: Torch not compiled with CUDA enabled'
    expect_nothing_firm
    explain 'amdgpu 0000:0a:00.0: ring gfx_0.0.0 timeout' 'RuntimeError: HIP error: invalid device function' \
        'Segmentation fault (core dumped)'
    expect_nothing_firm
}

test_a_selector_for_another_kind_of_device_is_no_missing_gpu() {
    explain "$ARC" 'accelerator_selector()  : No device of requested type available. -1 (PI_ERROR_DEVICE_NOT_FOUND)' \
        'custom_selector(cpu)    : No device of requested type available. -1 (PI_ERROR_DEVICE_NOT_FOUND)'
    expect_no_warning
}

test_a_green_test_run_is_no_fault() {
    explain "$ARC" 'test_ops.py::test_conv SKIPPED (Torch not compiled with CUDA enabled) [ 40%]' \
        "XFAIL test_ops.py::test_eig - The operator 'aten::eig' is not currently implemented for the XPU device"
    expect_no_warning
    explain "FAILED test_ops.py::test_eig - The operator 'aten::eig' is not currently implemented for the XPU device"
    expect_firm_cause xpu-operator-not-implemented
}

test_a_windows_log_gets_no_linux_command() {
    explain 'OS: Windows 11' 'IGC: Internal Compiler Error: Access violation' \
        "main.cpp(1): fatal error C1083: Cannot open include file: 'level_zero/ze_api.h'"
    expect_json 'any(.findings[].remedy.commands[]; startswith("set "))'
    reject_text "sudo "
    reject_text "export "
}

test_a_working_setup_gets_no_warning() {
    explain 'export SYCL_CACHE_PERSISTENT=1 ZE_AFFINITY_MASK=0 ONEAPI_DEVICE_SELECTOR=level_zero:0' \
        ':: oneAPI environment initialized ::' "$ARC" 'PyTorch version: 2.6.0+xpu' \
        "failed to load adapter 'libur_adapter_cuda.so.0' with error: libur_adapter_cuda.so.0: $MISSING"
    expect_no_warning
    expect_status 3
}

run_tests
