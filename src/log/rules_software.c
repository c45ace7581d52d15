/* Installed versions: package lists, environment reports, and what drivers say of themselves. */
#include <ctype.h>
#include <string.h>

#include "log/rules.h"
#include "util/text.h"

/* clang-format off */
/* Year, week and build, or Level Zero's 1.x.build; nothing else in a log looks like these. */
#define RUNTIME "((?:(?:19|[23]\\d)\\.\\d\\d|1\\.\\d\\d?)\\.0?[1-9]\\d{4}(?:[.+]\\d{1,3})?)(?!\\d)"
#define WINDOWS_DRIVER "(?<![\\d.])((?:[23]\\d\\.\\d\\d?\\.)?10[01]\\.\\d{4})(?!\\d)"

#define SYSTEM_CUES \
    "libze|level-zero|intel-opencl|intel-compute-runtime|intel-igc|libigc|libigdgmm|intel-gmmlib" \
    "|intel-graphics-compiler|intel-ocloc|libigdfcl"
#define SYSTEM_PACKAGE \
    "((?:libze(?:1|-dev|-intel-gpu1|-intel-gpu-legacy1)" \
    "|(?:oneapi-|intel-)?level-zero(?:-loader|-gpu|-devel|-dev|-headers)?|intel-opencl(?:-icd)?" \
    "|intel-compute-runtime|intel-igc(?:-core|-opencl|-libs)?(?:-2(?![.\\d]))?|libig(?:c|dfcl)[12]" \
    "|libigdgmm1\\d|intel-gmmlib|intel-graphics-compiler|intel-ocloc)(?:-legacy1?)?)"
#define ARCH "(?::amd64)?"
#define EPOCH "(?:\\d:)?"

#define PYTHON_CUES \
    "torch  |torch=|torch 1.|torch 2.|torch 3.|torch-1.|torch-2.|torch\t|already satisfied: " \
    "|triton  |triton=|triton 2.|triton 3.|triton-3.|triton-xpu|triton_xpu|triton-windows" \
    "|intel-sycl-rt|intel-cmplr-lib|intel-opencl-rt|dpcpp-cpp-rt|oneccl|ipex-llm|ipex_llm|vllm  " \
    "|vllm=|vllm 0.|vllm-0.|mkl  |mkl=|mkl 20|mkl-20"
#define PYTHON_PACKAGE \
    "((?:py)?torch|intel[-_]extension[-_]for[-_]pytorch" \
    "|(?:pytorch[-_])?triton(?:[-_]xpu|-windows)?|intel-sycl-rt|intel-cmplr-lib-(?:ur|rt)" \
    "|intel-opencl-rt|dpcpp-cpp-rt|oneccl(?:[-_]bind[-_]pt)?|ipex[-_]llm|vllm|mkl)"
/* clang-format on */

enum {
    REQUIREMENTS_LINES = 40,
    INSTALLED_LINES = 5000,
};

static const struct {
    const char *fact;
    const char *const *packages;
} components[] = {
    {"loader.version", TEXT_LIST("libze1", "level-zero", "level-zero-loader", "oneapi-level-zero")},
    {"runtime.version", TEXT_LIST("libze-intel-gpu1", "intel-level-zero-gpu", "intel-level-zero",
                                  "intel-opencl-icd", "intel-opencl", "intel-compute-runtime")},
    {"igc.version", TEXT_LIST("libigc1", "libigc2", "intel-igc", "intel-igc-core",
                              "intel-igc-core-2", "intel-igc-libs", "intel-graphics-compiler")},
    {"gmmlib.version", TEXT_LIST("libigdgmm11", "libigdgmm12", "intel-gmmlib")},
};

/* Shortens `version` to its upstream part. */
static void system_package_claim(struct rule_context *context, const char *name, char *version)
{
    autofree char *fact = xasprintf("package.%s", name);
    rule_claim(context, fact, version);
    version[strcspn(version, "-~")] = '\0';
    for (size_t index = 0; index < ARRAY_LENGTH(components); index++)
        if (text_index(name, components[index].packages) >= 0)
            rule_claim(context, components[index].fact, version);
}

static void system_package_read(struct rule_context *context)
{
    autofree char *name = regex_group(context->match, 1), *version = regex_group(context->match, 2);
    system_package_claim(context, name, version);
}

/* "apt policy" names a package, and gives its installed version on the next line. */
static void policy_package_read(struct rule_context *context)
{
    autofree char *name = regex_group(context->match, 1);
    snprintf(context->memory.policy_package, sizeof context->memory.policy_package, "%s", name);
    context->memory.policy_line = context->where->position;
}

static void policy_version_read(struct rule_context *context)
{
    autofree char *version = regex_group(context->match, 1);
    if (rule_follows(context, context->memory.policy_line, 1))
        system_package_claim(context, context->memory.policy_package, version);
}

