/* The blocks that a launch may use at an address, from the tables and from their history.
 * Thread-safe. */
#ifndef CUDACHECK_SHIM_STATE_HOLDERS_H
#define CUDACHECK_SHIM_STATE_HOLDERS_H

#include "shim/state/history.h"
#include "shim/state/pool_lookup.h"

enum {
    HOLDER_LIMIT = POOL_DEPTH_LIMIT + 32
};

typedef struct {
    Allocation items[HOLDER_LIMIT];
    size_t count;
    bool may_lack_ordered; /* too much has happened since */
} Holders;

/* All blocks and arenas at an address that last, each range once. */
void holders_at(uint64_t address, const Moment *moment, Holders *holders);

#endif
