/*
 * One kernel, out[i] = 3 * i + 1, that reads its index in three ways. OpenCL C compilers load the
 * whole GlobalInvocationId vector, which is the control. DPC++ reads one element through a pointer
 * into it, which has crashed drivers. No OpenCL C gives those forms, so the SPIR-V is written here.
 */
#include <string.h>

#include "probes/run.h"
#include "util/text.h"

#define KERNEL_NAME "sycl_index"
#define ITEMS 1024

/* Numbers from the SPIR-V specification. */
enum opcode {
    OP_MEMORY_MODEL = 14,
    OP_ENTRY_POINT = 15,
    OP_CAPABILITY = 17,
    OP_TYPE_VOID = 19,
    OP_TYPE_INT = 21,
    OP_TYPE_VECTOR = 23,
    OP_TYPE_POINTER = 32,
    OP_TYPE_FUNCTION = 33,
    OP_CONSTANT = 43,
    OP_FUNCTION = 54,
    OP_FUNCTION_PARAMETER = 55,
    OP_FUNCTION_END = 56,
    OP_VARIABLE = 59,
    OP_LOAD = 61,
    OP_STORE = 62,
    OP_IN_BOUNDS_PTR_ACCESS_CHAIN = 70,
    OP_DECORATE = 71,
    OP_COMPOSITE_EXTRACT = 81,
    OP_U_CONVERT = 113,
    OP_BITCAST = 124,
    OP_I_ADD = 128,
    OP_I_MUL = 132,
    OP_LABEL = 248,
    OP_RETURN = 253,
};

enum operand {
    MAGIC = 0x07230203,
    VERSION_1_0 = 0x00010000,
    CAPABILITY_ADDRESSES = 4,
    CAPABILITY_LINKAGE = 5,
    CAPABILITY_KERNEL = 6,
    CAPABILITY_INT64 = 11,
    ADDRESSING_PHYSICAL64 = 2,
    MEMORY_MODEL_OPENCL = 2,
    EXECUTION_MODEL_KERNEL = 6,
    DECORATION_BUILT_IN = 11,
    DECORATION_CONSTANT = 22,
    DECORATION_LINKAGE = 41,
    BUILT_IN_GLOBAL_INVOCATION_ID = 28,
    LINKAGE_IMPORT = 1,
    STORAGE_CROSS_WORKGROUP = 5,
    ACCESS_ALIGNED = 2,
};

enum id {
    TYPE_VOID = 1,
    TYPE_UINT,
    TYPE_ULONG,
    TYPE_VECTOR,
    TYPE_UINT_POINTER,
    TYPE_ULONG_POINTER,
    TYPE_VECTOR_POINTER,
    TYPE_KERNEL,
    ULONG_ZERO,
    UINT_ONE,
    UINT_THREE,
    GLOBAL_ID,
    KERNEL,
    OUT,
    ENTRY_BLOCK,
    INDEX_SOURCE,
    INDEX,
    NARROW_INDEX,
    PRODUCT,
    SUM,
    ELEMENT,
    ID_BOUND,
};

static void put_word(struct buffer *code, uint32_t word)
{
    buffer_append(code, &word, sizeof(word));
}

static void put_list(struct buffer *code, const uint32_t *words, size_t size)
{
    put_word(code, (uint32_t)(size / sizeof(*words)) << 16 | words[0]);
    buffer_append(code, words + 1, size - sizeof(*words));
}
/* An instruction: its opcode, then its operands. */
#define put(code, ...) put_list(code, (uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}))

/* An instruction whose third operand is a string. `last` follows it, unless it is 0. */
static void put_named(struct buffer *code, enum opcode opcode, uint32_t first, uint32_t second,
                      const char *name, uint32_t last)
{
    size_t count = 3 + strlen(name) / 4 + 1;
    autofree uint32_t *words = xcalloc(count + 1, sizeof(*words));
    memcpy(words, (uint32_t[]){opcode, first, second}, 3 * sizeof(*words));
    memcpy(words + 3, name, strlen(name) + 1);
    if (last)
        words[count++] = last;
    put_list(code, words, count * sizeof(*words));
}

