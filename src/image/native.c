/* Intel's native formats: zebin, patch tokens, and the OpenCL ELF that wraps patch tokens or IR. */
#include <sys/param.h>

#include "image/program.h"
#include "image/sections.h"
#include "util/text.h"

enum {
    MACHINE_INTELGT = 205,
    TYPE_OPENCL_OBJECTS = 0xff02,
    TYPE_OPENCL_EXECUTABLE = 0xff04,
    TYPE_ZEBIN_EXECUTABLE = 0xff12,
};

#define SECTION_BITCODE 0xff000003U
#define SECTION_PATCH_TOKENS 0xff000005U
#define SECTION_SPIRV 0xff000009U
#define SECTION_ZE_INFO 0xff000011U

enum {
    NOTE_PRODUCT_FAMILY = 1,
    NOTE_CORE_FAMILY = 2,
    NOTE_METADATA = 3,
    NOTE_VERSION = 4,
    NOTE_PRODUCT_CONFIG = 6,
    METADATA_CHECKS_REVISION = 1 << 13,
    METADATA_MACHINE_IS_CORE = 1 << 15,
    BUILD_OPTIONS_LIMIT = 4096,
};

/* Offsets in the headers of a patch-token program and of each of its kernels. */
enum {
    TOKENS_VERSION = 4,
    TOKENS_CORE_FAMILY = 8,
    TOKENS_KERNEL_COUNT = 16,
    TOKENS_PATCH_SIZE = 24,
    TOKENS_HEADER_SIZE = 28,
    KERNEL_FIRST_SIZE = 12, /* of its name; then of its patch list and its four heaps */
    KERNEL_SIZE_COUNT = 6,
    KERNEL_HEADER_SIZE = 40,
};

/* The compiler's holder for functions that are called indirectly: listed, but not a kernel. */
#define SYMBOL_TABLE_KERNEL "Intel_Symbol_Table_Void_Program"

static bool add_kernel(struct program *program, struct span name, struct error *error)
{
    return span_starts(name, SYMBOL_TABLE_KERNEL) ||
           program_add_name(program, &program->kernels, name, error);
}

bool native_read_patch_tokens(struct span bytes, struct program *program, struct member *member,
                              struct error *error)
{
    member->format = NATIVE_PATCH_TOKENS;
    member->core_family = span_u32(bytes, TOKENS_CORE_FAMILY);
    snprintf(member->format_version, sizeof member->format_version, "%u",
             span_u32(bytes, TOKENS_VERSION));
    bool listing = program->wants_kernels && !program->kernels;
    uint64_t end = TOKENS_HEADER_SIZE + (uint64_t)span_u32(bytes, TOKENS_PATCH_SIZE);
    for (uint32_t left = span_u32(bytes, TOKENS_KERNEL_COUNT); left && end <= bytes.size; left--) {
        struct span kernel = span_from(bytes, end), name;
        end += KERNEL_HEADER_SIZE;
        for (size_t part = 0; part < KERNEL_SIZE_COUNT; part++)
            end += span_u32(kernel, KERNEL_FIRST_SIZE + part * sizeof(uint32_t));
        if (listing &&
            span_part(kernel, KERNEL_HEADER_SIZE, span_u32(kernel, KERNEL_FIRST_SIZE), &name) &&
            !add_kernel(program, name, error))
            return false;
    }
    return end <= bytes.size ||
           error_set(error, "truncated or corrupt: its patch tokens end past the binary");
}

static void take_note(uint32_t type, struct span value, struct member *member)
{
    if (type == NOTE_PRODUCT_FAMILY)
        member->product_family = span_u32(value, 0);
    else if (type == NOTE_CORE_FAMILY)
        member->core_family = span_u32(value, 0);
    else if (type == NOTE_METADATA)
        member->checks_revision = span_u32(value, 0) & METADATA_CHECKS_REVISION;
    else if (type == NOTE_PRODUCT_CONFIG)
        member->product_config = span_u32(value, 0);
    else if (type == NOTE_VERSION && span_text(value))
        snprintf(member->format_version, sizeof member->format_version, "%s", span_text(value));
}

static uint64_t padded(uint64_t size)
{
    return (size + 3) / 4 * 4;
}

static bool read_notes(struct span notes, struct member *member, struct error *error)
{
    while (notes.size) {
        uint64_t owner_size = padded(span_u32(notes, 0));
        uint64_t value_size = span_u32(notes, offsetof(GElf_Nhdr, n_descsz));
        struct span owner, value;
        if (!span_part(notes, sizeof(GElf_Nhdr), owner_size, &owner) ||
            !span_part(notes, sizeof(GElf_Nhdr) + owner_size, value_size, &value))
            return error_set(error, "corrupt: a note of its zebin ends past the section");
        if (text_is(span_text(owner), "IntelGT"))
            take_note(span_u32(notes, offsetof(GElf_Nhdr, n_type)), value, member);
        notes = span_from(notes, sizeof(GElf_Nhdr) + owner_size + padded(value_size));
    }
    return true;
}

