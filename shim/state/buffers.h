/* Memory as deep mode sees it: the buffers that a pointer may roam in. Adjacent mappings of one
 * reservation are one buffer, and each block that a pool has announced is one. Thread-safe. */
#ifndef CUDACHECK_SHIM_STATE_BUFFERS_H
#define CUDACHECK_SHIM_STATE_BUFFERS_H

#include "common/deep_abi.h"
#include "shim/state/holders.h"

#include <stddef.h>

/* Moves on whenever buffers_list would give another answer. Takes no lock. */
uint64_t buffers_version(void);

/* Moves it on regardless, so that kernels forget their permits. */
void buffers_renew(void);

/* The live ones that kernels of `context` can reach, in order. Past `capacity`, neighbours are
 * joined. Returns how many it wrote. */
size_t buffers_list(uint64_t context, DeepRange *ranges, size_t capacity);

/* The buffer that a block is part of, or is all of. */
DeepRange buffer_around(const Allocation *block, const Moment *moment);

static inline DeepRange range_of(const Allocation *block) {
    return (DeepRange){block->base, allocation_end(block)};
}

#endif
