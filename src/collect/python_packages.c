/* The environment's distributions, torch's build, and whether they agree with torch's pins. */
#include <string.h>

#include "collect/python.h"
#include "collect/requirement.h"
#include "collect/sources.h"
#include "util/regex.h"

/* Recorded even when absent. */
static const char *const looked_for[] = {"torch",
                                         "torchvision",
                                         "torchaudio",
                                         "intel-extension-for-pytorch",
                                         "triton",
                                         "triton-xpu",
                                         "pytorch-triton",
                                         "pytorch-triton-xpu",
                                         "triton-windows",
                                         "intel-sycl-rt",
                                         "intel-cmplr-lib-rt",
                                         "intel-cmplr-lib-ur",
                                         "intel-opencl-rt",
                                         "intel-openmp",
                                         "intel-pti",
                                         "dpcpp-cpp-rt",
                                         "umf",
                                         "tcmlib",
                                         "mkl",
                                         "oneccl",
                                         "oneccl-bind-pt",
                                         "ipex-llm",
                                         "bigdl-core-xe",
                                         "vllm",
                                         "vllm-xpu-kernels",
                                         "bitsandbytes",
                                         "xformers",
                                         "transformers",
                                         "accelerate",
                                         "numpy",
                                         "dpctl",
                                         NULL};

/* The packages whose versions must agree for the GPU to work. */
static bool is_of_the_stack(const char *name)
{
    return text_starts(name, "intel-") || text_starts(name, "onemkl-") ||
           text_starts(name, "oneccl") || text_starts(name, "dpcpp-") ||
           text_ends(name, "triton-xpu") ||
           text_among(name, "umf", "tcmlib", "mkl", "impi-rt", "tbb");
}

static const char *package_version(const cJSON *report, const char *name)
{
    autofree char *fact = xasprintf("python.package.%s", name);
    return fact_text(report, fact);
}

static void set_package(cJSON *report, const char *name, const char *version, const char *source)
{
    autofree char *fact = xasprintf("python.package.%s", name);
    if (!fact_value(report, fact))
        fact_set_text(report, fact, version, source);
}

static char *read_metadata(const char *distribution)
{
    char *text = path_read(distribution, "METADATA");
    return text ? text : path_read(distribution, "PKG-INFO");
}

/* torch/version.py holds lines such as: xpu: Optional[str] = '20250101' */
static char *torch_setting(const char *text, const char *name)
{
    autofree char *source = xasprintf("(?m)^%s\\b[^=\\n]*= *['\"]([^'\"\\n]+)['\"]", name);
    autoregex *pattern = regex_builtin(source);
    return text && regex_matches(pattern, text) ? regex_group(pattern, 1) : NULL;
}

static void collect_torch(cJSON *report, const struct python *python)
{
    autofree char *settings = path_read(python->torch, "version.py");
    autofree char *source = path_join(python->torch, "version.py");
    autofree char *version = torch_setting(settings, "__version__");
    if (version)
        set_package(report, "torch", version, source);
    static const char *const builds[][2] = {{"xpu", "xpu"}, {"hip", "rocm"}, {"cuda", "cuda"}};
    /* Before 2.6, an XPU build says so only through its libraries. */
    const char *build = path_exists_in(python->torch, "lib/libtorch_xpu.so") ? "xpu" : NULL;
    for (size_t index = 0; index < ARRAY_LENGTH(builds) && !build; index++) {
        autofree char *toolkit = torch_setting(settings, builds[index][0]);
        build = toolkit ? builds[index][1] : NULL;
    }
    if (build)
        fact_set_text(report, "torch.build", build, python->torch);
    else if (version && !text_has(version, "+xpu"))
        fact_set_text(report, "torch.build", "cpu", source);
}

static void collect_build_from_label(cJSON *report)
{
    static const char *const labels[][2] = {
        {"+xpu", "xpu"}, {"+rocm", "rocm"}, {"+cu", "cuda"}, {"+cpu", "cpu"}};
    const char *version = package_version(report, "torch");
    if (!version && !fact_value(report, "torch.build"))
        fact_set_none(report, "torch.build", "torch is not installed");
    for (size_t index = 0; index < ARRAY_LENGTH(labels); index++)
        if (!fact_value(report, "torch.build") && text_has(version, labels[index][0]))
            fact_set_text(report, "torch.build", labels[index][1], "torch's version");
    fact_set_missing(report, "torch.build", "torch/version.py cannot be read");
}

/* Returns torch's metadata if the directory has it. */
static char *scan_directory(cJSON *report, const char *directory)
{
    char *torch_metadata = NULL;
    autoregex *pattern = regex_builtin("^([\\w.-]+?)-(\\d[^-]*)(?:-py.*)?\\.(?:dist|egg)-info$");
    autojson *entries = path_list(directory, "*-info");
    json_each(entry, entries) {
        if (!regex_matches(pattern, path_name(entry->valuestring)))
            continue;
        autofree char *spelled = regex_group(pattern, 1);
        autofree char *name = requirement_normal_name(spelled);
        if (text_index(name, looked_for) < 0 && !is_of_the_stack(name))
            continue;
        autofree char *metadata = read_metadata(entry->valuestring);
        autofree char *version = lines_value(metadata, "Version");
        version = version ? version : regex_group(pattern, 2);
        set_package(report, name, version, directory);
        /* An upgrade that was interrupted leaves an older release's metadata behind. */
        if (text_is(name, "torch") && !torch_metadata &&
            strncmp(version, package_version(report, name), strcspn(version, "+")) == 0)
            torch_metadata = steal(metadata);
    }
    return torch_metadata;
}

