#include "shim/state/pool_blocks.h"

#include "shim/base/lock.h"
#include "shim/state/pool_entries.h"
#include "shim/state/pool_placing.h"

static void add_empty(Pool *pool, uint64_t address) {
    PoolEntry *old = entry_innermost_at(address);
    if (old && !entry_is_live(old))
        entry_discard(old);
    uint64_t *count = map_put(&pool->empty, address);
    if (count)
        ++*count;
}

bool pool_blocks_add(PoolBlock *announced) {
    bool is_block = !(announced->block.marks & MARK_ARENA);
    lock_take(LOCK_POOLS);
    Pool *pool = pool_open(announced->pool);
    bool kept = pool && announced->block.size && pool_block_place(announced);
    if (pool && is_block && !announced->block.size)
        add_empty(pool, announced->block.base);
    else if (pool && is_block && !kept)
        pool->unseen++;
    pools_tidy_and_unlock(announced->pool);
    return kept;
}

static bool take_empty(Pool *pool, uint64_t address) {
    uint64_t *count = pool ? map_find(&pool->empty, address) : NULL;
    if (count && !--*count)
        map_remove(&pool->empty, address);
    return count;
}

/* The owner of a block may still give it back after its pool has been reset. */
static PoolFree free_own(PoolEntry *entry, StackId stack, unsigned marks) {
    if (entry_is_live(entry)) {
        entry_free(entry, stack, marks);
        return POOL_FREED;
    }
    bool was_swept = entry->is.block.marks & MARK_SWEPT;
    entry->is.block.marks &= ~MARK_SWEPT;
    return was_swept ? POOL_FREED_UNSEEN : POOL_FREED_TWICE;
}

static PoolFree free_at(uint64_t id, uint64_t address, StackId stack, unsigned marks,
                        Allocation *found) {
    Pool *pool = pool_find(id);
    if (take_empty(pool, address))
        return POOL_FREED_UNSEEN;
    PoolEntry *own = entry_find(address, 0, id);
    PoolEntry *entry = own ? own : entry_innermost_at(address);
    if (entry)
        *found = entry->is.block;
    if (own && own->is.block.base == address)
        return free_own(own, stack, marks);
    if (pool && pool->unseen) {
        pool->unseen--;
        return POOL_FREED_UNSEEN;
    }
    if (own)
        return POOL_FREED_INSIDE;
    bool is_others = entry && !entry_is_arena(entry) && entry->is.block.base == address;
    return is_others ? POOL_FREED_ELSEWHERE : POOL_FREED_UNKNOWN;
}

PoolFree pool_blocks_free(uint64_t pool, uint64_t address, StackId stack, unsigned marks,
                          Allocation *found) {
    lock_take(LOCK_POOLS);
    PoolFree outcome = free_at(pool, address, stack, marks, found);
    pools_tidy_and_unlock(pool);
    return outcome;
}

void pool_blocks_reset(uint64_t id, StackId stack, unsigned marks) {
    lock_take(LOCK_POOLS);
    Pool *pool = pool_find(id);
    while (pool && pool->live.first)
        entry_free(pool->live.first, stack, marks | MARK_SWEPT);
    if (pool) {
        pool->unseen = 0;
        map_clear(&pool->empty);
    }
    pools_tidy_and_unlock(id);
}

static void end_in_range(TreeNode *level, uint64_t pool, uint64_t start, uint64_t limit,
                         StackId stack, unsigned marks) {
    for (PoolEntry *entry = entry_overlapping(level, start, limit); entry;
         entry = entry_overlapping(level, start, entry->node.key))
        if (entry->is.pool != pool || entry_is_arena(entry))
            end_in_range(entry->inner, pool, start, limit, stack, marks);
        else if (entry_is_live(entry) && entry->node.key >= start)
            entry_free(entry, stack, marks);
}

void pool_blocks_free_range(uint64_t pool, uint64_t start, uint64_t size, StackId stack,
                            unsigned marks) {
    lock_take(LOCK_POOLS);
    if (size)
        end_in_range(*pool_tree_root(), pool, start, range_end(start, size), stack,
                     marks | MARK_SWEPT);
    pools_tidy_and_unlock(pool);
}

void pool_blocks_drop(uint64_t start, uint64_t size) {
    if (pool_tree_is_empty() || !size)
        return;
    lock_take(LOCK_POOLS);
    for (PoolEntry *entry;
         (entry = entry_overlapping(*pool_tree_root(), start, range_end(start, size)));)
        entry_discard(entry);
    lock_drop(LOCK_POOLS);
}

void pool_blocks_drop_stranded(void) {
    lock_take(LOCK_POOLS);
    Allocation outer;
    uint64_t next = 0;
    for (PoolEntry *entry; (entry = (PoolEntry *)tree_at_or_after(*pool_tree_root(), next));) {
        next = entry_end(entry);
        if (!allocation_containing(entry->node.key, &outer) || outer.fate != FATE_LIVE)
            entry_discard(entry);
    }
    lock_drop(LOCK_POOLS);
}

bool pool_block_rename(uint64_t address, const char *name) {
    lock_take(LOCK_POOLS);
    PoolEntry *entry = entry_innermost_at(address);
    if (entry)
        entry->is.block.name = name;
    lock_drop(LOCK_POOLS);
    return entry;
}

void pool_block_mark(const Allocation *block, unsigned mark) {
    lock_take(LOCK_POOLS);
    PoolEntry *entry = entry_find(block->base, block->serial, 0);
    if (entry)
        entry->is.block.marks |= mark;
    lock_drop(LOCK_POOLS);
}

void pool_blocks_mark_all(uint64_t id, unsigned mark) {
    lock_take(LOCK_POOLS);
    const Pool *pool = pool_find(id);
    for (PoolEntry *entry = pool ? pool->live.first : NULL; entry; entry = entry->next)
        entry->is.block.marks |= mark;
    lock_drop(LOCK_POOLS);
}

void pool_blocks_visit(uint64_t id, PoolVisitor *visit, void *state) {
    lock_take(LOCK_POOLS);
    size_t cursor = 0;
    for (const Pool *pool; (pool = pools_next(&cursor));)
        for (const PoolEntry *entry = !id || map_key_of(pool) == id ? pool->live.first : NULL;
             entry; entry = entry->next)
            visit(&entry->is.block, state);
    lock_drop(LOCK_POOLS);
}