/* dnf 5 lists installed and available packages alike, each kind under its heading. */
static void dnf_heading_note(struct rule_context *context)
{
    bool installed = strcasestr(context->where->text, "installed");
    context->memory.installed_line = installed ? context->where->position : 0;
}

static void dnf_package_read(struct rule_context *context)
{
    if (rule_follows(context, context->memory.installed_line, INSTALLED_LINES))
        system_package_read(context);
}

static void torch_claim(struct rule_context *context, const char *version)
{
    static const char *const builds[][2] = {
        {"+xpu", "xpu"}, {"+cu1", "cuda"}, {"+rocm", "rocm"}, {"+cpu", "cpu"}};
    rule_claim(context, "python.package.torch", version);
    for (size_t index = 0; index < ARRAY_LENGTH(builds); index++)
        if (text_has(version, builds[index][0]))
            rule_claim(context, "torch.build", builds[index][1]);
}

static void torch_read(struct rule_context *context)
{
    autofree char *version = regex_group(context->match, 1);
    torch_claim(context, version);
}

static void python_package_read(struct rule_context *context)
{
    autofree char *name = regex_group(context->match, 1), *version = regex_group(context->match, 2);
    for (char *letter = name; (letter = strchr(letter, '_'));)
        *letter = '-';
    autofree char *fact = xasprintf("python.package.%s", name);
    if (text_among(name, "torch", "pytorch"))
        torch_claim(context, version);
    else
        rule_claim(context, fact, version);
}

/* "pip freeze" and requirements.txt look alike; only what came before tells them apart. */
static void frozen_package_read(struct rule_context *context)
{
    if (!rule_follows(context, context->memory.requirements_line, REQUIREMENTS_LINES))
        python_package_read(context);
}

static void requirements_note(struct rule_context *context)
{
    context->memory.requirements_line =
        text_has(context->where->text, "freeze") ? 0 : context->where->position;
}

