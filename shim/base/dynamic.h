/* Reads a loaded module's dynamic section. Unlike dlsym, it takes no lock, runs no constructor and
 * leaves dlerror alone. The module must stay loaded meanwhile. */
#ifndef CUDACHECK_SHIM_BASE_DYNAMIC_H
#define CUDACHECK_SHIM_BASE_DYNAMIC_H

#include "shim/base/modules.h"

typedef struct {
    const Elf64_Rela *items;
    size_t count;
} Relocations;

typedef struct {
    const Module *module;
    const Elf64_Dyn *entries;
    const Elf64_Sym *symbols;
    const char *strings;
    const char *soname; /* empty when there is none */
    const uint32_t *gnu_hash;
    const uint32_t *sysv_hash;
    Relocations calls; /* the PLT's */
    Relocations data;  /* the others, less the leading ones that name no symbol */
} Dynamic;

/* False when the module has no dynamic symbols. */
bool dynamic_read(Dynamic *dynamic, const Module *module);

/* The address of a function that the module defines and exports, or NULL. */
void *dynamic_function(const Dynamic *dynamic, const char *name);

/* Visits the names of the libraries that it needs: start with `*cursor` 0 and stop at NULL. */
const char *dynamic_next_needed(const Dynamic *dynamic, size_t *cursor);

#endif
