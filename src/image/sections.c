#include "image/sections.h"

#include <pthread.h>

#include "util/text.h"

DEFINE_CLEANUP(Elf, elf_end);

enum {
    SECTION_NAME_LIMIT = 256 /* longer ones, which are named after kernels, are not needed */
};

static bool read_headers(Elf *elf, struct span file, struct sections *sections, struct error *error)
{
    for (size_t index = 0; index < sections->count; index++) {
        struct section *section = &sections->items[index];
        if (!gelf_getshdr(elf_getscn(elf, index), &section->header))
            return error_set(error, "ELF section %zu is unreadable: %s", index, elf_errmsg(-1));
        const GElf_Shdr *header = &section->header;
        if (header->sh_type != SHT_NULL && header->sh_type != SHT_NOBITS &&
            !span_part(file, header->sh_offset, header->sh_size, &section->bytes))
            return error_set(error, "truncated or corrupt: ELF section %zu ends past the file",
                             index);
    }
    return true;
}

/* Not with elf_strptr, which would inflate a string table that claims to be compressed. */
static void read_names(Elf *elf, struct sections *sections)
{
    size_t table = 0;
    struct span names = {0};
    if (elf_getshdrstrndx(elf, &table) == 0 && table < sections->count)
        names = sections->items[table].bytes;
    for (size_t index = 0; index < sections->count; index++) {
        struct span name = span_from(names, sections->items[index].header.sh_name);
        span_part(name, 0, SECTION_NAME_LIMIT, &name);
        sections->items[index].name = span_text(name) ? span_text(name) : "";
    }
}

static void start_libelf(void)
{
    elf_version(EV_CURRENT);
}

bool sections_read(struct span file, struct sections *sections, struct error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_libelf);
    cleanup(elf_endp) Elf *elf = elf_memory((char *)file.data, file.size);
    if (!elf || !gelf_getehdr(elf, &sections->header))
        return error_set(error, "truncated or corrupt: the ELF header is unreadable");
    /* libelf takes a table that is cut short for no table. */
    size_t count = 0;
    if (elf_getshdrnum(elf, &count) != 0 || (sections->header.e_shoff && !count))
        return error_set(error, "truncated or corrupt: the ELF section table ends past the file");
    sections->items = xcalloc(count + 1, sizeof *sections->items);
    sections->count = count;
    if (!read_headers(elf, file, sections, error))
        return false;
    read_names(elf, sections);
    return true;
}

void sections_release(struct sections *sections)
{
    free(sections->items);
    *sections = (struct sections){0};
}

struct span sections_of_type(const struct sections *sections, uint32_t type)
{
    for (size_t index = 0; index < sections->count; index++)
        if (sections->items[index].header.sh_type == type)
            return sections->items[index].bytes;
    return (struct span){0};
}

const struct section *sections_named(const struct sections *sections, const char *name)
{
    for (size_t index = 0; index < sections->count; index++)
        if (text_is(sections->items[index].name, name))
            return &sections->items[index];
    return NULL;
}