static struct span span_before(struct span text, const char *mark)
{
    const uint8_t *found = span_find(text, mark);
    return (struct span){text.data, found ? (size_t)(found - text.data) : text.size};
}

static struct span yaml_scalar(struct span text)
{
    text = span_before(text, "\n");
    while (text.size && strchr(" '\"", text.data[0]))
        text = span_from(text, 1);
    while (text.size && strchr(" '\"\r", text.data[text.size - 1]))
        text.size--;
    return text;
}

/* The lines under the top-level key "kernels". Later keys list the same names again. */
static struct span yaml_kernel_list(struct span info)
{
    static const char key[] = "\nkernels:";
    struct span list = span_from(info, span_before(info, key).size + strlen(key));
    size_t end = span_before(list, "\n").size;
    while (end + 1 < list.size && list.data[end + 1] == ' ')
        end += 1 + span_before(span_from(list, end + 1), "\n").size;
    return (struct span){list.data, end};
}

/* The compiler always lays this YAML out the same way, and it can be a third of a library. */
static bool read_ze_info(struct span info, struct program *program, struct member *member,
                         struct error *error)
{
    static const char item[] = "\n  - name:", poison[] = " invalid_kernel:";
    bool listing = program->wants_kernels && !program->kernels;
    if (!listing && !span_find(info, poison))
        return true;
    struct span rest = yaml_kernel_list(info);
    while (span_find(rest, item)) {
        rest = span_from(rest, span_before(rest, item).size + strlen(item));
        struct span kernel = span_before(rest, item);
        if (listing && !add_kernel(program, yaml_scalar(kernel), error))
            return false;
        if (span_find(kernel, poison) &&
            !program_add_name(program, &member->poisoned, yaml_scalar(kernel), error))
            return false;
    }
    return true;
}

static bool read_zebin(const struct sections *elf, struct program *program, struct member *member,
                       struct error *error)
{
    member->format = NATIVE_ZEBIN;
    const struct section *notes = sections_named(elf, ".note.intelgt.compat");
    const struct section *options = sections_named(elf, ".misc.buildOptions");
    if (options && options->bytes.data)
        member->build_options = xstrndup((const char *)options->bytes.data,
                                         MIN(options->bytes.size, BUILD_OPTIONS_LIMIT));
    if (elf->header.e_machine != MACHINE_INTELGT) {
        bool core = elf->header.e_flags & METADATA_MACHINE_IS_CORE;
        *(core ? &member->core_family : &member->product_family) = elf->header.e_machine;
        member->checks_revision = elf->header.e_flags & METADATA_CHECKS_REVISION;
    } else if (notes && !read_notes(notes->bytes, member, error)) {
        return false;
    }
    return read_ze_info(sections_of_type(elf, SECTION_ZE_INFO), program, member, error);
}

static bool is_opencl_type(uint64_t type)
{
    return type >= TYPE_OPENCL_OBJECTS && type <= TYPE_OPENCL_EXECUTABLE;
}

bool native_elf_recognised(struct span bytes)
{
    uint64_t type = span_number(bytes, offsetof(GElf_Ehdr, e_type), sizeof(GElf_Half));
    uint64_t machine = span_number(bytes, offsetof(GElf_Ehdr, e_machine), sizeof(GElf_Half));
    return span_starts(bytes, ELFMAG) &&
           (is_opencl_type(type) || type == TYPE_ZEBIN_EXECUTABLE || machine == MACHINE_INTELGT);
}

bool native_read_elf(struct span bytes, struct program *program, struct member *member,
                     struct error *error)
{
    autosections elf = {0};
    if (!sections_read(bytes, &elf, error))
        return false;
    struct span spirv = sections_of_type(&elf, SECTION_SPIRV);
    struct span tokens = sections_of_type(&elf, SECTION_PATCH_TOKENS);
    bool opencl = is_opencl_type(elf.header.e_type);
    member->has_ir = spirv.size || (opencl && sections_of_type(&elf, SECTION_BITCODE).size);
    if (spirv.size && !spirv_read(spirv, program, error))
        return false;
    if (elf.header.e_type == ET_REL || elf.header.e_type == TYPE_ZEBIN_EXECUTABLE)
        return read_zebin(&elf, program, member, error);
    if (!opencl)
        return error_set(error, "corrupt: an ELF file of type %#x is no GPU binary",
                         elf.header.e_type);
    if (elf.header.e_type == TYPE_OPENCL_EXECUTABLE && span_starts(tokens, PATCH_TOKENS_MAGIC))
        return native_read_patch_tokens(tokens, program, member, error);
    return member->has_ir || error_set(error, "corrupt: its ELF file holds neither code nor IR");
}
