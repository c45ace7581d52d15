#include "collect/shared_object.h"

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <string.h>
#include <sys/stat.h>

#include "util/text.h"

enum {
    VERSION_LIMIT = 4096,
    NEEDED_LIMIT = 1024,
    VERSION_INDEX_MASK = 0x7fff,
};

/* The link editor's name for this program's own header. */
extern const ElfW(Ehdr) __ehdr_start;

/* The head of a GNU hash table; a Bloom filter, the buckets and the chains follow. */
enum {
    HASH_BUCKETS,
    HASH_FIRST_SYMBOL,
    HASH_FILTER_WORDS,
    HASH_HEAD_LENGTH = 4
};

static void read_dynamic(struct shared_object *object, Elf_Data *data, size_t names)
{
    GElf_Dyn entry;
    for (int index = 0; gelf_getdyn(data, index, &entry) && entry.d_tag != DT_NULL; index++) {
        const char *text = elf_strptr(object->elf, names, entry.d_un.d_val);
        if (entry.d_tag == DT_NEEDED && text && index < NEEDED_LIMIT)
            cJSON_AddItemToArray(object->needed, cJSON_CreateStringReference(text));
        object->soname = entry.d_tag == DT_SONAME ? text : object->soname;
        object->rpath = entry.d_tag == DT_RPATH ? text : object->rpath;
        object->runpath = entry.d_tag == DT_RUNPATH ? text : object->runpath;
        object->bind_now |= entry.d_tag == DT_BIND_NOW ||
                            (entry.d_tag == DT_FLAGS && entry.d_un.d_val & DF_BIND_NOW) ||
                            (entry.d_tag == DT_FLAGS_1 && entry.d_un.d_val & DF_1_NOW);
    }
}

static void add_version(struct shared_object *object, struct symbol_version version)
{
    object->versions =
        xreallocarray(object->versions, object->version_count + 1, sizeof *object->versions);
    version.name = version.name ? version.name : "";
    object->versions[object->version_count++] = version;
}

/* Version records are chained by offsets. Gives -1, which libelf refuses, at the chain's end. */
static int follow(const struct shared_object *object, int offset, GElf_Word step)
{
    bool usable = step && step % sizeof(GElf_Word) == 0 && step < (GElf_Word)(INT_MAX - offset);
    return usable && object->version_count < VERSION_LIMIT ? offset + (int)step : -1;
}

static void read_defined_versions(struct shared_object *object, Elf_Data *data, size_t names)
{
    GElf_Verdef record;
    GElf_Verdaux name;
    for (int at = 0; gelf_getverdef(data, at, &record); at = follow(object, at, record.vd_next))
        if (gelf_getverdaux(data, follow(object, at, record.vd_aux), &name))
            add_version(object,
                        (struct symbol_version){elf_strptr(object->elf, names, name.vda_name), NULL,
                                                record.vd_ndx, false});
}

static void read_needed_versions(struct shared_object *object, Elf_Data *data, size_t names)
{
    GElf_Verneed record;
    GElf_Vernaux need;
    for (int at = 0; gelf_getverneed(data, at, &record); at = follow(object, at, record.vn_next)) {
        const char *file = elf_strptr(object->elf, names, record.vn_file);
        for (int within = follow(object, at, record.vn_aux);
             file && gelf_getvernaux(data, within, &need);
             within = follow(object, within, need.vna_next))
            add_version(object,
                        (struct symbol_version){elf_strptr(object->elf, names, need.vna_name), file,
                                                need.vna_other & VERSION_INDEX_MASK,
                                                need.vna_flags & VER_FLG_WEAK});
    }
}

static void read_section(struct shared_object *object, Elf_Scn *section)
{
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header))
        return;
    switch (header.sh_type) {
    case SHT_DYNAMIC:
        read_dynamic(object, elf_getdata(section, NULL), header.sh_link);
        break;
    case SHT_GNU_verdef:
        read_defined_versions(object, elf_getdata(section, NULL), header.sh_link);
        break;
    case SHT_GNU_verneed:
        read_needed_versions(object, elf_getdata(section, NULL), header.sh_link);
        break;
    case SHT_DYNSYM:
        object->symbols = elf_getdata(section, NULL);
        object->symbol_names = header.sh_link;
        break;
    case SHT_GNU_versym:
        object->symbol_versions = elf_getdata(section, NULL);
        break;
    case SHT_GNU_HASH:
        object->hash = elf_getdata(section, NULL);
        break;
    default:
        break;
    }
}

static bool is_cut_short(Elf *elf, const GElf_Ehdr *header)
{
    size_t size = 0;
    elf_rawfile(elf, &size);
    GElf_Phdr segment;
    for (int index = 0; index < header->e_phnum; index++)
        if (!gelf_getphdr(elf, index, &segment) ||
            (segment.p_type == PT_LOAD &&
             (segment.p_offset > size || segment.p_filesz > size - segment.p_offset)))
            return true;
    return false;
}

struct shared_object *shared_object_read(Elf *elf, const char **fault)
{
    cleanup(shared_object_freep) struct shared_object *object = xcalloc(1, sizeof *object);
    object->elf = elf;
    object->needed = cJSON_CreateArray();
    GElf_Ehdr header;
    size_t size = 0;
    *fault = NULL;
    if (!gelf_getehdr(elf, &header)) {
        elf_rawfile(elf, &size);
        *fault = size < sizeof __ehdr_start ? "file too short" : "invalid ELF header";
        return NULL;
    }
    if (header.e_ident[EI_CLASS] != __ehdr_start.e_ident[EI_CLASS] ||
        header.e_machine != __ehdr_start.e_machine)
        return NULL;
    if (is_cut_short(elf, &header)) {
        *fault = "the file is cut short";
        return NULL;
    }
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        read_section(object, section);
    return steal(object);
}

