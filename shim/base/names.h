/* Keeps one lasting copy of each string. */
#ifndef CUDACHECK_SHIM_BASE_NAMES_H
#define CUDACHECK_SHIM_BASE_NAMES_H

#include <stddef.h>

/* Takes at most `limit` bytes of `text`. NULL for NULL, or when memory has run out. */
const char *name_keep(const char *text, size_t limit);

#endif
