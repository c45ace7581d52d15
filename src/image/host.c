/*
 * Finds the images in a program or library. There are two accounts of them: the descriptors,
 * which the SYCL runtime reads, and the table .tgtimg, which is for tools. Either is enough, and
 * where both exist they must agree. Section names change between compilers and settle nothing.
 */
#include <sys/param.h>

#include "image/descriptor.h"
#include "util/text.h"

#define BUNDLE_SECTION "__CLANG_OFFLOAD_BUNDLE__"
#define SYCL_SECTION BUNDLE_SECTION "sycl-"

enum {
    TABLE_ROW_SIZE = 16,
    IMAGE_LIMIT = 1000 * 1000,
    /* Each target's descriptor may point at the same names. */
    SHARING_LIMIT = 16,
};

static struct image *add_image(struct library *library, struct error *error)
{
    size_t count = library->image_count;
    if (count == IMAGE_LIMIT) {
        error_format(error, "it has more than the limit of %d images", IMAGE_LIMIT);
        return NULL;
    }
    if (powerof2(count))
        library->images = xreallocarray(library->images, 2 * count + 1, sizeof *library->images);
    library->images[count] = (struct image){0};
    return &library->images[library->image_count++];
}

static int compare_images(const void *left, const void *right)
{
    const uint8_t *first = ((const struct image *)left)->bytes.data;
    const uint8_t *second = ((const struct image *)right)->bytes.data;
    return (first > second) - (first < second);
}

static bool sort_images(struct library *library, struct error *error)
{
    if (library->image_count)
        qsort(library->images, library->image_count, sizeof *library->images, compare_images);
    for (size_t index = 1; index < library->image_count; index++) {
        struct span earlier = library->images[index - 1].bytes;
        if (earlier.data + earlier.size > library->images[index].bytes.data)
            return error_set(error, "corrupt: images %zu and %zu overlap", index - 1, index);
    }
    return true;
}

/* They hold pointers, so they are writable until relocated, unless the addresses are fixed. */
static bool may_hold_descriptors(const struct section *section, const GElf_Ehdr *file)
{
    return section->header.sh_type == SHT_PROGBITS &&
           ((section->header.sh_flags & SHF_WRITE) ||
            (file->e_type == ET_EXEC && text_starts(section->name, ".rodata")));
}

static bool find_descriptors(const struct section *section, struct descriptor_reader *reader,
                             struct library *library, struct error *error)
{
    for (size_t offset = 0; offset < section->bytes.size; offset += sizeof(uint64_t)) {
        uint64_t address = section->header.sh_addr + offset;
        if (!descriptor_at(reader->memory, address, span_u64(section->bytes, offset)))
            continue;
        struct image *image = add_image(library, error);
        if (!image)
            return false;
        if (!descriptor_read(reader, address, image, error))
            return error_set(error, "image %zu: %s", library->image_count - 1, error->text);
    }
    return true;
}

/* The table gives the size that a compressed image has once it is unpacked. */
static bool measure_image(struct span rest, uint64_t listed, struct span *bytes,
                          struct error *error)
{
    if (!span_starts(rest, ZSTD_MAGIC_TEXT))
        return (listed && span_part(rest, 0, listed, bytes)) ||
               error_set(error, "corrupt: .tgtimg gives it %ju bytes, and its section has %zu left",
                         (uintmax_t)listed, rest.size);
    size_t packed = ZSTD_findFrameCompressedSize(rest.data, rest.size);
    if (ZSTD_isError(packed))
        return error_set(error, "truncated or corrupt zstd frame: %s", ZSTD_getErrorName(packed));
    unsigned long long unpacked = ZSTD_getFrameContentSize(rest.data, rest.size);
    if (listed != packed && listed != unpacked && unpacked != ZSTD_CONTENTSIZE_UNKNOWN)
        return error_set(error, "corrupt: .tgtimg gives it %ju bytes, but its zstd frame says %llu",
                         (uintmax_t)listed, unpacked);
    return span_part(rest, 0, packed, bytes);
}