/* clang-format off */
const struct rule software_rules[] = {
    {SYSTEM_CUES,
     "^(?|[ih]i +" SYSTEM_PACKAGE ARCH " +" EPOCH VERSION /* dpkg -l */
     "|" SYSTEM_PACKAGE "/\\S+ " EPOCH VERSION " \\w+ \\[installed" /* apt list */
     "|" SYSTEM_PACKAGE "/.*\\[upgradable from: " EPOCH VERSION
     "|Setting up " SYSTEM_PACKAGE ARCH " \\(" EPOCH VERSION
     "|" SYSTEM_PACKAGE " is already the newest version \\(" EPOCH VERSION
     "|\\* " SYSTEM_PACKAGE ":\\s+" EPOCH VERSION /* collect_env */
     "|" SYSTEM_PACKAGE "-" VERSION "\\.x86_64$" /* rpm -qa */
     "|" SYSTEM_PACKAGE "\\.x86_64 +" EPOCH VERSION " +@" /* dnf list */
     "|i\\+? +\\| " SYSTEM_PACKAGE " +\\| package +\\| " VERSION /* zypper */
     "|(?:local/)?" SYSTEM_PACKAGE ARCH "\\s+" EPOCH VERSION "(?:$| +h\\w+_\\d)" /* pacman, conda */
     "|\\w+/" SYSTEM_PACKAGE " " EPOCH VERSION ".*\\[installed\\])",
     WEIGHT_LISTED, .apply = system_package_read},
    {SYSTEM_CUES,
     "(?|/nix/store/\\w{32}-" SYSTEM_PACKAGE "-(\\d[\\d.]+)|^[-* `]*" SYSTEM_PACKAGE "[*`]*:? +`?"
     VERSION ")",
     WEIGHT_HINT, .apply = system_package_read},
    {SYSTEM_CUES, "^" SYSTEM_PACKAGE ARCH ":$", WEIGHT_LISTED, .apply = policy_package_read},
    {"Installed packages|Available packages|Available upgrades|dnf list|dnf check-up",
     "^(?:Installed|Available) (?i:packages|upgrades)(?: \\(|$)|\\bdnf (?:list|check-up)",
     WEIGHT_LISTED, .apply = dnf_heading_note},
    {SYSTEM_CUES,
     "^" SYSTEM_PACKAGE "\\.x86_64 +" EPOCH VERSION " +\\S+$",
     WEIGHT_LISTED, .apply = dnf_package_read},
    {"Installed: ", "^Installed: " EPOCH VERSION "$", WEIGHT_LISTED, .apply = policy_version_read},

    {"requirements|pip install|pip3 install|pip freeze|pip3 freeze|dependencies",
     "requirements\\S*\\.(?:txt|in)\\b|pip3? (?:install.*\\\\$|freeze)|^dependencies ?[:=]"
     "|conflicting dependencies",
     WEIGHT_LISTED, .apply = requirements_note},
    {PYTHON_CUES,
     "(?|^\\[(?:pip3?|conda|uv)\\] " PYTHON_PACKAGE "(?:==| +)" VERSION /* collect_env */
     "|^(?:- )?\\**" PYTHON_PACKAGE "\\s+" VERSION "\\**" /* pip list, conda list */
     "(?:$|  +\\S| \\S+ (?:pypi|conda-forge)$)"
     "|^\\+ " PYTHON_PACKAGE "==" VERSION "$" /* uv */
     "|(?:\\bSuccessfully installed|\\G(?!^))(?: \\S+)*? " PYTHON_PACKAGE "-" VERSION
     "|^Requirement already satisfied: " PYTHON_PACKAGE "(?:[=<>~!]\\S+)? in .* \\(" VERSION
     "\\)$|, but you have " PYTHON_PACKAGE " " VERSION ")",
     WEIGHT_LISTED, .apply = python_package_read},
    {PYTHON_CUES, "^" PYTHON_PACKAGE "==" VERSION "$", WEIGHT_STATED, .apply = frozen_package_read},
    {"torch version|is found",
     "(?|^[Pp]y[Tt]orch version *: " VERSION "$|, but PyTorch " VERSION " is found)",
     WEIGHT_LISTED, .apply = torch_read},
    /* "torch=" and "ipex=" are from ipex-llm's env-check. */
    {"torch version|torch:|torch**|torch.__version__|torch=",
     "(?:^torch=|" FIELD("(?:py)?torch(?: version|\\.__version__)?") ")" VERSION,
     WEIGHT_STATED, .apply = torch_read},
    {"torch 2.|torch version",
     "(?i)(?<![\\w-])(?:py)?torch (?:version (?:is )?)?(?=\\S+\\+(?:xpu|cu1|cpu|rocm))" VERSION,
     WEIGHT_HINT, .apply = torch_read},
    {IN_SUMMARY, LAYER_ROW("PyTorch") "torch " VERSION, WEIGHT_LISTED, .apply = torch_read},
    {"XPU used to build",
     FIELD("XPU used to build PyTorch") "\\d",
     WEIGHT_LISTED, "torch.build", "xpu", NULL},
    {"CUDA used to build",
     FIELD("CUDA used to build PyTorch") "\\d",
     WEIGHT_LISTED, "torch.build", "cuda", NULL},
    {"ROCM used to build",
     FIELD("ROCM used to build PyTorch") "\\d",
     WEIGHT_LISTED, "torch.build", "rocm", NULL},
    {"PyTorch CXX11 ABI",
     FIELD("PyTorch CXX11 ABI") "Yes",
     WEIGHT_LISTED, "torch.cxx11_abi", "true", NULL},
    {"PyTorch CXX11 ABI",
     FIELD("PyTorch CXX11 ABI") "No",
     WEIGHT_LISTED, "torch.cxx11_abi", "false", NULL},
    {"IPEX version|IPEX:|IPEX**|ipex.__version__|ipex=",
     "(?:^ipex=|" FIELD("IPEX(?: version|\\.__version__)?") ")" VERSION,
     WEIGHT_STATED, "python.package.intel-extension-for-pytorch", NULL, NULL},
    {"Python version",
     FIELD("Python version") "(3\\.\\d+(?:\\.\\d+)?)",
     WEIGHT_STATED, "python.version", NULL, NULL},
    {"/lib/python3.",
     "/lib/python(3\\.\\d+)/(?:site|dist)-packages",
     WEIGHT_HINT, "python.version", NULL, NULL},
    {"conda3/|conda3\\|miniforge3|mambaforge|conda/envs|conda\\envs",
     "(?:conda3?|miniforge3|mambaforge)[/\\\\](?:envs[/\\\\][\\w.-]+[/\\\\])?[Ll]ib[/\\\\]",
     WEIGHT_HINT, "python.kind", "conda", NULL},

    /* sycl-ls, llama.cpp's table, torch's device properties, clinfo and the environment reports. */
    {":gpu:|:gpu][",
     "\\[(?:\\w*level_zero|opencl):gpu[:\\]].*Intel.*[\\[| ]" RUNTIME,
     WEIGHT_LISTED, "runtime.version", NULL, NULL},
    {"driver_version=",
     "DeviceProperties\\(.*driver_version='" RUNTIME,
     WEIGHT_LISTED, "runtime.version", NULL, NULL},
    {"Driver Version|ICD version|Level Zero version|Driver     ",
     "^(?:\\* )?(?:(?:Level Zero )?[Dd]river [Vv]ersion|Intel OpenCL ICD version"
     "|Level Zero version|Driver)[\\s:]+" RUNTIME,
     WEIGHT_LISTED, "runtime.version", NULL, NULL},
    {"compute-runtime|compute runtime|driver:|driver version|driver**|NEO 2|opencl-icd |-gpu1 "
     "|zero-gpu ",
     "(?:" FIELD("(?:Intel |GPU )*(?:compute.runtime|NEO|driver)(?: version)?")
     "|(?:(?i:compute.runtime|NEO)|(?<=, |with |and )(?:intel-opencl-icd|libze-intel-gpu1"
     "|intel-level-zero-gpu)) (?:version )?)" RUNTIME,
     WEIGHT_HINT, "runtime.version", NULL, NULL},
    {".101.|.100.",
     "(?:\\[(?:\\w*level_zero|opencl):gpu[:\\]].*|^Driver ?Version[\\s:]+"
     "|^\\* (?=\\S+ \\(\\d{8}))" WINDOWS_DRIVER,
     WEIGHT_LISTED, "windows.driver", NULL, NULL},
    /* Under WSL2 a listing gives the Linux runtime's version, not that of the Windows driver. */
    {".101.|.100.",
     "\\[(?:\\w*level_zero|opencl):gpu[:\\]].*" WINDOWS_DRIVER,
     WEIGHT_HINT, "os.kind", "windows", NULL},
    {".101.|.100.| 101.",
     "(?i:driver|Intel|Arc\\b).*?(?=[23]\\d\\.|(?<=[Dd]river |[Vv]ersion |: )101)" WINDOWS_DRIVER,
     WEIGHT_HINT, "windows.driver", NULL, NULL},
    {"GPU driver |graphics driver |Arc driver |Windows driver ",
     "(?i)(?:GPU|graphics|Arc|Windows) driver (?:version )?([3-9]\\d{3})\\b(?![.:-]\\d)",
     WEIGHT_HINT, "windows.driver", NULL, NULL},
    {"Level Zero loader version",
     FIELD("Level Zero loader version") VERSION,
     WEIGHT_LISTED, "loader.version", NULL, NULL},
    {"Level Zero loader|Level-Zero loader",
     FIELD("Level.Zero loader") "(1\\.\\d+\\.\\d\\d?)\\b",
     WEIGHT_STATED, "loader.version", NULL, NULL},
    {"libze_loader.so.1.",
     "libze_loader\\.so\\.(1\\.\\d+\\.\\d+)",
     WEIGHT_HINT, "loader.version", NULL, NULL},
    {"libze_intel_gpu.so.1.",
     "libze_intel_gpu\\.so\\." RUNTIME,
     WEIGHT_HINT, "runtime.version", NULL, NULL},
    /* The "IGC version" in IPEX's report is icx's, and is left alone. */
    {"Compiler (IGC)",
     FIELD("Intel Graphics Compiler \\(IGC\\)") VERSION,
     WEIGHT_LISTED, "igc.version", NULL, NULL},
    {"IGC:|IGC**", FIELD("IGC") "([12]\\.\\d+\\.\\d+)", WEIGHT_STATED, "igc.version", NULL, NULL},
    {"gmmlib:|gmmlib**|GMM:|GMM**",
     FIELD("GMM(?:lib)?") "(2\\d\\.\\d+\\.\\d+)",
     WEIGHT_STATED, "gmmlib.version", NULL, NULL},
    {"GMM (libigdgmm)",
     FIELD("Intel GMM \\(libigdgmm\\)") VERSION,
     WEIGHT_LISTED, "gmmlib.version", NULL, NULL},
    {"oneDNN v",
     "_verbose,(?:v1,)?info,oneDNN v" VERSION,
     WEIGHT_LISTED, "onednn.version", NULL, NULL},
    {"C++ Compiler 20|DPCPP runtime version|oneAPI compiler version",
     "(?:^Intel\\(R\\) oneAPI DPC\\+\\+/C\\+\\+ Compiler |"
     FIELD("DPCPP runtime version|oneAPI compiler version") ")(20\\d\\d\\.\\d[\\d.]*)",
     WEIGHT_LISTED, "oneapi.version", NULL, NULL},
    {"oneAPI version|oneAPI:|oneAPI**|++ compiler:|++ compiler**",
     FIELD("oneAPI(?: version| DPC\\+\\+ compiler)?") "(20\\d\\d\\.\\d(?:\\.\\d+)?)\\b",
     WEIGHT_STATED, "oneapi.version", NULL, NULL},
    {"oneapi/compiler/20|oneapi\\compiler\\20",
     "(?i)oneapi.compiler.(20\\d\\d\\.\\d)\\b",
     WEIGHT_HINT, "oneapi.version", NULL, NULL},
    {0},
};
/* clang-format on */
