/* The operating system, the kernel, variables, and whose GPU stack the text is about. */
#include <ctype.h>
#include <string.h>

#include "log/rules.h"
#include "util/text.h"

#define KERNEL                                                                           \
    "(?:[Ll]inux[ "                                                                      \
    "-])?v?([3-9]\\.\\d{1,2}(?:\\.\\d{1,3})?(?:[.+_-][\\w.+-]{0,60}\\w)?)\\b(?!\\.\\d| " \
    "?(?:%|[mun]?s\\b|[KMG]i?B))"
#define OS_FIELD \
    FIELD("OS|OS (?:version|name)|Operating systems?|(?:Linux )?Distr(?:o|ibution)|Description")
#define OS_CUES                                              \
    "OS: |OS :|OS  |OS**|OS:*|OS version|OS name|Operating " \
    "system|Distro|Distribution|Description:"
#define DISTRIBUTION                                                                            \
    "(?i:(ubuntu|debian|fedora|arch|nixos|linux ?mint|pop!_os|manjaro|gentoo|centos|rocky))\\b" \
    "(?: GNU/Linux| Linux)?(?: (\\d\\d(?:\\.\\d\\d)?))?"

/* The variables that steer the stack; no other is ever copied from a log. */
#define VARIABLES                                                                                 \
    "ONEAPI_DEVICE_SELECTOR|ONEAPI_ROOT|SETVARS_COMPLETED|SYCL_CACHE_PERSISTENT|SYCL_DEVICE_"     \
    "FILTER|"                                                                                     \
    "SYCL_PI_LEVEL_ZERO_USE_IMMEDIATE_COMMANDLISTS|SYCL_UR_USE_LEVEL_ZERO_V2|ZE_AFFINITY_MASK|"   \
    "UR_L0_USE_IMMEDIATE_COMMANDLISTS|UR_L0_ENABLE_RELAXED_ALLOCATION_LIMITS|ZES_ENABLE_SYSMAN|"  \
    "ZE_FLAT_DEVICE_HIERARCHY|ZE_ENABLE_ALT_DRIVERS|ZEX_NUMBER_OF_CCS|NEOReadDebugKeys|"          \
    "NEO_FP64_EMULATION|OverrideDefaultFP64Settings|OverrideGpuAddressSpace|IGC_"                 \
    "EnableDPEmulation|"                                                                          \
    "OCL_ICD_FILENAMES|OCL_ICD_VENDORS|CCL_ZE_IPC_EXCHANGE|CCL_ATL_TRANSPORT|PYTORCH_ENABLE_XPU_" \
    "FALLBACK"
#define PROMPT "(?:(?:\\(\\S+\\) )?(?:\\S+[$#>%]|\\[.{1,60}\\][$#]|PS .{1,80}>|[$+%-]) ?)?"
#define ASSIGNMENT                                \
    "(?:-e |--env[ =]|\\$env:)?[\"']?(" VARIABLES \
    ") ?= ?[\"']?([\\w:,;.*!/+-]{1,200})(?=[\"'\\s]|$)"

static void distribution_read(struct rule_context *context)
{
    autofree char *name = regex_group(context->match, 1);
    autofree char *version = regex_group(context->match, 2);
    char *end = name;
    for (const char *letter = name; *letter && *letter != '!'; letter++)
        if (*letter != ' ')
            *end++ = (char)tolower((unsigned char)*letter);
    *end = '\0';
    rule_claim(context, "os.id", name);
    rule_claim(context, "os.kind", "linux");
    if (version)
        rule_claim(context, "os.version", version);
}

static void kernel_read(struct rule_context *context)
{
    autofree char *release = regex_group(context->match, 1);
    rule_claim(context, "kernel.version", release);
    rule_claim(context, "os.kind", strcasestr(release, "microsoft") ? "wsl2" : "linux");
}

static void kernel_parameter_read(struct rule_context *context)
{
    autofree char *name = regex_group(context->match, 1), *value = regex_group(context->match, 2);
    autofree char *fact = xasprintf("kernel.%s", name);
    rule_claim(context, fact, value);
}

static void variable_read(struct rule_context *context)
{
    autofree char *name = regex_group(context->match, 1), *value = regex_group(context->match, 2);
    autofree char *fact = xasprintf("env.%s", name);
    rule_claim(context, fact, value);
}

static void mac_read(struct rule_context *context)
{
    rule_claim(context, "os.kind", "macos");
    rule_claim(context, "sign.other_machine", "mac");
}

