/* The nested trees that hold pools' blocks. Within one level, entries never overlap. Only
 * the other pool_ modules and buffers.c call these, with LOCK_POOLS held. */
#ifndef CUDACHECK_SHIM_STATE_POOL_TREE_H
#define CUDACHECK_SHIM_STATE_POOL_TREE_H

#include "shim/state/allocations.h"
#include "shim/state/tree.h"

enum {
    POOL_DEPTH_LIMIT = 16
};

typedef struct {
    Allocation block;
    uint64_t pool;
    uint64_t redzone; /* the bytes after it that nothing may use */
} PoolBlock;

typedef struct PoolEntry PoolEntry;

struct PoolEntry {
    TreeNode node;
    PoolBlock is;
    TreeNode **level; /* the root of the tree that it is in */
    TreeNode *inner;
    PoolEntry *previous, *next; /* among its pool's live blocks, or among the freed */
};

static inline bool entry_is_live(const PoolEntry *entry) {
    return entry->is.block.fate == FATE_LIVE;
}

static inline bool entry_is_arena(const PoolEntry *entry) {
    return entry->is.block.marks & MARK_ARENA;
}

static inline uint64_t entry_end(const PoolEntry *entry) {
    return entry->is.block.base + entry->is.block.size;
}

static inline uint64_t range_end(uint64_t start, uint64_t size) {
    return start + size < start ? UINT64_MAX : start + size;
}

TreeNode **pool_tree_root(void);
void pool_tree_insert(PoolEntry *entry);
void pool_tree_remove(PoolEntry *entry);

/* Needs no lock. */
bool pool_tree_is_empty(void);

/* The last entry that has a byte in [start, end). */
PoolEntry *entry_overlapping(TreeNode *level, uint64_t start, uint64_t end);

PoolEntry *entry_at(TreeNode *level, uint64_t address);

/* The innermost, of any kind. */
PoolEntry *entry_innermost_at(uint64_t address);

/* The one with that serial or, if it is 0, the innermost block of that pool. */
PoolEntry *entry_find(uint64_t address, uint64_t serial, uint64_t pool);

#endif
