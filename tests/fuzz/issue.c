/* A bundle, through everything that "db update" and "db lint" do with one. */
#include <stdint.h>

#include "issues/examples.h"
#include "issues/validate.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    autodatabase *database = database_parse((const char *)data, size, "input", NULL);
    if (!database)
        return 0;
    autojson *problems = cJSON_CreateArray();
    database_validate(database, true, problems);
    if (database_usable(database, NULL))
        examples_run(database, problems);
    return 0;
}
