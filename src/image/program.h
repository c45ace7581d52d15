/* What one device image holds: the thing that a runtime hands to the driver as a module. */
#pragma once

#include "image/stream.h"
#include "util/json.h"

#define ARCHIVE_MAGIC "!<arch>\n"
#define SPIRV_MAGIC "\x03\x02\x23\x07"
#define BITCODE_MAGIC "BC\xc0\xde"
#define PATCH_TOKENS_MAGIC "CTNI"

enum native_format {
    NATIVE_NONE,
    NATIVE_ZEBIN,
    NATIVE_PATCH_TOKENS,
};

/* A member of a fat binary, or the whole of any other image. Zero where it does not say. */
struct member {
    char name[17];
    enum native_format format;
    uint32_t product_config, product_family, core_family;
    bool checks_revision;
    char format_version[16]; /* of the zebin's metadata, or of the patch tokens */
    char *build_options;
    bool has_ir;
    cJSON *poisoned; /* names of kernels that the compiler emptied; may be NULL */
};

enum program_kind {
    PROGRAM_FAT,
    PROGRAM_BINARY,
    PROGRAM_SPIRV,
    PROGRAM_BITCODE,
};

/* Start from {0}. Lists are arrays of strings, or NULL when empty. */
struct program {
    bool wants_kernels; /* set by the caller to have `kernels` and `fp64_kernels` filled */
    enum program_kind kind;
    struct member *members;
    size_t member_count;
    cJSON *kernels, *fp64_kernels, *extensions;
    size_t name_bytes; /* that all its lists take */
    bool spirv_seen;
};

/* Whether bytes start like device code, as opposed to a host's object file or static library. */
bool program_recognised(struct span bytes);
bool program_read(struct stream *stream, struct span image, struct program *program,
                  struct error *error);
void program_release(struct program *program);
#define autoprogram cleanup(program_release) struct program

/* The readers of each format, for program_read. */
bool native_elf_recognised(struct span bytes);
bool native_read_elf(struct span bytes, struct program *program, struct member *member,
                     struct error *error);
bool native_read_patch_tokens(struct span bytes, struct program *program, struct member *member,
                              struct error *error);
bool spirv_read(struct span bytes, struct program *program, struct error *error);

/* Adds a name from a file to a list, which is created if need be. */
bool program_add_name(struct program *program, cJSON **list, struct span name, struct error *error);
