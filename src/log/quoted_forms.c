#include "log/quoted_forms.h"

#include "log/device_lines.h"

/* clang-format off */
#define VERDICT "(?:healthy|degraded|broken|inconclusive)"
#define ID "(?<id>[a-z0-9][a-z0-9.-]{2,80})"
#define SEVERITY "(?<severity>error|warning|note)"
#define CERTAINTY "(?<certainty>confirmed|likely|possible)"
#define LAYER \
    "(?:Hardware|Firmware|Kernel driver|Device access|Compute runtime|Compiler" \
    "|Level Zero loader|SYCL|PyTorch)"
#define DIFF_HEADING "What changed, likeliest culprit first:"
#define FOLD \
    "(?:More findings|Probes and benchmark|Machine, packages and libraries" \
    "|Driver output and log lines|Device code)"
#define DEVICE "(?:" ADDRESS "|(?:level-zero|opencl):\\d+)"
#define MEMBER(name, value) "\"" name "\":\\s*\"" value "\""

const struct quoted_form quoted_forms[] = {
    {QUOTED_TEXT, REACH_ANYWHERE, MEANS_ANSWER, ", known issues ",
     "^xpu-doctor \\S+, known issues "},
    {QUOTED_TEXT, REACH_ANYWHERE, MEANS_MACHINE | MEANS_FACTS,
     "Firmware      |Kernel driver      |Compute runtime    |Level Zero loader  ",
     "^" LAYER " +(?<=^.{19})" LAYER_STATE "(?:$|  )"},
    {QUOTED_TEXT, REACH_NEAR, MEANS_MACHINE | MEANS_FACTS, NULL,
     "^(?:" LAYER " +" LAYER_STATE "\\b|" DEVICE " (?:[^[]|\\[0x))"},
    {QUOTED_TEXT, REACH_NEAR, MEANS_MACHINE, NULL, "^(?:pass|fail|crash|timeout|skipped)  "},
    {QUOTED_TEXT, REACH_TENTATIVE, MEANS_HEADING,
     "error      |warning    |note       |possible   |waived     ",
     "^(?:error|warning|note|possible|waived) +(?<=^.{11})\\S"},
    {QUOTED_TEXT, REACH_NEAR, MEANS_SET_ASIDE, NULL, "^Due to +[a-z0-9.-]+$"},
    {QUOTED_TEXT, REACH_NEAR, 0, NULL,
     "^(?:(?:" LAYER "|GPU|OpenCL platform|Unmatched|refuted)  |\\w+  +[/~]|Not an Intel GPU: "
     "|\\d+ less likely cause|To confirm it, or tell)"},
    /* "diff" and "db show" have fields of the same kind. */
    {QUOTED_TEXT, REACH_ANYWHERE, 0, DIFF_HEADING, "^" VERDICT " -> " VERDICT "\\. " DIFF_HEADING},
    {QUOTED_TEXT, REACH_NEXT, 0, NULL,
     "^(?:(?:\\| )?(?:Kind|device|version|setting|fact|probe|finding|benchmark)(?:  | \\|)|\\|---)"},
    {QUOTED_TEXT, REACH_TENTATIVE, 0, "id           ", "^id {11}" ID "$"},
    {QUOTED_TEXT, REACH_NEXT, MEANS_SURE, NULL, "^layer {8}[a-z]+$"},
    {QUOTED_TEXT, REACH_NEXT, 0, NULL, "^[a-z_]+  +(?<=^.{13})\\S"},
    {QUOTED_TEXT, REACH_INDENTED, 0, NULL, ""},
    {QUOTED_TEXT, REACH_NEAR, MEANS_END, NULL, "^Verdict: " VERDICT "\\. "},
    {QUOTED_TEXT, REACH_ANYWHERE, MEANS_END, "title=xpu-doctor", "^::\\w+ title=xpu-doctor%3A "},

    /* With or without its markup, which a browser does not copy. */
    {QUOTED_MARKDOWN, REACH_ANYWHERE, MEANS_MACHINE, "xpu-doctor: ",
     "^(?:### )?xpu-doctor: " VERDICT "$"},
    {QUOTED_MARKDOWN, REACH_NEAR, 0, NULL, "\\(xpu-doctor \\S+ \\w*, known issues "},
    {QUOTED_MARKDOWN, REACH_NEAR, MEANS_ANSWER, NULL, "\\(xpu-doctor \\S+ explain, known issues "},
    {QUOTED_MARKDOWN, REACH_NEAR, MEANS_FACTS, NULL,
     "^(?:\\| )?(?:" LAYER CELL_BREAK LAYER_STATE "|System" CELL_BREAK
     "|" DEVICE CELL_BREAK VERDICT CELL_BREAK ")"},
    {QUOTED_MARKDOWN, REACH_TENTATIVE, MEANS_HEADING,
     "confirmed error|confirmed warning|confirmed note|likely error|likely warning|likely note"
     "|possible error|possible warning|possible note",
     "^(?:#### )?" CERTAINTY " " SEVERITY "(?: \\(waived\\))?: "},
    {QUOTED_MARKDOWN, REACH_NEXT, MEANS_SURE, NULL, "^Finding \\S+, layer "},
    {QUOTED_MARKDOWN, REACH_NEXT, MEANS_SET_ASIDE, NULL, "^A symptom of [a-z0-9.-]+$"},
    {QUOTED_MARKDOWN, REACH_NEAR, 0, NULL,
     "^(?:\\**(?:Cause|Fix|Trial|To confirm|Action):|stderr of |(?:- )?`?https://\\S+$)"},
    {QUOTED_MARKDOWN, REACH_NEXT, MEANS_END, NULL, "^</details>$"},
    {QUOTED_MARKDOWN, REACH_ANYWHERE, 0, "<details><summary>",
     "^<details><summary>" FOLD "</summary>$"},
    {QUOTED_MARKDOWN, REACH_NEAR, 0, NULL, "^" FOLD "$"},
    {QUOTED_MARKDOWN, REACH_NEXT, 0, NULL, "\\|$|\\t|^(?:driver|(?:probe-)?(?:kernel-)?log): "},

    {QUOTED_JSON, REACH_TENTATIVE, MEANS_MACHINE, "\"schema_version\":",
     "^\\{?\\s*\"schema_version\":\\s*\\d+,(?:$|\\s*\"verdict\")"},
    {QUOTED_JSON, REACH_NEXT, MEANS_SURE, NULL, MEMBER("verdict", VERDICT)},
    {QUOTED_JSON, REACH_NEXT, MEANS_ANSWER, NULL, MEMBER("command", "explain")},
    {QUOTED_JSON, REACH_NEXT, MEANS_HEADING, NULL, MEMBER("id", ID)},
    {QUOTED_JSON, REACH_NEXT, MEANS_SET_ASIDE, NULL, "^\"(?:symptom_of|waived)\":"},
    {QUOTED_JSON, REACH_NEXT, MEANS_FACTS, NULL, "^" MEMBER("pci_id", "8086:\\w{4}")},
    {QUOTED_JSON, REACH_NEXT, 0, NULL, "^(?:\"|[][{}, ]+$|\\}, ?\\{|-?[\\d.e-]+,?$)"},
    {QUOTED_JSON, REACH_SAME_LINE, 0, NULL, ""},
    {QUOTED_JSON, REACH_OUTDENTED, MEANS_END, NULL, "^\\}$"},

    {QUOTED_JUNIT, REACH_ANYWHERE, MEANS_MACHINE, "name=\"xpu-doctor\"",
     "^<testsuites? name=\"xpu-doctor\""},
    {QUOTED_JUNIT, REACH_NEXT, MEANS_HEADING, NULL, "^<testcase classname=\"findings\\."},
    {QUOTED_JUNIT, REACH_NEXT, 0, NULL, "^</?test"},
    {QUOTED_JUNIT, REACH_SAME_LINE, 0, NULL, ""},
    {QUOTED_JUNIT, REACH_NEXT, MEANS_END, NULL, "^</testsuites>"},
};

const size_t quoted_form_count = ARRAY_LENGTH(quoted_forms);

const char *const quoted_finding_patterns[QUOTED_FORMATS] = {
    [QUOTED_TEXT] =
        "^(?:" SEVERITY "|(?<guess>possible)) +(?<title>.+) \\[" ID
        "(?:, (?<certainty>likely))?(?:, \\S+)?\\]$",
    [QUOTED_MARKDOWN] = CERTAINTY " " SEVERITY ": (?<title>.+) Finding " ID ", layer ",
    [QUOTED_JSON] =
        MEMBER("id", ID) ",\\s*(?:" MEMBER("device", "[^\"]*") ",\\s*)?"
        MEMBER("severity", SEVERITY) ",\\s*" MEMBER("certainty", CERTAINTY) ",\\s*"
        "(?:" MEMBER("layer", "\\w+") ",\\s*)?" MEMBER("title", "(?<title>.+?)") ",",
    [QUOTED_JUNIT] =
        " name=\"" ID "\" time=\"[\\d.]+\"><(?!skipped).*?>" CERTAINTY " " SEVERITY ": (?<title>.+)",
};
/* clang-format on */