const struct rule system_rules[] = {
    {OS_CUES, OS_FIELD "(?!.*(?i:WSL|Windows))" DISTRIBUTION, WEIGHT_STATED,
     .apply = distribution_read},
    {"PRETTY_NAME=", "^PRETTY_NAME=\"" DISTRIBUTION, WEIGHT_LISTED, .apply = distribution_read},
    {OS_CUES, OS_FIELD "(?i)(?:Microsoft )?Win(?:dows)?(?:\\b|\\d)(?!.*(?:WSL|Linux|Ubuntu))",
     WEIGHT_STATED, "os.kind", "windows", NULL},
    {OS_CUES, OS_FIELD "(?i).*\\bWSL", WEIGHT_STATED, "os.kind", "wsl2", NULL},
    {OS_CUES "|platform: |platform  ",
     "(?:" OS_FIELD "|" FIELD("(?:Python )?platform") ")(?i:mac ?OS|Darwin)", WEIGHT_STATED,
     .apply = mac_read},
    {"Windows-1", FIELD("(?:Python )?platform") "Windows-1\\d", WEIGHT_LISTED, "os.kind", "windows",
     NULL},
    {"[WinError|:\\Users\\|:\\Program Files|\\site-packages\\|:\\Windows\\|File \"C:|File "
     "\"D:|File \"E:|:\\\\Users|0xC0000005|32212254",
     "\\[WinError "
     "\\d|\\b[A-Za-z]:\\\\+\\w|\\\\site-packages\\\\|(?i:0xC0000005)|\\b32212254\\d\\d\\b",
     WEIGHT_HINT, "os.kind", "windows", NULL},
    {"-linux-gnu|/lib/python3|/opt/intel/|/dev/dri/|/usr/lib",
     "-linux-gnu\\b|(?<!\\w)(?!/Users/|/opt/homebrew/|/Library/)/(?:home|root|usr|opt|mnt|media)/"
     "\\S*lib/python3|/opt/intel/|/dev/dri/|/usr/lib\\S*\\.so\\b",
     WEIGHT_HINT, "os.kind", "linux", NULL},
    {"microsoft-standard|/usr/lib/wsl/|misc dxg",
     "microsoft-standard|/usr/lib/wsl/|misc dxg: ", WEIGHT_STATED, "os.kind", "wsl2", NULL},
    {" WSL", "\\b(?:[oiOI]n|[Uu]nder|[Uu]sing|[Ii]nside) WSL", WEIGHT_HINT, "os.kind", "wsl2",
     NULL},
    {"Windows 1", "\\b(?:[Oo]n|[Uu]sing) Windows 1[01]\\b(?!.*WSL)", WEIGHT_HINT, "os.kind",
     "windows", NULL},
    {"on Ubuntu|on Debian|on Fedora|on NixOS|on Arch Linux|using Ubuntu",
     "\\b(?:[Oo]n|[Uu]sing) (?!Arch(?! Linux))" DISTRIBUTION, WEIGHT_HINT,
     .apply = distribution_read},
    {"builder for '/nix/|nix log /nix/", "builder for '/nix/store/|nix log /nix/store/",
     WEIGHT_LISTED, "os.sandbox", "nix-build", NULL},
    {"/opt/homebrew/|/Library/Frameworks/|-darwin.so|.dylib|/Users/",
     "/opt/homebrew/|/Library/Frameworks/|-darwin\\.so|/\\w\\S*\\.dylib\\b|File \"/Users/",
     WEIGHT_HINT, .apply = mac_read},
    {"/nix/store/", "/nix/store/\\w{32}-", WEIGHT_HINT, "os.id", "nixos", NULL},
    {"glibc-2.", FIELD("Libc version") "glibc-(2\\.\\d+)", WEIGHT_LISTED, "os.glibc", NULL, NULL},
    {"docker run|docker exec|from daemon:|/.dockerenv|docker compose up|docker-compose up",
     "^" PROMPT
     "(?:sudo )?docker(?: run| exec|[ -]compose up)\\b|Error response from daemon:|/\\.dockerenv",
     WEIGHT_STATED, "os.container", "docker", NULL},
    {"podman run|podman exec", "^" PROMPT "(?:sudo )?podman (?:run|exec)\\b", WEIGHT_STATED,
     "os.container", "podman", NULL},
    {"Model name:", "^Model name:\\s+(\\S.{0,79})$", WEIGHT_LISTED, "cpu.name", NULL, NULL},

    {"Linux version |Linux-3.|Linux-4.|Linux-5.|Linux-6.|Linux-7.|Linux-8.| SMP |tainted",
     "(?|^Linux version " KERNEL " \\(|" FIELD(
         "(?:Python )?platform") "Linux-" KERNEL "-(?:x86_64|aarch64)"
                                 "|\\bLinux \\S+ " KERNEL
                                 "\\+? #|\\bComm: .{1,40} (?:Not tainted|Tainted: [A-Z ]+) " KERNEL
                                 ")",
     WEIGHT_LISTED, .apply = kernel_read},
    {"kernel: |kernel :|kernel**|kernel:*|kernel  |kernel version|kernel release",
     FIELD("(?:Linux |Host )?kernel(?: version| release)?") KERNEL, WEIGHT_STATED,
     .apply = kernel_read},
    {"kernel 5.|kernel 6.|kernel 7.",
     "\\b(?:[Oo]n|[Ww]ith|[Rr]unning|[Uu]sing) (?:Linux )?kernel " KERNEL, WEIGHT_HINT,
     .apply = kernel_read},
    /* What "uname -r" prints, when it has a distribution's mark. */
    {"-generic|-arch1|.x86_64|-amd64|microsoft-standard",
     "^(?=\\S+(?:-generic|-arch1-\\d|\\.(?:fc|el)\\d\\S*\\.x86_64|-amd64|-WSL2)$)" KERNEL "$",
     WEIGHT_STATED, .apply = kernel_read},
    {"BOOT_IMAGE=|command line:",
     "(?:^(?:BOOT_IMAGE=|(?:Kernel c|C)ommand line:)|\\G(?!^)).*? "
     "((?:i915|xe)\\.(?:force_probe|enable_guc|"
     "enable_hangcheck|request_timeout_ms))=[\"']?([\\w!,*-]{1,80})",
     WEIGHT_LISTED, .apply = kernel_parameter_read},

    {VARIABLES,
     "(?:^" PROMPT
     "(?:(?:export|set|env|sudo|ENV|declare -x) )?|\\G(?!^)[\"']? +)(?:\\w+=\\S* +)*?" ASSIGNMENT,
     WEIGHT_STATED, .apply = variable_read},
    {VARIABLES, "(?<= )(?=-e |--env)" ASSIGNMENT, WEIGHT_STATED, .apply = variable_read},
    {VARIABLES, "^os\\.environ\\[[\"'](" VARIABLES ")[\"']\\] ?= ?[\"']([^\"']{1,200})",
     WEIGHT_STATED, .apply = variable_read},
    {"Output filtered by", "Output filtered by (" VARIABLES ") .* set to (\\S{1,200}?)\\.?$",
     WEIGHT_LISTED, .apply = variable_read},
    {"oneAPI environment initialized|has already been run",
     ":: oneAPI environment initialized|setvars\\.\\w+ has already been run", WEIGHT_LISTED,
     "oneapi.sourced", "true", NULL},

    /* Every collect_env asks "Is XPU available", and Baidu's accelerators are XPUs too. */
    {"+xpu|_xpu|.xpu|/xpu|\\xpu|-xpu| xpu|xpu |xpu:|'xpu|\"xpu|[xpu|xpu_|XpuDevice",
     "^(?!.*(?i:paddle|kunlun|XPU\\W+(?:available\\W+False|Disabled|N/A|None)|XPU "
     "(?:used|runtime).*(?:None|N/A)))"
     ".*?(?:(?i)(?<![a-z])xpu(?![a-z])|XpuDevice)",
     WEIGHT_LISTED, "sign.intel", "true", NULL},
    {"sycl|oneapi|level_zero|level-zero|level "
     "zero|libze|ze_loader|ze_intel|ZE_RESULT|UR_RESULT|PI_ERROR|"
     "dpcpp|DPC++|ipex|intel_extension_for|intel-extension-for|intel extension "
     "for|intel-ext-pt|igdrcl|libigc|"
     "libigd|intel-opencl|compute-runtime|i915|oneccl|libur_|Native API|Abort was "
     "called|shared/source/|"
     "Triton Error [ZE]|backends/intel|backends\\intel|Intel GPU|Intel iGPU|Intel "
     "Arc|setvars|intel_gpu|"
     "Lunar Lake|Battlemage|Ponte Vecchio|ZE_AFFINITY|ZES_ENABLE|zeInit|zesInit|CCL_WARN|CCL_ERROR|"
     "ext_intel_|Intel(R) OpenCL|Intel(R) FPGA|Intel\u00ae Extension|poison FP64|detected for "
     "device|Required aspect|icpx|xe 0000:",
     "(?i)sycl|oneapi(?! Math Kernel)|level.zero|libze[_1-]|\\bze_(?:loader|intel|result|affinity)|"
     "\\bUR_RESULT|\\bPI_ERROR|dpcpp|DPC\\+\\+|\\bipex|intel.ext(?:ension.for.(?:pytorch|"
     "tensorflow|openxla)|-pt)|igdrcl|libig[cd]|"
     "intel-opencl|compute-runtime|\\bi915\\b|oneccl|libur_|Native API (?:failed|returns)|Abort "
     "was called at|"
     "shared/source/|Error \\[ZE\\]|backends.intel|Intel (?:i?GPU(?! (?:driver "
     "version|models))|Arc)|setvars|intel_gpu|"
     "(?<!Corporation )(?:Lunar Lake|Battlemage|Ponte "
     "Vecchio)|ZES_ENABLE|\\bzes?Init|\\bCCL_(?:WARN|ERROR)|"
     "ext_intel_|Intel\\(R\\) (?:OpenCL|FPGA)|Intel\u00ae Extension|poison FP64|BAR (?:not "
     ")?detected for|Required aspect|\\bicpx\\b|\\bxe 0000:",
     WEIGHT_LISTED, "sign.intel", "true", NULL},
    {"RESULT_ERROR_|PI_ERROR_|Native API failed|Abort was called|XPU out of|XPU device|with "
     "XPU|Error [ZE]|GPU HANG",
     "\\b(?:ZE|UR)_RESULT_ERROR_|\\bPI_ERROR_|Native API failed|Abort was called at|XPU out of "
     "memory|"
     "(?:No|the) XPU device|XPU device count|compiled with XPU|Error \\[ZE\\]|GPU HANG: ecode",
     WEIGHT_LISTED, "sign.intel_failure", "true", NULL},
    {"CUDA error|CUDA backend failed|SELECTOR=cuda:",
     "SELECTOR=cuda:[^;]*$|\\b(?:UR|PI) CUDA ERROR|\\bcuda backend failed", WEIGHT_LISTED,
     "sign.other_adapter", "cuda", NULL},
    {"HIP error|HIP backend failed|SELECTOR=hip:",
     "SELECTOR=hip:[^;]*$|\\b(?:UR|PI) HIP ERROR|\\bhip backend failed", WEIGHT_LISTED,
     "sign.other_adapter", "rocm", NULL},
    {"CUDA error|CUDA out of|CUDA_ERROR_|cudaError|cuDNN error|CUDNN_STATUS_|CUBLAS_STATUS_|NCCL "
     "error|"
     "NVRM: Xid|Error [CUDA]|cudaMalloc failed|CUDA failure",
     "CUDA (?:error|failure)\\b(?!: no CUDA-capable|.*driver version is insufficient)|CUDA out of "
     "memory|CUDA_ERROR_(?!NO_DEVICE)|"
     "cudaError[A-Z]|cuDNN error|CU(?:DNN|BLAS)_STATUS_(?!SUCCESS)|NCCL error|NVRM: Xid|Error "
     "\\[CUDA\\]|cudaMalloc failed",
     WEIGHT_LISTED, "sign.other_failure", "cuda", NULL},
    {"HIP error|HIP out of|hipError|HSA_STATUS_ERROR|ROCm error|rocBLAS error|MIOpen error|fault "
     "by GPU node|"
     "Error [HIP]|amdgpu_job_timedout|amdgpu: GPU reset|HIPBLAS_STATUS_",
     "HIP (?:error|out of memory)|hipError[A-Z]|HSA_STATUS_ERROR|(?i:ROCm|rocBLAS|MIOpen) "
     "[Ee]rror|fault by GPU node|"
     "Error \\[HIP\\]|amdgpu_job_timedout|amdgpu: GPU reset|HIPBLAS_STATUS_(?!SUCCESS)",
     WEIGHT_LISTED, "sign.other_failure", "rocm", NULL},
    {"MPS backend|MPS device|MPS framework|MPS Tensor|kIOGPUCommandBuffer|MPSNDArray|MPSGraph",
     "\\bMPS (?:backend|device|framework|Tensor)|kIOGPUCommandBuffer|MPSNDArray|MPSGraph",
     WEIGHT_LISTED, "sign.other_failure", "mac", NULL},
    {"GeForce|NVIDIA-SMI|CUDA available|CUDA devices|NVIDIA RTX|NVIDIA A|NVIDIA H|NVIDIA L|Tesla "
     "|cuda:0",
     "GeForce|NVIDIA-SMI \\d|Is CUDA available\\W+True|found [1-9] CUDA devices|NVIDIA "
     "(?:RTX|[AHL]\\d)|Tesla [A-Z]\\d|"
     "Device: cuda:0",
     WEIGHT_LISTED, "sign.other_machine", "cuda", NULL},
    {"Radeon RX|Radeon Pro|AMD Instinct|+rocm|/opt/rocm|ROCm devices|ZLUDA",
     "Radeon (?:RX|P[Rr][Oo])|AMD Instinct|\\d\\+rocm|/opt/rocm|found [1-9] ROCm devices|ZLUDA",
     WEIGHT_LISTED, "sign.other_machine", "rocm", NULL},
    {0},
};