struct shared_object *shared_object_open(const char *path, const char **fault)
{
    *fault = NULL;
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    autoclose int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    elf_cntl(elf, ELF_C_FDREAD);
    return shared_object_read(elf, fault);
}

void shared_object_free(struct shared_object *object)
{
    elf_end(object->elf);
    cJSON_Delete(object->needed);
    free(object->versions);
    free(object);
}

bool shared_object_has_version(const struct shared_object *object, const char *version)
{
    bool has_any = false;
    for (size_t index = 0; index < object->version_count; index++) {
        if (object->versions[index].file)
            continue;
        has_any = true;
        if (text_is(object->versions[index].name, version))
            return true;
    }
    return !has_any;
}

static const struct symbol_version *version_of(const struct shared_object *object, size_t symbol)
{
    GElf_Versym number;
    if (!gelf_getversym(object->symbol_versions, (int)symbol, &number) ||
        (number & VERSION_INDEX_MASK) <= VER_NDX_GLOBAL)
        return NULL;
    for (size_t index = 0; index < object->version_count; index++)
        if (object->versions[index].index == (number & VERSION_INDEX_MASK))
            return &object->versions[index];
    return NULL;
}

/* "" for a symbol without a readable name; NULL past the last. */
static const char *symbol_at(const struct shared_object *object, size_t index, GElf_Sym *symbol)
{
    if (index > INT_MAX || !gelf_getsym(object->symbols, (int)index, symbol))
        return NULL;
    const char *name = elf_strptr(object->elf, object->symbol_names, symbol->st_name);
    return name ? name : "";
}

static bool defines_at(const struct shared_object *object, size_t index, const char *name,
                       const char *version)
{
    GElf_Sym symbol = {0};
    if (!text_is(symbol_at(object, index, &symbol), name) || symbol.st_shndx == SHN_UNDEF)
        return false;
    const struct symbol_version *own = version ? version_of(object, index) : NULL;
    return !own || text_is(own->name, version);
}

/* Past the table's end, a word that ends any chain. */
static uint32_t hash_word(const struct shared_object *object, size_t index)
{
    uint32_t word = 1;
    if (object->hash->d_buf && index < object->hash->d_size / sizeof word)
        memcpy(&word, (const char *)object->hash->d_buf + index * sizeof word, sizeof word);
    return word;
}

static bool exports_by_hash(const struct shared_object *object, const char *symbol,
                            const char *version)
{
    uint32_t hash = (uint32_t)elf_gnu_hash(symbol);
    size_t bucket_count = hash_word(object, HASH_BUCKETS);
    size_t first = hash_word(object, HASH_FIRST_SYMBOL);
    size_t buckets = HASH_HEAD_LENGTH +
                     hash_word(object, HASH_FILTER_WORDS) * (sizeof(ElfW(Addr)) / sizeof(uint32_t));
    size_t index = bucket_count ? hash_word(object, buckets + hash % bucket_count) : 0;
    for (uint32_t link = 0; index && index >= first && !(link & 1); index++) {
        link = hash_word(object, buckets + bucket_count + index - first);
        if ((link | 1) == (hash | 1) && defines_at(object, index, symbol, version))
            return true;
    }
    return false;
}

bool shared_object_exports(const struct shared_object *object, const char *symbol,
                           const char *version)
{
    if (!object->symbols)
        return true;
    if (object->hash)
        return exports_by_hash(object, symbol, version);
    for (size_t index = 1; index < object->symbols->d_size / sizeof(ElfW(Sym)); index++)
        if (defines_at(object, index, symbol, version))
            return true;
    return false;
}

bool shared_object_has_symbol_with(const struct shared_object *object, const char *part)
{
    GElf_Sym symbol;
    const char *name;
    for (size_t index = 1; (name = symbol_at(object, index, &symbol)); index++)
        if (text_has(name, part))
            return true;
    return false;
}

bool shared_object_next_import(const struct shared_object *object, struct import *import)
{
    /* Undefined symbols come before the hashed ones, unless the object exports nothing. */
    size_t first_hashed = object->hash ? hash_word(object, HASH_FIRST_SYMBOL) : 0;
    GElf_Sym symbol;
    while ((++import->index < first_hashed || first_hashed <= 1) &&
           (import->name = symbol_at(object, import->index, &symbol)))
        if (symbol.st_shndx == SHN_UNDEF && GELF_ST_BIND(symbol.st_info) == STB_GLOBAL &&
            *import->name) {
            import->version = version_of(object, import->index);
            return true;
        }
    return false;
}

bool shared_object_binds_lazily(const struct shared_object *object, const struct import *import)
{
    size_t names = 0;
    elf_getshdrstrndx(object->elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(object->elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA ||
            !text_is(elf_strptr(object->elf, names, header.sh_name), ".rela.dyn"))
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        GElf_Rela relocation;
        for (int index = 0; gelf_getrela(data, index, &relocation); index++)
            if (GELF_R_SYM(relocation.r_info) == import->index)
                return false;
    }
    return !object->bind_now;
}

const char *shared_object_string_with(const struct shared_object *object, const char *part)
{
    size_t size = 0;
    const char *bytes = elf_rawfile(object->elf, &size);
    const char *found = bytes ? memmem(bytes, size, part, strlen(part)) : NULL;
    if (!found || !memchr(found, '\0', size - (size_t)(found - bytes)))
        return NULL;
    while (found > bytes && found[-1])
        found--;
    return found;
}
