/* Each kernel's name and the places of its parameters. A Signature lasts for ever, and is shared by
 * all kernels that agree in both. */
#ifndef CUDACHECK_SHIM_STATE_SIGNATURES_H
#define CUDACHECK_SHIM_STATE_SIGNATURES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    /* The most that CUDA allows, but for kernels with large parameters. */
    ARGUMENT_LIMIT = 4096,
    PARAMETER_LIMIT = 512
};

typedef struct {
    uint16_t offset, size;
} Parameter;

typedef struct Signature {
    const char *name; /* mangled; empty when it is not known */
    bool has_layout;
    size_t count;
    size_t size; /* to the end of the last parameter */
    Parameter parameters[];
} Signature;

/* Of a CUfunction or CUkernel. Asks the driver the first time. Never NULL. */
const Signature *signature_of(uint64_t handle);

#endif
