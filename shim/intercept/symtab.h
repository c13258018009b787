/* The full symbol table of a loaded module, which only its file has. */
#ifndef CUDACHECK_SHIM_INTERCEPT_SYMTAB_H
#define CUDACHECK_SHIM_INTERCEPT_SYMTAB_H

#include "shim/base/modules.h"

typedef struct {
    const Module *module;
    const uint8_t *file;
    size_t file_size;
    const Elf64_Sym *symbols;
    size_t count;
    const char *strings;
    size_t strings_size;
} Symtab;

/* False, with nothing to close, for a file that is stripped or cannot be read. */
bool symtab_open(Symtab *table, const Module *module);
void symtab_close(Symtab *table);

/* The name of symbol `index` if it is a function that the module defines; otherwise NULL. */
const char *symtab_function_name(const Symtab *table, size_t index);

/* The function in memory, if its first `size` bytes there are as in the file. They differ when the
 * file was replaced, or when a debugger or another tool has been there first. */
uint8_t *symtab_untouched_code(const Symtab *table, size_t index, size_t size);

#endif
