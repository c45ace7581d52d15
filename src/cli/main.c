#include <signal.h>

#include "cli/commands.h"
#include "cli/output.h"
#include "config.h"
#include "report/describe.h"
#include "util/text.h"
#include "worker/worker.h"

static int print_version(const struct options *options)
{
    struct error error;
    autodatabase *database = database_open(options->database, &error);
    if (!database)
        return fail_with(&error);
    autojson *description = cJSON_CreateObject();
    database_describe(database, description);
    autofree char *known = describe_database(description);
    autobuffer out = {0};
    buffer_printf(&out, "%s\n%s\n", PACKAGE_STRING, known);
    return output_print(&out, EXIT_WORKS);
}

int main(int argc, char **argv)
{
    json_init();
    if (argc > 1 && text_is(argv[1], WORKER_OPTION))
        return worker_main();

    /* A closed pipe or a file size limit is an error to report, not a reason to die. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    cleanup(options_release) struct options options;
    struct error error;
    if (!options_parse(&options, argc, argv, &error)) {
        complain("%s; see xpu-doctor --help", error.text);
        return EXIT_USAGE;
    }
    if (options.help) {
        autobuffer out = {0};
        options_print_help(&out);
        return output_print(&out, EXIT_WORKS);
    }
    return options.version ? print_version(&options)
                           : command_named(options.command)->run(&options);
}