static void put_declarations(struct buffer *code)
{
    const uint32_t header[] = {MAGIC, VERSION_1_0, 0, ID_BOUND, 0};
    buffer_append(code, header, sizeof(header));
    put(code, OP_CAPABILITY, CAPABILITY_ADDRESSES);
    put(code, OP_CAPABILITY, CAPABILITY_LINKAGE);
    put(code, OP_CAPABILITY, CAPABILITY_KERNEL);
    put(code, OP_CAPABILITY, CAPABILITY_INT64);
    put(code, OP_MEMORY_MODEL, ADDRESSING_PHYSICAL64, MEMORY_MODEL_OPENCL);
    put_named(code, OP_ENTRY_POINT, EXECUTION_MODEL_KERNEL, KERNEL, KERNEL_NAME, 0);
    put_named(code, OP_DECORATE, GLOBAL_ID, DECORATION_LINKAGE, "__spirv_BuiltInGlobalInvocationId",
              LINKAGE_IMPORT);
    put(code, OP_DECORATE, GLOBAL_ID, DECORATION_CONSTANT);
    put(code, OP_DECORATE, GLOBAL_ID, DECORATION_BUILT_IN, BUILT_IN_GLOBAL_INVOCATION_ID);

    put(code, OP_TYPE_VOID, TYPE_VOID);
    put(code, OP_TYPE_INT, TYPE_UINT, 32, 0);
    put(code, OP_TYPE_INT, TYPE_ULONG, 64, 0);
    put(code, OP_TYPE_VECTOR, TYPE_VECTOR, TYPE_ULONG, 3);
    put(code, OP_TYPE_POINTER, TYPE_UINT_POINTER, STORAGE_CROSS_WORKGROUP, TYPE_UINT);
    put(code, OP_TYPE_POINTER, TYPE_ULONG_POINTER, STORAGE_CROSS_WORKGROUP, TYPE_ULONG);
    put(code, OP_TYPE_POINTER, TYPE_VECTOR_POINTER, STORAGE_CROSS_WORKGROUP, TYPE_VECTOR);
    put(code, OP_TYPE_FUNCTION, TYPE_KERNEL, TYPE_VOID, TYPE_UINT_POINTER);
    put(code, OP_CONSTANT, TYPE_ULONG, ULONG_ZERO, 0, 0);
    put(code, OP_CONSTANT, TYPE_UINT, UINT_ONE, 1);
    put(code, OP_CONSTANT, TYPE_UINT, UINT_THREE, 3);
    put(code, OP_VARIABLE, TYPE_VECTOR_POINTER, GLOBAL_ID, STORAGE_CROSS_WORKGROUP);
}

/* All that the variants differ in. */
static void put_index(struct buffer *code, const char *variant)
{
    if (text_is(variant, "control")) {
        put(code, OP_LOAD, TYPE_VECTOR, INDEX_SOURCE, GLOBAL_ID, ACCESS_ALIGNED, 32);
        put(code, OP_COMPOSITE_EXTRACT, TYPE_ULONG, INDEX, INDEX_SOURCE, 0);
        return;
    }
    if (text_is(variant, "bitcast"))
        put(code, OP_BITCAST, TYPE_ULONG_POINTER, INDEX_SOURCE, GLOBAL_ID);
    else
        put(code, OP_IN_BOUNDS_PTR_ACCESS_CHAIN, TYPE_ULONG_POINTER, INDEX_SOURCE, GLOBAL_ID,
            ULONG_ZERO, ULONG_ZERO);
    put(code, OP_LOAD, TYPE_ULONG, INDEX, INDEX_SOURCE, ACCESS_ALIGNED, 32);
}

static void put_kernel(struct buffer *code, const char *variant)
{
    put(code, OP_FUNCTION, TYPE_VOID, KERNEL, 0, TYPE_KERNEL);
    put(code, OP_FUNCTION_PARAMETER, TYPE_UINT_POINTER, OUT);
    put(code, OP_LABEL, ENTRY_BLOCK);
    put_index(code, variant);
    put(code, OP_U_CONVERT, TYPE_UINT, NARROW_INDEX, INDEX);
    put(code, OP_I_MUL, TYPE_UINT, PRODUCT, NARROW_INDEX, UINT_THREE);
    put(code, OP_I_ADD, TYPE_UINT, SUM, PRODUCT, UINT_ONE);
    put(code, OP_IN_BOUNDS_PTR_ACCESS_CHAIN, TYPE_UINT_POINTER, ELEMENT, OUT, INDEX);
    put(code, OP_STORE, ELEMENT, SUM, ACCESS_ALIGNED, 4);
    put(code, OP_RETURN);
    put(code, OP_FUNCTION_END);
}

bool probe_sycl(struct probe_run *run)
{
    struct compute_device *device = run->device;
    if (!device->info.takes_spirv)
        return probe_unsupported(run, "the driver does not take SPIR-V");

    autobuffer spirv = {0};
    put_declarations(&spirv);
    put_kernel(&spirv, run->variant);
    struct compute_code code = {.format = CODE_SPIRV, .data = spirv.data, .size = spirv.length};
    struct compute_module *module = device->backend->build(device, &code, &run->log);
    struct compute_kernel *kernel =
        module ? device->backend->kernel(device, module, KERNEL_NAME) : NULL;
    struct compute_buffer *out = kernel ? probe_output(run, ITEMS * sizeof(uint32_t)) : NULL;
    if (!out || !probe_launch(run, kernel, ITEMS, probe_group_size(run, 64), ARG_BUFFER(out)))
        return false;

    uint32_t wanted[ITEMS];
    for (uint32_t i = 0; i < ITEMS; i++)
        wanted[i] = 3 * i + 1;
    return probe_expect_words(run, "indices", probe_fetch(run, out), wanted, ITEMS);
}
