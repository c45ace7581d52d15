/* Two versions, separated by a line break. Their order must be the same asked either way. */
#include "issues/version.h"

#include <stdint.h>
#include <string.h>

#include "util/mem.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    autofree char *first = xstrndup((const char *)data, size);
    char *second = first;
    strsep(&second, "\n");
    for (enum version_scheme scheme = VERSION_DOTTED; scheme <= VERSION_WINDOWS; scheme++) {
        bool older = version_compare(scheme, first, second) == VERSION_OLDER;
        bool newer_reversed = version_compare(scheme, second, first) == VERSION_NEWER;
        bool within_itself = version_compare(scheme, first, first) == VERSION_WITHIN;
        if (older != newer_reversed || within_itself != version_readable(scheme, first))
            abort();
    }
    return 0;
}
