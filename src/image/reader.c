#include "image/reader.h"

#include <pthread.h>
#include <sys/param.h>

/*
 * Reading ahead has tight limits, so that all threads together stay small. An image that exceeds
 * them, or is faulty, is simply read again in its turn, under the real limits.
 */
enum {
    THREAD_LIMIT = 4,
    AHEAD_WINDOW_LOG = 23,
    AHEAD_RATIO_LIMIT = 200,
};
#define AHEAD_PIECE_LIMIT (16 * MIB)
#define AHEAD_NAMES_LIMIT (256 * KIB)

static bool is_packed(const struct image *image)
{
    return image->target != IMAGE_FOREIGN && span_starts(image->bytes, ZSTD_MAGIC_TEXT);
}

static bool read_image(struct stream *stream, const struct image *image, struct program *program,
                       struct error *error)
{
    program->wants_kernels = !image->states_aspects || !image->kernel_count;
    return program_read(stream, image->bytes, program, error);
}

static void *read_batch(void *context)
{
    struct reader *reader = context;
    autostream stream = {.piece_limit = AHEAD_PIECE_LIMIT, .window_log = AHEAD_WINDOW_LOG};
    for (size_t index; (index = atomic_fetch_add(&reader->next, 1)) < reader->end;) {
        const struct image *image = &reader->library->images[index];
        struct read_ahead *ahead = &reader->batch[index - reader->first];
        uint64_t allowance = stream.allowance = image->bytes.size * AHEAD_RATIO_LIMIT;
        struct error ignored;
        ahead->ready = is_packed(image) && read_image(&stream, image, &ahead->program, &ignored) &&
                       ahead->program.name_bytes <= AHEAD_NAMES_LIMIT;
        ahead->unpacked = allowance - stream.allowance;
        if (!ahead->ready)
            program_release(&ahead->program);
        library_evict(reader->library, image);
    }
    return NULL;
}

static void release_batch(struct reader *reader)
{
    for (size_t index = 0; index < READER_BATCH; index++)
        program_release(&reader->batch[index].program);
}

static void start_batch(struct reader *reader, size_t first)
{
    release_batch(reader);
    stream_release(&reader->stream); /* its buffers are not held beside those of the threads */
    reader->next = reader->first = first;
    reader->end = MIN(first + READER_BATCH, reader->library->image_count);
    pthread_t threads[THREAD_LIMIT];
    size_t wanted = MIN((size_t)sysconf(_SC_NPROCESSORS_ONLN), THREAD_LIMIT), started = 0;
    while (started + 1 < MIN(wanted, reader->end - first) &&
           pthread_create(&threads[started], NULL, read_batch, reader) == 0)
        started++;
    read_batch(reader);
    while (started)
        pthread_join(threads[--started], NULL);
}

bool reader_take(struct reader *reader, size_t index, struct program *program, struct error *error)
{
    const struct image *image = &reader->library->images[index];
    if (index >= reader->end && is_packed(image))
        start_batch(reader, index);
    struct read_ahead *ahead = index < reader->end ? &reader->batch[index - reader->first] : NULL;
    if (!ahead || !ahead->ready || ahead->unpacked > reader->stream.allowance)
        return read_image(&reader->stream, image, program, error);
    reader->stream.allowance -= ahead->unpacked;
    *program = ahead->program;
    *ahead = (struct read_ahead){0};
    return true;
}

void reader_release(struct reader *reader)
{
    release_batch(reader);
    stream_release(&reader->stream);
}
