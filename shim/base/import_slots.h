/* The slots through which a loaded module reaches the functions of other modules. */
#ifndef CUDACHECK_SHIM_BASE_IMPORT_SLOTS_H
#define CUDACHECK_SHIM_BASE_IMPORT_SLOTS_H

#include "shim/base/dynamic.h"

typedef struct {
    const char *name;
    void **slot;
} Import;

/* Start with `*cursor` 0. */
bool import_next(const Dynamic *dynamic, size_t *cursor, Import *import);

/* A slot that cannot be written is left as it is. */
void import_slot_write(const Module *module, void **slot, const void *value);
void import_replace(const Dynamic *dynamic, const char *name, const void *replacement);

#endif
