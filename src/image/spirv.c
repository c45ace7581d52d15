/* Reads a SPIR-V module's extensions and kernels, and finds the kernels that compute in FP64. */
#include "image/program.h"

enum {
    WORD = 4,
    HEADER_SIZE = 5 * WORD,
    SPARE_IDS = 65536,
    EXTENSION_LIMIT = 256,
    OP_EXTENSION = 10,
    OP_MEMORY_MODEL = 14,
    OP_ENTRY_POINT = 15,
    OP_TYPE_FLOAT = 22,
    OP_TYPE_VECTOR = 23,
    OP_FUNCTION = 54,
    OP_FUNCTION_END = 56,
    OP_FUNCTION_CALL = 57,
};

struct call {
    uint32_t caller;
    uint32_t next; /* the callee's next call, counted from 1; 0 ends the chain */
};

struct id {
    bool fp64; /* a double type, or a function that has a value of one */
    bool defined;
    uint32_t first_call;
};

/* `ids` exists only when the kernels are wanted. */
struct module {
    struct span bytes;
    bool has_memory_model;
    size_t entry_points, functions;
    uint32_t function; /* the one being read, or 0 */
    uint32_t bound;
    struct id *ids;
    struct call *calls;
    uint32_t call_count;
};

static void module_release(struct module *module)
{
    free(module->ids);
    free(module->calls);
}

static uint32_t word(struct span instruction, size_t index)
{
    return span_u32(instruction, index * WORD);
}

static uint32_t opcode(struct span instruction)
{
    return word(instruction, 0) & 0xffff;
}

static bool instruction_at(struct span bytes, size_t offset, struct span *instruction)
{
    size_t size = (size_t)(span_u32(bytes, offset) >> 16) * WORD;
    return size && span_part(bytes, offset, size, instruction);
}

/* Ids out of bounds share the unused id 0. */
static struct id *id_at(const struct module *module, uint32_t number)
{
    return &module->ids[number < module->bound ? number : 0];
}

static void add_call(struct module *module, struct id *callee)
{
    uint32_t count = module->call_count;
    if (!(count & (count - 1)))
        module->calls = xreallocarray(module->calls, 2 * (size_t)count + 1, sizeof *module->calls);
    module->calls[module->call_count++] = (struct call){module->function, callee->first_call};
    callee->first_call = module->call_count;
}

static void trace_fp64(struct module *module, struct span instruction)
{
    /* In a function this is the result's type wherever there is one, and never a literal. */
    struct id *first = id_at(module, word(instruction, 1));
    if (opcode(instruction) == OP_TYPE_FLOAT)
        first->fp64 = word(instruction, 2) == 64;
    else if (opcode(instruction) == OP_TYPE_VECTOR)
        first->fp64 = id_at(module, word(instruction, 2))->fp64;
    else if (module->function && first->fp64 && !first->defined)
        id_at(module, module->function)->fp64 = true;
    if (opcode(instruction) == OP_FUNCTION)
        id_at(module, module->function)->defined = true;
    else if (opcode(instruction) == OP_FUNCTION_CALL)
        add_call(module, id_at(module, word(instruction, 3)));
}

static void spread_fp64_to_callers(const struct module *module)
{
    if (!module->calls)
        return;
    autofree uint32_t *pending = xcalloc((size_t)module->bound + 1, sizeof *pending);
    size_t count = 0;
    for (uint32_t number = 1; number < module->bound; number++)
        if (module->ids[number].fp64 && module->ids[number].defined)
            pending[count++] = number;
    while (count) {
        uint32_t call = id_at(module, pending[--count])->first_call;
        for (; call; call = module->calls[call - 1].next) {
            uint32_t caller = module->calls[call - 1].caller;
            if (!id_at(module, caller)->fp64)
                pending[count++] = caller;
            id_at(module, caller)->fp64 = true;
        }
    }
}

static bool list_kernels(const struct module *module, struct program *program, struct error *error)
{
    spread_fp64_to_callers(module);
    cJSON_Delete(steal(program->kernels));
    struct span instruction;
    size_t left = module->entry_points;
    for (size_t offset = HEADER_SIZE; left && instruction_at(module->bytes, offset, &instruction);
         offset += instruction.size) {
        if (opcode(instruction) != OP_ENTRY_POINT)
            continue;
        left--;
        struct span name = span_from(instruction, 3 * WORD);
        if (!name.size || !id_at(module, word(instruction, 2))->defined)
            return error_set(error,
                             "truncated or corrupt: its SPIR-V lacks a kernel that it lists");
        if (!program_add_name(program, &program->kernels, name, error) ||
            (id_at(module, word(instruction, 2))->fp64 &&
             !program_add_name(program, &program->fp64_kernels, name, error)))
            return false;
    }
    return true;
}

static bool read_instruction(struct module *module, struct span instruction,
                             struct program *program, struct error *error)
{
    struct span operands = span_from(instruction, WORD);
    switch (opcode(instruction)) {
    case OP_EXTENSION:
        if (!span_text(operands) || cJSON_GetArraySize(program->extensions) >= EXTENSION_LIMIT)
            return error_set(error, "corrupt: the list of extensions in its SPIR-V");
        return json_holds(program->extensions, span_text(operands)) ||
               program_add_name(program, &program->extensions, operands, error);
    case OP_MEMORY_MODEL:
        module->has_memory_model = true;
        break;
    case OP_ENTRY_POINT:
        module->entry_points++;
        break;
    case OP_FUNCTION:
        module->functions++;
        module->function = word(instruction, 2);
        break;
    case OP_FUNCTION_END:
        module->function = 0;
        break;
    default:
        break;
    }
    if (module->ids)
        trace_fp64(module, instruction);
    return true;
}

bool spirv_read(struct span bytes, struct program *program, struct error *error)
{
    cleanup(module_release) struct module module = {.bytes = bytes, .bound = word(bytes, 3)};
    if (!span_starts(bytes, SPIRV_MAGIC) || bytes.size < HEADER_SIZE)
        return error_set(error, "truncated or corrupt: its SPIR-V has no header");
    /* Tools leave gaps between ids, but not so many that ids would outnumber bytes. */
    if (module.bound > SPARE_IDS + bytes.size)
        return error_set(error, "corrupt: its SPIR-V claims %u ids", module.bound);
    /* The members of a fat binary may each carry a copy. */
    if (program->wants_kernels && !program->spirv_seen)
        module.ids = xcalloc((size_t)module.bound + 1, sizeof *module.ids);
    program->spirv_seen = true;
    struct span instruction;
    for (size_t offset = HEADER_SIZE; offset < bytes.size; offset += instruction.size) {
        if (!instruction_at(bytes, offset, &instruction))
            return error_set(error, "truncated or corrupt: the SPIR-V instruction at byte %zu",
                             offset);
        if (!read_instruction(&module, instruction, program, error))
            return false;
    }
    if (!module.has_memory_model || module.function || (module.entry_points && !module.functions))
        return error_set(error, "truncated: its SPIR-V ends early");
    return !module.ids || list_kernels(&module, program, error);
}
