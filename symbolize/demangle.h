/* Turns a linker symbol into the name that its author wrote. */
#ifndef CUDACHECK_SYMBOLIZE_DEMANGLE_H
#define CUDACHECK_SYMBOLIZE_DEMANGLE_H

#include <stdbool.h>

bool is_mangled(const char *symbol);

/* Returns a string for the caller to free: a copy of `symbol` when it is not mangled, and NULL
 * only when memory runs out. */
char *demangle(const char *symbol);

#endif
