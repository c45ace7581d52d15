#include <stdint.h>

#include "issues/derive.h"
#include "log/log.h"
#include "report/report.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct database *database;
    if (!database && !(database = database_open(NULL, NULL)))
        abort();
    autojson *report = report_new("explain");
    cleanup(log_reader_freep) struct log_reader *reader = log_reader_new(database, report);
    log_read_text(reader, (const char *)data, size, "fuzz");
    log_finish(reader);
    facts_derive(database, report);
    return 0;
}
