/* Any bytes as a file given to "inspect": every parser of src/image, the rules and the text. */
#include <math.h>

#include "image/survey.h"
#include "report/binaries.h"
#include "report/report.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const struct targets *all_targets(void)
{
    static struct targets targets;
    struct error error;
    if (!targets.database) {
        json_init();
        targets.database = database_open(NULL, &error);
        if (!targets.database || !targets_add_named(&targets, "pvc@22.43", &error))
            abort();
        targets_add_all(&targets);
    }
    return &targets;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error;
    autolibrary library = {0};
    autosurvey survey = {&library, all_targets(), .deadline = INFINITY};
    if (!library_read((struct span){data, size}, &library, &error) || !survey_run(&survey, &error))
        return 0;
    autojson *report = report_new("inspect");
    survey_describe(&survey, json_append_object(json_array(report, "binaries")));
    autobuffer text = {0};
    render_binaries(report, &(struct text_style){.width = 80}, &text);
    return 0;
}
