#include "compute/compute.h"

#include "util/embedded.h"
#include "util/text.h"
#include "worker/journal.h"

const struct compute_backend *compute_backend_named(const char *name)
{
    static const struct compute_backend *const backends[] = {&level_zero_backend, &opencl_backend};
    for (size_t index = 0; index < ARRAY_LENGTH(backends); index++)
        if (text_is(backends[index]->name, name))
            return backends[index];
    return NULL;
}

struct compute_module *compute_build_embedded(struct compute_device *device, const char *name,
                                              const char *options, struct buffer *log)
{
    bool spirv = device->info.takes_spirv;
    autofree char *file_name = xasprintf("%s.%s", name, spirv ? "spv" : "cl");
    const struct embedded *file = embedded_find(file_name);
    if (!file) {
        journal_stage(STAGE_BUILD);
        error_format(&device->error, "this build of xpu-doctor has no kernel %s", file_name);
        return NULL;
    }
    struct compute_code code = {
        .format = spirv ? CODE_SPIRV : CODE_SOURCE,
        .data = file->data,
        .size = file->size,
        .options = options,
    };
    return device->backend->build(device, &code, log);
}
