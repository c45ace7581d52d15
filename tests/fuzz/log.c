#include <stdint.h>

#include "issues/derive.h"
#include "log/log.h"
#include "report/report.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A reader costs far more to make than to feed, so it gets several inputs, as it may several files.
 */
enum {
    INPUTS_PER_READER = 32
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct database *database;
    static struct log_reader *reader;
    static cJSON *report;
    static unsigned inputs;
    if (!database)
        database = database_read(NULL, NULL);
    if (!reader) {
        report = report_new("explain");
        reader = log_reader_new(database, report);
    }
    log_read_text(reader, (const char *)data, size, "fuzz");
    if (++inputs % INPUTS_PER_READER == 0) {
        log_finish(reader);
        facts_derive(database, report);
        log_reader_free(steal(reader));
        cJSON_Delete(steal(report));
    }
    return 0;
}
