/* What an access lands on, whatever its pointer came from. */
#ifndef CUDACHECK_SHIM_CHECKS_DEEP_GROUND_H
#define CUDACHECK_SHIM_CHECKS_DEEP_GROUND_H

#include "shim/state/buffers.h"

typedef enum {
    GROUND_BLOCK,
    GROUND_FOREIGN,  /* live, and not in the table, such as a module's variable */
    GROUND_DOUBTFUL, /* the driver may keep something there, such as the heap of kernels */
    GROUND_PADDING,  /* this and the rest are no memory of the program's kernels */
    GROUND_ENDED,
    GROUND_NULL,
    GROUND_HOST,
    GROUND_UNMAPPED
} GroundKind;

typedef struct {
    GroundKind kind;
    Allocation block; /* CUDA's own; for GROUND_BLOCK, GROUND_PADDING and GROUND_ENDED */
    DeepRange range;  /* for the first three: a stretch around the address that is the same */
} Ground;

/* Asks the driver and the kernel, with no wait for the GPU. `origin` may be 0. */
Ground ground_at(uint64_t address, uint64_t origin, const Moment *moment);

/* All of one is mapped, or none. */
DeepRange page_at(uint64_t address);

static inline bool ground_is_live(const Ground *ground) {
    return ground->kind <= GROUND_FOREIGN;
}

static inline bool range_holds(DeepRange range, uint64_t address, uint64_t size) {
    return address >= range.low && address < range.high && size <= range.high - address;
}

#endif
