/* The operating system, the kernel and variables. */
#include <ctype.h>
#include <string.h>

#include "log/rules.h"
#include "util/text.h"

/* clang-format off */
#define KERNEL \
    "(?:[Ll]inux[ -])?v?([3-9]\\.\\d{1,2}(?:\\.\\d{1,3})?(?:[.+_-][\\w.+-]{0,60}\\w)?)\\b" \
    "(?!\\.\\d| ?(?:%|[mun]?s\\b|[KMG]i?B))"
/* Endings that only a kernel's release has. */
#define KERNEL_FLAVOUR "-generic|-arch1-\\d|-pve|-Unraid|(?<=-\\d00)\\.fc\\d+\\.x86_64"
#define KERNEL_FLAVOUR_CUES "-generic|-arch1|-pve|-Unraid|00.fc"
#define OS_FIELD \
    FIELD("OS|OS (?:version|name)|Operating systems?|(?:(?:Other )?Linux )?Distr(?:o|ibution)|Description")
#define OS_CUES \
    "OS: |OS :|OS  |OS**|OS:*|OS version|OS name|Operating system|Distro|Distribution" \
    "|Description:"
#define DISTRIBUTION \
    "(?i:(ubuntu|debian|fedora|arch|nixos|linux ?mint|pop!_os|manjaro|gentoo|centos" \
    "|rocky))\\b(?: GNU/Linux| Linux)?(?: (\\d\\d(?:\\.\\d\\d)?))?"

/* The variables that steer the stack; no other is ever copied from a log. */
#define VARIABLES \
    "ONEAPI_DEVICE_SELECTOR|ONEAPI_ROOT|SETVARS_COMPLETED|SYCL_CACHE_PERSISTENT" \
    "|SYCL_DEVICE_FILTER|SYCL_PI_LEVEL_ZERO_USE_IMMEDIATE_COMMANDLISTS|SYCL_UR_USE_LEVEL_ZERO_V2" \
    "|ZE_AFFINITY_MASK|UR_L0_USE_IMMEDIATE_COMMANDLISTS|UR_L0_ENABLE_RELAXED_ALLOCATION_LIMITS" \
    "|ZES_ENABLE_SYSMAN|ZE_FLAT_DEVICE_HIERARCHY|ZE_ENABLE_ALT_DRIVERS|ZEX_NUMBER_OF_CCS" \
    "|NEOReadDebugKeys|NEO_FP64_EMULATION|OverrideDefaultFP64Settings|OverrideGpuAddressSpace" \
    "|IGC_EnableDPEmulation|OCL_ICD_FILENAMES|OCL_ICD_VENDORS|CCL_ZE_IPC_EXCHANGE" \
    "|CCL_ATL_TRANSPORT|PYTORCH_ENABLE_XPU_FALLBACK"
#define PROMPT "(?:(?:\\(\\S+\\) )?(?:\\S+[$#>%]|\\[.{1,60}\\][$#]|PS .{1,80}>|[$+%-]) ?)?"
#define ASSIGNMENT \
    "(?:-e |--env[ =]|\\$env:)?[\"']?(" VARIABLES \
    ") ?= ?[\"']?([\\w:,;.*!/+-]{1,200})(?=[\"'\\s]|$)"
/* clang-format on */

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

static void unset_read(struct rule_context *context)
{
    autofree char *name = regex_group(context->match, 1), *fact = xasprintf("env.%s", name);
    claim_value(context->claims, fact, cJSON_CreateNull(), context->rule->weight, context->where);
}

static void mac_read(struct rule_context *context)
{
    rule_claim(context, "os.kind", "macos");
    rule_claim(context, "sign.other_machine", "mac");
}

