#include "image/library.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

bool library_read(struct span file, struct library *library, struct error *error)
{
    library->file = file;
    library->recognised = program_recognised(file) || span_starts(file, ELFMAG);
    if (!program_recognised(file))
        return !library->recognised || host_find_images(library, error);
    library->images = xmalloc(sizeof *library->images);
    library->images[library->image_count++] =
        (struct image){.bytes = file, .target = IMAGE_UNSTATED};
    return true;
}

bool library_open(const char *path, struct library *library, struct error *error)
{
    struct stat status;
    autoclose int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0 || fstat(fd, &status) != 0)
        return error_set(error, "cannot be read: %s", strerror(errno));
    if (!S_ISREG(status.st_mode))
        return error_set(error, "not a regular file");
    if (!status.st_size)
        return true;
    void *data = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (data == MAP_FAILED)
        return error_set(error, "cannot be mapped: %s", strerror(errno));
    library->mapped = true;
    return library_read((struct span){data, (size_t)status.st_size}, library, error);
}

void library_release(struct library *library)
{
    for (size_t index = 0; index < library->image_count; index++)
        free(library->images[index].kernels);
    free(library->images);
    if (library->mapped)
        munmap((void *)library->file.data, library->file.size);
    *library = (struct library){0};
}

void library_evict(const struct library *library, const struct image *image)
{
    /* Whole strides, because the kernel maps the neighbours of each page that is touched. */
    const size_t stride = 2 * MIB;
    size_t offset = (size_t)(image->bytes.data - library->file.data);
    size_t start = offset / stride * stride, end = (offset + image->bytes.size) / stride * stride;
    if (library->mapped && end > start)
        madvise((void *)(library->file.data + start), end - start, MADV_DONTNEED);
}

cJSON *library_kernels(const struct library *library, const struct image *image)
{
    autostream stream = stream_for_file(library->file.size);
    autoprogram program = {.wants_kernels = true};
    struct error ignored;
    if (!image->described && program_read(&stream, image->bytes, &program, &ignored) &&
        program.kernels)
        return steal(program.kernels);
    cJSON *names = cJSON_CreateArray();
    for (size_t index = 0; index < image->kernel_count; index++)
        json_append_text(names, image->kernels[index]);
    return names;
}
