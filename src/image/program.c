#include "image/program.h"

#include <elf.h>

#include "util/text.h"

enum {
    ARCHIVE_HEADER_SIZE = 60,
    ARCHIVE_NAME_SIZE = 16,
    ARCHIVE_SIZE_OFFSET = 48,
    ARCHIVE_SIZE_DIGITS = 10,
    MEMBER_LIMIT = 1024,
};
#define NAMES_LIMIT (64 * MIB)

bool program_add_name(struct program *program, cJSON **list, struct span name, struct error *error)
{
    if (!*list)
        *list = cJSON_CreateArray();
    program->name_bytes += sizeof(cJSON) + name.size;
    if (program->name_bytes > NAMES_LIMIT)
        return error_set(error, "its kernels' names exceed the limit of %zu MiB",
                         NAMES_LIMIT / MIB);
    autofree char *text = xstrndup((const char *)name.data, name.size);
    json_append_text(*list, text);
    return true;
}

static struct member *add_member(struct program *program)
{
    program->members =
        xreallocarray(program->members, program->member_count + 1, sizeof *program->members);
    struct member *member = &program->members[program->member_count++];
    *member = (struct member){0};
    return member;
}

static bool read_member(struct span bytes, struct program *program, struct member *member,
                        struct error *error)
{
    if (span_starts(bytes, ELFMAG))
        return native_read_elf(bytes, program, member, error);
    if (span_starts(bytes, PATCH_TOKENS_MAGIC))
        return native_read_patch_tokens(bytes, program, member, error);
    return error_set(error, "corrupt: it is neither a zebin nor a patch-token binary");
}

/* The driver looks at no other members; ocloc's pad_N are filler. */
static bool member_name_matters(struct span name)
{
    return span_starts(name, "64.") || span_starts(name, "32.") || span_starts(name, "generic_ir");
}

static bool parse_archive_header(struct span header, char *name, size_t *size)
{
    if (!span_starts(span_from(header, ARCHIVE_HEADER_SIZE - 2), "`\n"))
        return false;
    char digits[ARCHIVE_SIZE_DIGITS + 1] = {0};
    memcpy(digits, header.data + ARCHIVE_SIZE_OFFSET, ARCHIVE_SIZE_DIGITS);
    memcpy(name, header.data, ARCHIVE_NAME_SIZE);
    name[strcspn(name, "/ ")] = '\0';
    *size = strtoull(digits, NULL, 10);
    size_t length = strspn(digits, "0123456789");
    return length && length + strspn(digits + length, " ") == ARCHIVE_SIZE_DIGITS;
}

static bool read_archive_member(struct stream *stream, struct span header, struct program *program,
                                struct error *error)
{
    char name[ARCHIVE_NAME_SIZE + 1] = {0};
    size_t size = 0;
    struct span bytes;
    bool matters = member_name_matters(header);
    if (!parse_archive_header(header, name, &size))
        return error_set(error, "truncated or corrupt: a member's header in its fat binary");
    if (!stream_take(stream, size + size % 2, &bytes, error))
        return false;
    if (!span_part(bytes, 0, size, &bytes))
        return error_set(error, "truncated or corrupt: member %s claims %zu bytes, but has %zu",
                         name, size, bytes.size);
    if (!matters)
        return true;
    struct member *member = add_member(program);
    memcpy(member->name, name, sizeof name);
    return read_member(bytes, program, member, error) ||
           error_set(error, "member %s: %s", name, error->text);
}

/* Not with libelf, which needs the whole archive in memory. */
static bool read_archive(struct stream *stream, struct program *program, struct error *error)
{
    struct span header;
    if (!stream_take(stream, strlen(ARCHIVE_MAGIC), &header, error))
        return false;
    for (size_t count = 0; count <= MEMBER_LIMIT; count++) {
        if (!stream_take(stream, ARCHIVE_HEADER_SIZE, &header, error))
            return false;
        if (!header.size)
            return program->member_count ||
                   error_set(error, "truncated or corrupt: its fat binary holds no code");
        if (!read_archive_member(stream, header, program, error))
            return false;
    }
    return error_set(error, "its fat binary has more than the limit of %d members", MEMBER_LIMIT);
}

bool program_recognised(struct span bytes)
{
    if (span_starts(bytes, ARCHIVE_MAGIC)) {
        struct span first = span_from(bytes, strlen(ARCHIVE_MAGIC));
        return member_name_matters(first) || span_starts(first, "pad_");
    }
    return native_elf_recognised(bytes) || span_starts(bytes, SPIRV_MAGIC) ||
           span_starts(bytes, PATCH_TOKENS_MAGIC);
}

bool program_read(struct stream *stream, struct span image, struct program *program,
                  struct error *error)
{
    struct span bytes;
    if (!stream_start(stream, image, error) ||
        !stream_peek(stream, strlen(ARCHIVE_MAGIC), &bytes, error))
        return false;
    if (span_starts(bytes, ARCHIVE_MAGIC)) {
        program->kind = PROGRAM_FAT;
        return read_archive(stream, program, error);
    }
    if (!stream_take(stream, SIZE_MAX, &bytes, error))
        return false;
    struct member *member = add_member(program);
    if (span_starts(bytes, ELFMAG) || span_starts(bytes, PATCH_TOKENS_MAGIC)) {
        program->kind = PROGRAM_BINARY;
        return read_member(bytes, program, member, error);
    }
    member->has_ir = true;
    program->kind = span_starts(bytes, BITCODE_MAGIC) ? PROGRAM_BITCODE : PROGRAM_SPIRV;
    if (span_starts(bytes, SPIRV_MAGIC))
        return spirv_read(bytes, program, error);
    return program->kind == PROGRAM_BITCODE ||
           error_set(error, "corrupt: it is no fat binary, zebin, patch-token binary or SPIR-V");
}

void program_release(struct program *program)
{
    for (size_t index = 0; index < program->member_count; index++) {
        free(program->members[index].build_options);
        cJSON_Delete(program->members[index].poisoned);
    }
    free(program->members);
    cJSON_Delete(program->kernels);
    cJSON_Delete(program->fp64_kernels);
    cJSON_Delete(program->extensions);
    *program = (struct program){0};
}
