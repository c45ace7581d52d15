/* The little that this driver needs to know of SPIR-V, and of the files that carry it. */
#include <elf.h>
#include <string.h>

#include "tests/driver/driver.h"

enum {
    HEADER_WORDS = 5,
    OP_CAPABILITY = 17,
    OP_TYPE_POINTER = 32,
    OP_VARIABLE = 59,
    OP_LOAD = 61,
    OP_IN_BOUNDS_PTR_ACCESS_CHAIN = 70,
    OP_DECORATE = 71,
    OP_COMPOSITE_EXTRACT = 81,
    OP_BITCAST = 124,
    CAPABILITY_FLOAT64 = 10,
    DECORATION_BUILT_IN = 11,
};
#define ZEBIN_SECTION_SPIRV 0xff000009
#define OWN_MAGIC "test driver code"

/* The instruction after `previous`, or the first; NULL after the last. */
static const uint32_t *instruction_next(const struct buffer *spirv, const uint32_t *previous)
{
    const uint32_t *words = (const uint32_t *)spirv->data;
    size_t count = spirv->length / 4;
    size_t at = previous ? (size_t)(previous - words) + (*previous >> 16) : HEADER_WORDS;
    return at < count && words[at] >> 16 && at + (words[at] >> 16) <= count ? words + at : NULL;
}

/* The first instruction with that opcode and those two words after it; 0 matches any word. */
static const uint32_t *instruction_find(const struct buffer *spirv, uint32_t opcode, uint32_t first,
                                        uint32_t second)
{
    for (const uint32_t *op = NULL; (op = instruction_next(spirv, op));) {
        if ((*op & 0xffff) == opcode && (!first || op[1] == first) && (!second || op[2] == second))
            return op;
    }
    return NULL;
}

bool spirv_uses_fp64(const struct buffer *spirv)
{
    return instruction_find(spirv, OP_CAPABILITY, CAPABILITY_FLOAT64, 0);
}

/* The type of the built-in variable with that id; 0 if it is something else. */
static uint32_t builtin_type(const struct buffer *spirv, uint32_t id)
{
    const uint32_t *variable = instruction_find(spirv, OP_DECORATE, id, DECORATION_BUILT_IN)
                                   ? instruction_find(spirv, OP_VARIABLE, 0, id)
                                   : NULL;
    const uint32_t *pointer =
        variable ? instruction_find(spirv, OP_TYPE_POINTER, variable[1], 0) : NULL;
    return pointer ? pointer[3] : 0;
}

/* Handles what the sycl probe has: one pointer to the first element, read before the next is made.
 */
bool spirv_load_builtins_whole(struct buffer *spirv)
{
    if (!instruction_next(spirv, NULL))
        return false;
    autobuffer rewritten = {0};
    buffer_append(&rewritten, spirv->data, HEADER_WORDS * 4);
    uint32_t vector = 0;
    for (const uint32_t *op = NULL; (op = instruction_next(spirv, op));) {
        uint32_t opcode = *op & 0xffff;
        uint32_t type = opcode == OP_BITCAST || opcode == OP_IN_BOUNDS_PTR_ACCESS_CHAIN
                            ? builtin_type(spirv, op[3])
                            : 0;
        if (type) {
            vector = op[2];
            buffer_append(&rewritten, (uint32_t[]){4 << 16 | OP_LOAD, type, vector, op[3]}, 4 * 4);
        } else if (opcode == OP_LOAD && op[3] == vector) {
            uint32_t extract[] = {5 << 16 | OP_COMPOSITE_EXTRACT, op[1], op[2], vector, 0};
            buffer_append(&rewritten, extract, sizeof(extract));
        } else {
            buffer_append(&rewritten, op, (*op >> 16) * 4);
        }
    }
    buffer_truncate(spirv, 0);
    buffer_append(spirv, rewritten.data, rewritten.length);
    return vector;
}

void spirv_to_native(const struct buffer *spirv, struct buffer *binary)
{
    buffer_add(binary, OWN_MAGIC);
    buffer_append(binary, spirv->data, spirv->length);
}

static bool spirv_from_elf(const char *elf, size_t size, struct buffer *spirv)
{
    Elf64_Ehdr header;
    Elf64_Shdr section;
    if (size < sizeof(header))
        return false;
    memcpy(&header, elf, sizeof(header));
    if (header.e_shoff > size || header.e_shnum * sizeof(section) > size - header.e_shoff)
        return false;
    for (size_t i = 0; i < header.e_shnum; i++) {
        memcpy(&section, elf + header.e_shoff + i * sizeof(section), sizeof(section));
        if (section.sh_type == ZEBIN_SECTION_SPIRV && section.sh_offset <= size &&
            section.sh_size <= size - section.sh_offset) {
            buffer_append(spirv, elf + section.sh_offset, section.sh_size);
            return true;
        }
    }
    return false;
}

bool spirv_from_native(const struct buffer *binary, struct buffer *spirv)
{
    const char *at = buffer_text(binary), *end = at + binary->length;
    if (strncmp(at, OWN_MAGIC, strlen(OWN_MAGIC)) == 0) {
        buffer_append(spirv, at + strlen(OWN_MAGIC), binary->length - strlen(OWN_MAGIC));
        return true;
    }
    for (; (at = memmem(at, (size_t)(end - at), ELFMAG, SELFMAG)); at++) {
        if (spirv_from_elf(at, (size_t)(end - at), spirv))
            return true;
    }
    return false;
}
