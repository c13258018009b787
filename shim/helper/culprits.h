/* Has the helper read a GPU core dump. */
#ifndef CUDACHECK_SHIM_HELPER_CULPRITS_H
#define CUDACHECK_SHIM_HELPER_CULPRITS_H

#include "shim/base/text.h"

enum {
    CULPRIT_LIMIT = 4
};

/* A kernel that faulted, or is stuck. Its strings last until culprits_release. */
typedef struct {
    const char *kernel;
    uint32_t grid[3], block[3]; /* zeros when its warps had all ended */
    const uint8_t *arguments;
    size_t argument_size;
    const char *device; /* the report's JSON object of that name, or NULL */
} Culprit;

typedef struct {
    Culprit items[CULPRIT_LIMIT];
    size_t count;
    Text bytes;
} Culprits;

/* Leaves the count 0 when there is no helper, or the dump says nothing. */
void culprits_read(Culprits *culprits, int dump, bool is_hang);
void culprits_release(Culprits *culprits);

#endif