/* conda installs the runtime's libraries without Python metadata. */
static void scan_conda(cJSON *report, const char *prefix)
{
    autoregex *pattern = regex_builtin("^([\\w.-]+)-(\\d[^-]*)-[^-]+\\.json$");
    autojson *entries = path_list(prefix, "conda-meta/*.json");
    json_each(entry, entries) {
        if (!regex_matches(pattern, path_name(entry->valuestring)))
            continue;
        autofree char *spelled = regex_group(pattern, 1), *version = regex_group(pattern, 2);
        autofree char *name = requirement_normal_name(spelled);
        if (is_of_the_stack(name) || text_among(name, "level-zero", "libstdcxx", "libstdcxx-ng"))
            set_package(report, name, version, "conda-meta");
    }
}

static cJSON *marker_variables(const cJSON *report, const struct python *python)
{
    static const char *const constants[][2] = {{"platform_system", "Linux"},
                                               {"sys_platform", "linux"},
                                               {"os_name", "posix"},
                                               {"extra", ""}};
    cJSON *variables = cJSON_CreateObject();
    for (size_t index = 0; index < ARRAY_LENGTH(constants); index++)
        json_set_text(variables, constants[index][0], constants[index][1]);
    json_set_text(variables, "platform_machine", fact_text(report, "os.architecture"));
    if (python->version) {
        const char *patch = strchrnul(strchr(python->version, '.') + 1, '.');
        json_set_format(variables, "python_version", "%.*s", (int)(patch - python->version),
                        python->version);
        json_set_text(variables, "python_full_version", *patch ? python->version : NULL);
    }
    return variables;
}

static void check_pin(cJSON *report, const char *line, const cJSON *variables)
{
    cleanup(requirement_release) struct requirement pin = {0};
    if (!requirement_parse(line, &pin) || !is_of_the_stack(pin.name) ||
        requirement_applies(pin.marker, variables) != ANSWER_YES)
        return;
    const char *installed = package_version(report, pin.name);
    autofree char *wanted = xasprintf("%s%s", pin.name, pin.specifier);
    autofree char *conflict =
        xasprintf("%s, but %s is installed", wanted, installed ? installed : "");
    if (!installed)
        fact_append(report, "python.pins_missing", wanted, "torch's metadata");
    else if (requirement_allows(pin.specifier, installed) == ANSWER_NO)
        fact_append(report, "python.pin_conflicts", conflict, "torch's metadata");
}

static void collect_pins(cJSON *report, const struct python *python, const char *metadata)
{
    const char *const *facts = TEXT_LIST("python.pin_conflicts", "python.pins_missing");
    if (!metadata) {
        facts_set_missing(report, facts, "torch's metadata was not found");
        return;
    }
    for (; *facts; facts++)
        fact_set_none(report, *facts, "torch's metadata");
    autojson *variables = marker_variables(report, python);
    autojson *lines = list_split(metadata, "\r\n");
    json_each(line, lines)
        if (text_starts(line->valuestring, "Requires-Dist:"))
            check_pin(report, line->valuestring + strlen("Requires-Dist:"), variables);
}

static void collect_ipex(cJSON *report)
{
    const char *torch = package_version(report, "torch");
    const char *ipex = package_version(report, "intel-extension-for-pytorch");
    char torch_series[2][16], ipex_series[2][16];
    if (torch && ipex &&
        sscanf(torch, "%15[0-9].%15[0-9]", torch_series[0], torch_series[1]) == 2 &&
        sscanf(ipex, "%15[0-9].%15[0-9]", ipex_series[0], ipex_series[1]) == 2)
        fact_set_bool(report, "python.ipex_matches_torch",
                      text_is(torch_series[0], ipex_series[0]) &&
                          text_is(torch_series[1], ipex_series[1]),
                      "their versions");
    else
        fact_set_none(report, "python.ipex_matches_torch", "they are not both installed");
}

void python_packages_collect(cJSON *report, const struct python *python)
{
    if (python->torch)
        collect_torch(report, python);
    autofree char *metadata = NULL;
    json_each(directory, python->search_path) {
        autofree char *found = scan_directory(report, directory->valuestring);
        metadata = metadata ? metadata : steal(found);
    }
    scan_conda(report, python->prefix);
    for (const char *const *name = looked_for; *name; name++)
        set_package(report, *name, NULL, python->site_packages);
    collect_build_from_label(report);
    collect_pins(report, python, metadata);
    collect_ipex(report);
}
