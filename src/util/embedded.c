#include "util/embedded.h"

#include "util/text.h"

const struct embedded *embedded_find(const char *name)
{
    for (const struct embedded *file = embedded_files; file->name; file++)
        if (text_is(file->name, name))
            return file;
    return NULL;
}
