/* matching-timer BUNDLE REPORT: the CPU time to load the bundle, and to match the report once. */
#include <sys/resource.h>
#include <time.h>

#include "issues/match.h"
#include "report/load.h"

static double cpu_milliseconds(void)
{
    return (double)clock() * 1000 / CLOCKS_PER_SEC;
}

int main(int argc, char **argv)
{
    json_init();
    struct error error = {"usage: matching-timer BUNDLE REPORT"};
    autojson *report = argc == 3 ? report_load(argv[2], &error) : NULL;
    double start = cpu_milliseconds();
    autodatabase *database = report ? database_open(argv[1], &error) : NULL;
    if (!database) {
        complain("%s", error.text);
        return EXIT_USAGE;
    }
    double loaded = cpu_milliseconds();
    report_match(database, report);
    double matched = cpu_milliseconds();
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%.1f ms to match, %.1f ms to load and validate, %ld MB, %d findings\n",
           matched - loaded, loaded - start, usage.ru_maxrss / 1000,
           cJSON_GetArraySize(json_get(report, "findings")));
    return EXIT_WORKS;
}
