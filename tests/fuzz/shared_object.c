/* What the model of the dynamic linker reads from an ELF file. */
#include "collect/shared_object.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    autofree char *image = memcpy(xmalloc(size + 1), data, size);
    elf_version(EV_CURRENT);
    const char *fault;
    cleanup(shared_object_freep) struct shared_object *object =
        shared_object_read(elf_memory(image, size), &fault);
    if (!object)
        return 0;
    for (struct import import = {0}; shared_object_next_import(object, &import);) {
        shared_object_exports(object, import.name, import.version ? import.version->name : NULL);
        shared_object_binds_lazily(object, &import);
    }
    shared_object_exports(object, "start", "ONE");
    shared_object_has_version(object, "ONE");
    shared_object_has_symbol_with(object, "__cxx11");
    shared_object_string_with(object, "ONE");
    return 0;
}
