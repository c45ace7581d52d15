#include "image/descriptor.h"

#include "util/text.h"

/* Offsets. From version 3 on there is no manifest, and the three ranges move up by its size. */
enum {
    POINTER_SIZE = 8,
    RANGE_SIZE = 2 * POINTER_SIZE,
    AT_TARGET = 8,
    AT_COMPILE_OPTIONS = 16,
    AT_LINK_OPTIONS = 24,
    AT_MANIFEST = 32,
    NEWEST_VERSION = 3,
    KIND_SYCL = 4,
    LAST_FORMAT = 4,

    ENTRY_SIZE = 32,
    ENTRY_NAME = 8,
    /* LLVM 20's offload entry starts with a zero word, version 1 and a kind. */
    VERSIONED_ENTRY_SIZE = 56,
    VERSIONED_ENTRY_NAME = 24,
    SET_SIZE = 24,
    PROPERTY_SIZE = 32,
    PROPERTY_VALUE = 8,
    PROPERTY_VALUE_SIZE = 24,
    BIT_COUNT_SIZE = 8,
    ASPECT_FP64 = 6,
};

struct range {
    uint64_t begin, end;
    struct span bytes;
};

enum image_target image_target_named(const char *name)
{
    if (text_starts(name, "spir64_gen"))
        return IMAGE_AOT;
    bool generic = text_among(name, "spir64", "spirv64") || text_starts(name, "spir64-");
    return generic ? IMAGE_JIT : IMAGE_FOREIGN;
}

bool descriptor_at(const struct memory *memory, uint64_t address, uint64_t head)
{
    static const char *const targets[] = {"spir", "nvptx", "amdgcn", "native_cpu", "llvm_"};
    uint64_t version = head & 0xffff, kind = head >> 16 & 0xff, format = head >> 24;
    if (!version || version > NEWEST_VERSION || kind != KIND_SYCL || format > LAST_FORMAT)
        return false;
    struct span target = memory_from(memory, memory_pointer(memory, address + AT_TARGET));
    for (size_t index = 0; index < ARRAY_LENGTH(targets); index++)
        if (span_starts(target, targets[index]))
            return true;
    return false;
}

static bool spend(struct descriptor_reader *reader, uint64_t size, struct error *error)
{
    if (size > reader->allowance)
        return error_set(error, "corrupt: its tables overlap those of other images");
    reader->allowance -= size;
    return true;
}

/* A null pointer reads as "". */
static bool read_text(struct descriptor_reader *reader, uint64_t address, const char **text,
                      struct error *error)
{
    uint64_t pointer = memory_pointer(reader->memory, address);
    *text = pointer ? span_text(memory_from(reader->memory, pointer)) : "";
    if (!*text)
        return error_set(error, "corrupt: a name in its descriptor lies outside the file");
    return spend(reader, strlen(*text), error);
}

static bool read_range(struct descriptor_reader *reader, uint64_t address, const char *what,
                       struct range *range, struct error *error)
{
    *range = (struct range){.begin = memory_pointer(reader->memory, address),
                            .end = memory_pointer(reader->memory, address + POINTER_SIZE)};
    if (range->begin != range->end && !span_part(memory_from(reader->memory, range->begin), 0,
                                                 range->end - range->begin, &range->bytes))
        return error_set(error, "corrupt: its descriptor puts its %s outside their section", what);
    return spend(reader, range->bytes.size, error);
}

static bool read_kernels(struct descriptor_reader *reader, uint64_t address, struct image *image,
                         struct error *error)
{
    struct range entries;
    if (!read_range(reader, address, "kernels", &entries, error))
        return false;
    bool versioned = span_number(entries.bytes, ENTRY_NAME, sizeof(uint16_t)) == 1 &&
                     memory_pointer(reader->memory, entries.begin + VERSIONED_ENTRY_NAME) &&
                     entries.bytes.size % VERSIONED_ENTRY_SIZE == 0;
    size_t size = versioned ? VERSIONED_ENTRY_SIZE : ENTRY_SIZE;
    uint64_t first_name = entries.begin + (versioned ? VERSIONED_ENTRY_NAME : ENTRY_NAME);
    image->kernel_count = entries.bytes.size / size;
    image->kernels = xcalloc(image->kernel_count + 1, sizeof *image->kernels);
    for (size_t index = 0; index < image->kernel_count; index++)
        if (!read_text(reader, first_name + index * size, &image->kernels[index], error))
            return false;
    return true;
}

static bool read_property(struct descriptor_reader *reader, uint64_t address, struct image *image,
                          struct error *error)
{
    const char *name = NULL;
    if (!read_text(reader, address, &name, error))
        return false;
    /* A number is kept in the place of a byte array's size. */
    uint64_t size = span_u64(memory_from(reader->memory, address), PROPERTY_VALUE_SIZE);
    uint64_t pointer = memory_pointer(reader->memory, address + PROPERTY_VALUE);
    struct span value = {0};
    if (pointer && !span_part(memory_from(reader->memory, pointer), 0, size, &value))
        return error_set(error, "corrupt: a property of its descriptor lies outside its section");
    if (!spend(reader, value.size, error))
        return false;
    value = span_from(value, BIT_COUNT_SIZE);
    if (text_is(name, "isEsimdImage"))
        image->esimd = (uint32_t)size;
    if (text_is(name, "compile_target"))
        image->one_architecture = span_starts(value, "intel_gpu_");
    if (text_is(name, "aspects")) {
        image->states_aspects = true;
        for (size_t offset = 0; offset < value.size; offset += sizeof(uint32_t))
            image->needs_fp64 |= span_u32(value, offset) == ASPECT_FP64;
    }
    return true;
}

static bool read_property_set(struct descriptor_reader *reader, uint64_t address,
                              struct image *image, struct error *error)
{
    const char *name = NULL;
    struct range properties;
    if (!read_text(reader, address, &name, error))
        return false;
    if (!text_among(name, "SYCL/device requirements", "SYCL/misc properties"))
        return true;
    if (!read_range(reader, address + POINTER_SIZE, "properties", &properties, error))
        return false;
    for (size_t offset = 0; offset < properties.bytes.size; offset += PROPERTY_SIZE)
        if (!read_property(reader, properties.begin + offset, image, error))
            return false;
    return true;
}

bool descriptor_read(struct descriptor_reader *reader, uint64_t address, struct image *image,
                     struct error *error)
{
    uint64_t version = span_number(memory_from(reader->memory, address), 0, sizeof(uint16_t));
    uint64_t ranges = address + AT_MANIFEST + (version < 3 ? RANGE_SIZE : 0);
    const char *target = NULL;
    struct range code, sets;
    if (!read_text(reader, address + AT_TARGET, &target, error) ||
        !read_text(reader, address + AT_COMPILE_OPTIONS, &image->compile_options, error) ||
        !read_text(reader, address + AT_LINK_OPTIONS, &image->link_options, error) ||
        !read_range(reader, ranges, "bytes", &code, error) ||
        !read_kernels(reader, ranges + RANGE_SIZE, image, error) ||
        !read_range(reader, ranges + 2 * RANGE_SIZE, "properties", &sets, error))
        return false;
    image->described = true;
    image->target = image_target_named(target);
    image->bytes = code.bytes;
    for (size_t offset = 0; offset < sets.bytes.size; offset += SET_SIZE)
        if (!read_property_set(reader, sets.begin + offset, image, error))
            return false;
    return code.bytes.size || error_set(error, "corrupt: its descriptor gives it no bytes");
}
