#include "shim/base/dynamic.h"

#include <string.h>

static uint64_t value_of(const Dynamic *dynamic, int64_t tag) {
    for (const Elf64_Dyn *entry = dynamic->entries; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* glibc adds the bias to these in place, unless the section is read-only. */
static const void *address_of(const Dynamic *dynamic, int64_t tag) {
    uint64_t value = value_of(dynamic, tag);
    if (value && value < dynamic->module->start)
        value += dynamic->module->bias;
    return (const void *)value;
}

static Relocations relocations(const Dynamic *dynamic, int64_t table, int64_t size, size_t skip) {
    const Elf64_Rela *items = address_of(dynamic, table);
    size_t count = value_of(dynamic, size) / sizeof *items;
    return items && skip <= count ? (Relocations){items + skip, count - skip} : (Relocations){0};
}

bool dynamic_read(Dynamic *dynamic, const Module *module) {
    const Elf64_Phdr *segment = module_segment(module, PT_DYNAMIC);
    if (!segment)
        return false;
    dynamic->module = module;
    dynamic->entries = (const Elf64_Dyn *)(module->bias + segment->p_vaddr);
    dynamic->symbols = address_of(dynamic, DT_SYMTAB);
    dynamic->strings = address_of(dynamic, DT_STRTAB);
    if (!dynamic->symbols || !dynamic->strings)
        return false;
    uint64_t soname = value_of(dynamic, DT_SONAME);
    dynamic->soname = soname ? dynamic->strings + soname : "";
    dynamic->gnu_hash = address_of(dynamic, DT_GNU_HASH);
    dynamic->sysv_hash = address_of(dynamic, DT_HASH);
    dynamic->calls = relocations(dynamic, DT_JMPREL, DT_PLTRELSZ, 0);
    dynamic->data = relocations(dynamic, DT_RELA, DT_RELASZ, value_of(dynamic, DT_RELACOUNT));
    return true;
}

static void *function_if_named(const Dynamic *dynamic, uint32_t index, const char *name) {
    const Elf64_Sym *symbol = &dynamic->symbols[index];
    if (symbol->st_shndx == SHN_UNDEF || ELF64_ST_TYPE(symbol->st_info) != STT_FUNC ||
        strcmp(dynamic->strings + symbol->st_name, name) != 0)
        return NULL;
    return (void *)(dynamic->module->bias + symbol->st_value);
}

/* The table is a header of four words, a Bloom filter, the buckets and the chains. */
static void *find_by_gnu_hash(const Dynamic *dynamic, const char *name) {
    uint32_t bucket_count = dynamic->gnu_hash[0];
    uint32_t first_hashed = dynamic->gnu_hash[1];
    const uint32_t *buckets = dynamic->gnu_hash + 4 + 2 * (size_t)dynamic->gnu_hash[2];
    const uint32_t *chains = buckets + bucket_count;
    uint32_t hash = 5381;
    for (const char *letter = name; *letter; letter++)
        hash = hash * 33 + (unsigned char)*letter;
    uint32_t index = bucket_count ? buckets[hash % bucket_count] : 0;
    for (; index && index >= first_hashed; index++) {
        void *found = function_if_named(dynamic, index, name);
        if (found || chains[index - first_hashed] & 1)
            return found;
    }
    return NULL;
}

void *dynamic_function(const Dynamic *dynamic, const char *name) {
    if (dynamic->gnu_hash)
        return find_by_gnu_hash(dynamic, name);
    uint32_t symbol_count = dynamic->sysv_hash ? dynamic->sysv_hash[1] : 0;
    void *found = NULL;
    for (uint32_t index = 1; index < symbol_count && !found; index++)
        found = function_if_named(dynamic, index, name);
    return found;
}

const char *dynamic_next_needed(const Dynamic *dynamic, size_t *cursor) {
    while (dynamic->entries[*cursor].d_tag != DT_NULL) {
        const Elf64_Dyn *entry = &dynamic->entries[(*cursor)++];
        if (entry->d_tag == DT_NEEDED)
            return dynamic->strings + entry->d_un.d_val;
    }
    return NULL;
}
