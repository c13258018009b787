/* Finds the functions that left no frame because they ended in a jump to another. */
#ifndef CUDACHECK_SYMBOLIZE_TAIL_CALLS_H
#define CUDACHECK_SYMBOLIZE_TAIL_CALLS_H

#include "symbolize/binary_parts.h"
#include "symbolize/tail_chain.h"

/* The function that a call is known to have arrived in. */
typedef struct {
    bool is_cuda;
    const char *name; /* the linker's; NULL when unknown, or for any CUDA function */
    uint64_t address; /* within it, when it is in the same program; otherwise 0 */
} Arrival;

/* The one chain of tail calls from the call that ends at `address` to `arrival`. It is empty when
 * there is none, or when there could be another. */
TailCalls tail_calls_find(const BinaryParts *program, uint64_t address, const Arrival *arrival);

#endif
