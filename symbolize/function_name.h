/* Names the function that a debugging information entry describes. */
#ifndef CUDACHECK_SYMBOLIZE_FUNCTION_NAME_H
#define CUDACHECK_SYMBOLIZE_FUNCTION_NAME_H

#include "symbolize/reader.h"

/* The demangled name of the entry at `offset`, for the caller to free, or NULL. GCC records no
 * mangled name for a function that is private to its file; `symbol`, the linker's name for the same
 * code or NULL, then stands in. With neither, the name is qualified but has no parameters. */
char *function_name(const Reader *reader, uint64_t offset, const char *symbol);

typedef struct {
    const char *name; /* mangled where the entry has such a name; NULL when it has none at all */
    bool is_external; /* other files can call it by that name */
} Linkage;

Linkage function_linkage(const Reader *reader, uint64_t offset);

#endif
