/* The life of an entry in pool_tree.h, and each pool's record of its own. Hold LOCK_POOLS. */
#ifndef CUDACHECK_SHIM_STATE_POOL_ENTRIES_H
#define CUDACHECK_SHIM_STATE_POOL_ENTRIES_H

#include "shim/base/map.h"
#include "shim/state/pool_tree.h"

typedef struct {
    PoolEntry *first, *last;
    size_t count;
} EntryList;

typedef struct {
    EntryList live;
    uint64_t unseen; /* blocks that it may yet free, and that the table lacks */
    Map empty;       /* counts by address; an empty block shares its address with the next */
} Pool;

/* NULL when there is none, or none can be made. Its address holds until one is opened or goes. */
Pool *pool_find(uint64_t id);
Pool *pool_open(uint64_t id);
const Pool *pools_next(size_t *cursor);

/* Its pool is open, and `level` has room for it. False when memory has run out. */
bool entry_add(const PoolBlock *block, TreeNode **level);

/* Both forget all that lies inside it. A live block that is discarded counts as unseen. */
void entry_free(PoolEntry *entry, StackId stack, unsigned marks);
void entry_discard(PoolEntry *entry);

/* Forgets the oldest freed blocks, and that pool if it has nothing left. */
void pools_tidy_and_unlock(uint64_t id);

#endif
