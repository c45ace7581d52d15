#include "image/memory.h"

static int order(uint64_t left, uint64_t right)
{
    return (left > right) - (left < right);
}

static int compare_regions(const void *left, const void *right)
{
    return order(((const struct section *)left)->header.sh_addr,
                 ((const struct section *)right)->header.sh_addr);
}

static int compare_relocations(const void *left, const void *right)
{
    return order(((const struct relocation *)left)->address,
                 ((const struct relocation *)right)->address);
}

static int locate_in_region(const void *key, const void *element)
{
    uint64_t address = *(const uint64_t *)key;
    const struct section *region = element;
    if (address < region->header.sh_addr)
        return -1;
    return address - region->header.sh_addr >= region->bytes.size;
}

/* lld leaves zero where a pointer belongs. Packed relocations and fixed programs do not. */
static void add_relocations(struct memory *memory, struct span table, uint16_t machine)
{
    uint32_t relative = machine == EM_AARCH64 ? R_AARCH64_RELATIVE : R_X86_64_RELATIVE;
    size_t count = table.size / sizeof(Elf64_Rela);
    memory->relocations = xreallocarray(memory->relocations, memory->relocation_count + count + 1,
                                        sizeof *memory->relocations);
    for (size_t index = 0; index < count; index++) {
        Elf64_Rela entry;
        memcpy(&entry, table.data + index * sizeof entry, sizeof entry);
        if (ELF64_R_TYPE(entry.r_info) == relative)
            memory->relocations[memory->relocation_count++] =
                (struct relocation){entry.r_offset, (uint64_t)entry.r_addend};
    }
}

/* Linkers usually have, and qsort would double the memory. */
static void sort_relocations(struct memory *memory)
{
    struct relocation *relocations = memory->relocations;
    size_t sorted = 1, count = memory->relocation_count;
    while (sorted < count && relocations[sorted - 1].address <= relocations[sorted].address)
        sorted++;
    if (sorted < count)
        qsort(relocations, count, sizeof *relocations, compare_relocations);
}

bool memory_map(const struct sections *sections, size_t file_size, struct memory *memory,
                struct error *error)
{
    memory->regions = xcalloc(sections->count + 1, sizeof *memory->regions);
    memory->relocations = xmalloc(sizeof *memory->relocations);
    size_t total = 0;
    for (size_t index = 0; index < sections->count; index++) {
        const struct section *section = &sections->items[index];
        if (!(section->header.sh_flags & SHF_ALLOC) || !section->bytes.size)
            continue;
        total += section->bytes.size;
        if (total > file_size)
            return error_set(error, "corrupt: its ELF sections overlap");
        memory->regions[memory->region_count++] = *section;
        if (section->header.sh_type == SHT_RELA)
            add_relocations(memory, section->bytes, sections->header.e_machine);
    }
    qsort(memory->regions, memory->region_count, sizeof *memory->regions, compare_regions);
    sort_relocations(memory);
    return true;
}

void memory_release(struct memory *memory)
{
    free(memory->regions);
    free(memory->relocations);
}

const struct section *memory_section(const struct memory *memory, uint64_t address)
{
    return bsearch(&address, memory->regions, memory->region_count, sizeof *memory->regions,
                   locate_in_region);
}

struct span memory_from(const struct memory *memory, uint64_t address)
{
    const struct section *region = memory_section(memory, address);
    return region ? span_from(region->bytes, address - region->header.sh_addr) : (struct span){0};
}

uint64_t memory_pointer(const struct memory *memory, uint64_t address)
{
    const struct relocation *found =
        bsearch(&(struct relocation){.address = address}, memory->relocations,
                memory->relocation_count, sizeof *memory->relocations, compare_relocations);
    return found ? found->value : span_u64(memory_from(memory, address), 0);
}
