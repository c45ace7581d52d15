/* In the child: one image becomes a module, and each of its kernels is created. None is run. */
#include <errno.h>

#include "image/load.h"
#include "util/text.h"

static bool read_packed(const cJSON *request, uint8_t *bytes, size_t size, struct error *error)
{
    autofclose FILE *file = fopen(json_text_or(request, "path", ""), "rbe");
    if (!file || fseeko(file, (off_t)json_number(request, "offset", 0), SEEK_SET) != 0)
        return error_set(error, "cannot read the file again: %s", strerror(errno));
    return fread(bytes, 1, size, file) == size || error_set(error, "the file has shrunk");
}

/* The warning can be suppressed, but a binary that the driver kept is part of what it was given. */
static bool was_rebuilt(struct compute_device *device, struct compute_module *module,
                        struct span image, const char *log)
{
    autobuffer kept = {0};
    return text_has(log, "-Wrecompiled-from-ir") ||
           (device->backend == &level_zero_backend &&
            device->backend->native_binary(device, module, &kept) && kept.length &&
            !memmem(image.data, image.size, kept.data, kept.length));
}

static bool create_kernels(struct compute_device *device, struct compute_module *module,
                           const cJSON *names, cJSON *result)
{
    json_each(name, names) {
        autojson *message = cJSON_CreateObject();
        json_set_text(message, "kernel", name->valuestring);
        job_emit(message);
        if (device->backend->kernel(device, module, name->valuestring))
            continue;
        if (!text_has(device->error.text, "MODULE_UNLINKED"))
            return false;
        /* The SYCL runtime would first link it with its own libraries. */
        json_set_text(result, "detail", "built; its kernels need a link");
        break;
    }
    return true;
}

static bool load_code(struct compute_device *device, struct span image,
                      const struct program *program, const char *options, cJSON *result)
{
    bool spirv = program->kind == PROGRAM_SPIRV;
    const struct compute_code code = {spirv ? CODE_SPIRV : CODE_NATIVE, image.data, image.size,
                                      spirv ? options : NULL};
    autobuffer log = {0};
    struct compute_module *module = device->backend->build(device, &code, &log);
    if (!module) {
        json_set_format(result, "detail", "%s%s%s", device->error.text, log.length ? ": " : "",
                        log.length ? text_trim(log.data) : "");
        return false;
    }
    if (!spirv && was_rebuilt(device, module, image, buffer_text(&log)))
        json_set_text(result, "outcome", "rebuilt");
    return create_kernels(device, module, program->kernels, result);
}

bool load_image_job(struct compute_device *device, const cJSON *request, cJSON *result)
{
    size_t size = (size_t)json_number(request, "size", 0);
    autofree uint8_t *packed = xmalloc(size + 1);
    /* The parent has already unpacked this image within its limits, a member at a time. */
    autostream whole = {.piece_limit = SIZE_MAX, .allowance = UINT64_MAX};
    autostream parts = {0};
    autoprogram program = {.wants_kernels = true};
    struct span image;
    struct error error;
    bool readable = read_packed(request, packed, size, &error) &&
                    stream_start(&whole, (struct span){packed, size}, &error) &&
                    stream_take(&whole, SIZE_MAX, &image, &error) &&
                    program_read(&parts, image, &program, &error);
    if (readable && program.kind != PROGRAM_BITCODE)
        return load_code(device, image, &program, json_text(request, "options"), result);
    json_set_text(result, "status", "skipped");
    json_set_text(result, "detail", readable ? "LLVM bitcode cannot be loaded here" : error.text);
    return false;
}