static bool read_table_row(const struct memory *memory, uint64_t row, struct image *image,
                           struct error *error)
{
    uint64_t address = memory_pointer(memory, row);
    const struct section *section = memory_section(memory, address);
    if (!section)
        return error_set(error, "corrupt: .tgtimg puts it outside the file");
    if (text_starts(section->name, SYCL_SECTION))
        image->target = image_target_named(section->name + strlen(SYCL_SECTION));
    else
        image->target = text_starts(section->name, BUNDLE_SECTION) ? IMAGE_FOREIGN : IMAGE_UNSTATED;
    uint64_t listed = span_u64(memory_from(memory, row), sizeof(uint64_t));
    return measure_image(memory_from(memory, address), listed, &image->bytes, error);
}

static bool read_table(const struct section *table, const struct memory *memory,
                       struct library *listed, struct error *error)
{
    size_t total = 0;
    if (table->bytes.size % TABLE_ROW_SIZE)
        return error_set(error, "corrupt: .tgtimg ends in the middle of a row");
    for (size_t offset = 0; offset < table->bytes.size && total <= listed->file.size;
         offset += TABLE_ROW_SIZE) {
        struct image *image = add_image(listed, error);
        if (!image)
            return false;
        if (!read_table_row(memory, table->header.sh_addr + offset, image, error))
            return error_set(error, "image %zu: %s", listed->image_count - 1, error->text);
        total += image->bytes.size; /* more than the file has is an overlap, found below */
        library_evict(listed, image);
    }
    return sort_images(listed, error);
}

static bool merge_table(const struct section *table, const struct memory *memory,
                        struct library *library, struct error *error)
{
    struct library listed = {.file = library->file, .mapped = library->mapped};
    bool readable = read_table(table, memory, &listed, error);
    autofree struct image *rows = listed.images;
    size_t described = library->image_count;
    for (size_t index = 0; readable && index < listed.image_count; index++) {
        struct image *image = described ? bsearch(&rows[index], library->images, described,
                                                  sizeof *image, compare_images)
                                        : NULL;
        if (image && image->bytes.size != rows[index].bytes.size)
            return error_set(error,
                             "image %zu: corrupt: it has %zu bytes by its descriptor and "
                             "%zu by .tgtimg",
                             index, image->bytes.size, rows[index].bytes.size);
        if (image)
            continue;
        image = add_image(library, error);
        if (!image)
            return false;
        *image = rows[index];
    }
    return readable && sort_images(library, error);
}

/* An empty answer for a file that plainly has device code would be a wrong one. */
static bool check_nothing_was_missed(const struct sections *sections, struct error *error)
{
    for (size_t index = 0; index < sections->count; index++) {
        const struct section *section = &sections->items[index];
        if (section->bytes.size && (text_starts(section->name, SYCL_SECTION) ||
                                    text_is(section->name, "OFFLOAD_DEVICE_CODE")))
            return error_set(error, "corrupt: nothing lists the images in its section %s",
                             section->name);
    }
    return true;
}

bool host_find_images(struct library *library, struct error *error)
{
    autosections sections = {0};
    cleanup(memory_release) struct memory memory = {0};
    if (!sections_read(library->file, &sections, error))
        return false;
    /* An object file holds bitcode that only the link turns into images. */
    if (sections.header.e_ident[EI_CLASS] != ELFCLASS64 ||
        (sections.header.e_type != ET_DYN && sections.header.e_type != ET_EXEC))
        return true;
    if (!sections.count)
        return error_set(error, "its ELF section table was removed, so images cannot be found");
    if (!memory_map(&sections, library->file.size, &memory, error))
        return false;
    struct descriptor_reader reader = {&memory, (uint64_t)library->file.size * SHARING_LIMIT};
    for (size_t index = 0; index < memory.region_count; index++)
        if (may_hold_descriptors(&memory.regions[index], &sections.header) &&
            !find_descriptors(&memory.regions[index], &reader, library, error))
            return false;
    const struct section *table = sections_named(&sections, ".tgtimg");
    return sort_images(library, error) && (!table || merge_table(table, &memory, library, error)) &&
           (library->image_count || check_nothing_was_missed(&sections, error));
}