/* clang-format off */
const struct rule system_rules[] = {
    {OS_CUES,
     OS_FIELD "(?!.*(?i:WSL|Windows))" DISTRIBUTION,
     WEIGHT_STATED, .apply = distribution_read},
    {IN_SUMMARY, "^(?:\\| )?System(?: \\|  \\| |\\t\\t)" DISTRIBUTION, WEIGHT_LISTED, .apply = distribution_read},
    {"PRETTY_NAME=", "^PRETTY_NAME=\"" DISTRIBUTION, WEIGHT_LISTED, .apply = distribution_read},
    {OS_CUES,
     OS_FIELD "(?i)(?:Microsoft )?Win(?:dows)?(?:\\b|\\d)(?!.*(?:WSL|Linux|Ubuntu))",
     WEIGHT_STATED, "os.kind", "windows", NULL},
    {OS_CUES, OS_FIELD "(?i).*\\bWSL", WEIGHT_STATED, "os.kind", "wsl2", NULL},
    {OS_CUES "|platform: |platform  ",
     "(?:" OS_FIELD "|" FIELD("(?:Python )?platform") ")(?i:mac ?OS|Darwin)",
     WEIGHT_STATED, .apply = mac_read},
    {"Windows-1|platform: Windows",
     FIELD("(?:Python )?platform") "Windows(?:-1\\d|$)",
     WEIGHT_LISTED, "os.kind", "windows", NULL},
    {"[WinError|:\\Users\\|:\\Program Files|\\site-packages\\|:\\Windows\\|File \"C:|File \"D:"
     "|File \"E:|:\\\\Users|0xC0000005|32212254|PS C:|PS D:|PS E:|file:C:|file:D:",
     "\\[WinError \\d|\\b[A-Za-z]:\\\\+\\w|^PS [C-E]:|\\\\site-packages\\\\|(?i:0xC0000005)"
     "|\\b32212254\\d\\d\\b",
     WEIGHT_HINT, "os.kind", "windows", NULL},
    {"exit status 0xc0000|d3d11va|@dx11", "exit status 0xc0000[0-9a-f]{3}\\b|init_hw_device d3d11va|\\w@dx11\\b", WEIGHT_HINT, "os.kind", "windows", NULL},
    {"-linux-gnu|/lib/python3|/opt/intel/|/dev/dri/|/usr/lib|loading shared libraries",
     "-linux-gnu\\b|(?<!\\w)(?!/Users/|/opt/homebrew/|/Library/)/(?:home|root|usr|opt|mnt"
     "|media)/\\S*lib/python3|/opt/intel/|/dev/dri/|/usr/lib\\S*\\.so\\b|loading shared libraries: \\S+\\.so",
     WEIGHT_HINT, "os.kind", "linux", NULL},
    {"microsoft-standard|/usr/lib/wsl/|misc dxg|WSL version: ",
     "microsoft-standard|/usr/lib/wsl/|misc dxg: |^WSL version: \\d",
     WEIGHT_STATED, "os.kind", "wsl2", NULL},
    {" WSL",
     "\\b(?:[oiOI]n|[Uu]nder|[Uu]sing|[Ii]nside) WSL",
     WEIGHT_HINT, "os.kind", "wsl2", NULL},
    {"Windows 1",
     "\\b(?:[Oo]n|[Uu]sing) Windows 1[01]\\b(?!.*WSL)",
     WEIGHT_HINT, "os.kind", "windows", NULL},
    {"on Ubuntu|on Debian|on Fedora|on NixOS|on Arch Linux|using Ubuntu",
     "\\b(?:[Oo]n|[Uu]sing) (?!Arch(?! Linux))" DISTRIBUTION,
     WEIGHT_HINT, .apply = distribution_read},
    {"builder for '/nix/|nix log /nix/",
     "builder for '/nix/store/|nix log /nix/store/",
     WEIGHT_LISTED, "os.sandbox", "nix-build", NULL},
    {"/opt/homebrew/|/Library/Frameworks/|-darwin.so|.dylib|/Users/|ggml_metal_",
     "/opt/homebrew/|/Library/Frameworks/|-darwin\\.so|/\\w\\S*\\.dylib\\b|File \"/Users/"
     "|^ggml_metal_\\w*init: ",
     WEIGHT_HINT, .apply = mac_read},
    {"/nix/store/", "/nix/store/\\w{32}-", WEIGHT_HINT, "os.id", "nixos", NULL},
    {"glibc-2.", FIELD("Libc version") "glibc-(2\\.\\d+)", WEIGHT_LISTED, "os.glibc", NULL, NULL},
    {"docker run|docker exec|from daemon:|/.dockerenv|docker compose up|docker-compose up",
     "^" PROMPT
     "(?:sudo )?docker(?: run| exec|[ -]compose up)\\b|Error response from daemon:|/\\.dockerenv",
     WEIGHT_STATED, "os.container", "docker", NULL},
    {"podman run|podman exec",
     "^" PROMPT "(?:sudo )?podman (?:run|exec)\\b",
     WEIGHT_STATED, "os.container", "podman", NULL},
    {"root@", "^(?:\\(\\S+\\) ?)?(?:root@[\\w.-]+:\\S*|\\[root@.{1,60}\\])# ", WEIGHT_HINT, "user.root", "true", NULL},
    {"File \"/root/", "^File \"/root/", WEIGHT_HINT, "user.root", "true", NULL},
    {":~$ |~]$ |$ python|$ sycl-ls|$ clinfo|$ docker|$ sudo", "^(?:\\(\\S+\\) ?)?(?:\\w+@[\\w.-]+:\\S*|\\[\\w+@.{1,60}\\])\\$ ", WEIGHT_HINT, "user.root", "false", NULL},
    {"Model name:", "^Model name:\\s+(\\S.{0,79})$", WEIGHT_LISTED, "cpu.name", NULL, NULL},

    {"Linux version |Linux-3.|Linux-4.|Linux-5.|Linux-6.|Linux-7.|Linux-8.| SMP|tainted",
     "(?|^Linux version " KERNEL " \\(|" FIELD("(?:Python )?platform") "Linux-" KERNEL
     "-(?:x86_64|aarch64)|\\bLinux \\S+ " KERNEL
     "\\+? #|\\bComm: .{1,40} (?:Not tainted|Tainted: [A-Z ]+) " KERNEL ")",
     WEIGHT_LISTED, .apply = kernel_read},
    {IN_SUMMARY, LAYER_ROW("Kernel driver") ".*Linux " KERNEL, WEIGHT_LISTED, .apply = kernel_read},
    {"kernel: |kernel :|kernel**|kernel:*|kernel  |kernel version|kernel release",
     FIELD("(?:Linux |Host )?kernel(?: version| release)?") KERNEL,
     WEIGHT_STATED, .apply = kernel_read},
    /* A GPU program's "kernel 6.2" is told from Linux by a third number or by the word before. */
    {"kernel 5.|kernel 6.|kernel 7.|kernel v|kernel is|kernel *|kernel `"
     "|Linux 5.|Linux 6.|Linux 7.",
     "(?i)(?:\\b(?:on|with|running|using) (?:Linux )?kernel|\\bLinux kernel(?: version)?(?: is)?"
     "|(?:\\bkernel(?: version)?(?: is)?|(?:^|[,(:]|\\b(?:on|with)) ?Linux)"
     "(?= [*`v]*\\d\\.\\d+\\.\\d)) [*`]*" KERNEL,
     WEIGHT_HINT, .apply = kernel_read},
    /* What "uname -r" prints, when it has a distribution's mark. */
    {KERNEL_FLAVOUR_CUES "|.x86_64|-amd64|microsoft-standard",
     "^(?=\\S+(?:" KERNEL_FLAVOUR "|\\.(?:fc|el)\\d\\S*\\.x86_64|-amd64|-WSL2)$)" KERNEL "$",
     WEIGHT_STATED, .apply = kernel_read},
    /* In a package's name or a path it need not be the kernel that was booted. */
    {KERNEL_FLAVOUR_CUES,
     "(?<![\\w./+=-])(?=\\d\\.\\d+\\.\\d[\\d.-]*(?:" KERNEL_FLAVOUR ")\\b)" KERNEL,
     WEIGHT_HINT, .apply = kernel_read},
    {"/vmlinuz-", "\\bBOOT_IMAGE=\\S*/vmlinuz-" KERNEL, WEIGHT_LISTED, .apply = kernel_read},
    {"BOOT_IMAGE=|command line:",
     "(?:^(?:BOOT_IMAGE=|(?:Kernel c|C)ommand line:)"
     "|\\G(?!^)).*? ((?:i915|xe)\\.(?:force_probe|enable_guc|enable_hangcheck"
     "|request_timeout_ms))=[\"']?([\\w!,*-]{1,80})",
     WEIGHT_LISTED, .apply = kernel_parameter_read},

    {VARIABLES,
     "(?:^" PROMPT
     "(?:(?:export|set|env|sudo|ENV|declare -x) )?|\\G(?!^)[\"']? +)(?:\\w+=\\S* +)*?" ASSIGNMENT,
     WEIGHT_STATED, .apply = variable_read},
    {VARIABLES, "(?<= )(?=-e |--env)" ASSIGNMENT, WEIGHT_STATED, .apply = variable_read},
    {VARIABLES,
     "^os\\.environ\\[[\"'](" VARIABLES ")[\"']\\] ?= ?[\"']([^\"']{1,200})",
     WEIGHT_STATED, .apply = variable_read},
    {VARIABLES, "^" PROMPT "unset (" VARIABLES ")$", WEIGHT_STATED, .apply = unset_read},
    {"Output filtered by",
     "Output filtered by (" VARIABLES ") .* set to (\\S{1,200}?)\\.?$",
     WEIGHT_LISTED, .apply = variable_read},
    {"oneAPI environment initialized|has already been run",
     ":: oneAPI environment initialized|setvars\\.\\w+ has already been run",
     WEIGHT_LISTED, "oneapi.sourced", "true", NULL},
    {0},
};
/* clang-format on */
