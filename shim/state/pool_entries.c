#include "shim/state/pool_entries.h"

#include "shim/base/heap.h"
#include "shim/base/lock.h"
#include "shim/state/history.h"

static Map pools = MAP_OF(Pool);
static EntryList freed;

static void list_add(EntryList *list, PoolEntry *entry) {
    entry->previous = list->last;
    entry->next = NULL;
    *(list->last ? &list->last->next : &list->first) = entry;
    list->last = entry;
    list->count++;
}

static void list_remove(EntryList *list, const PoolEntry *entry) {
    *(entry->previous ? &entry->previous->next : &list->first) = entry->next;
    *(entry->next ? &entry->next->previous : &list->last) = entry->previous;
    list->count--;
}

Pool *pool_find(uint64_t id) {
    return map_find(&pools, id);
}

Pool *pool_open(uint64_t id) {
    Pool *pool = map_put(&pools, id);
    if (pool && !pool->empty.slot_words)
        pool->empty = (Map)MAP_OF(uint64_t);
    return pool;
}

const Pool *pools_next(size_t *cursor) {
    return map_next(&pools, cursor);
}

bool entry_add(const PoolBlock *block, TreeNode **level) {
    PoolEntry *entry = heap_allocate(sizeof *entry);
    if (!entry)
        return false;
    *entry = (PoolEntry){.node.key = block->block.base, .is = *block, .level = level};
    pool_tree_insert(entry);
    if (!entry_is_arena(entry))
        list_add(&pool_find(block->pool)->live, entry);
    return true;
}

void entry_discard(PoolEntry *entry) {
    while (entry->inner)
        entry_discard((PoolEntry *)entry->inner);
    history_keep(&entry->is.block);
    if (!entry_is_live(entry)) {
        list_remove(&freed, entry);
    } else if (!entry_is_arena(entry)) {
        Pool *pool = pool_find(entry->is.pool);
        list_remove(&pool->live, entry);
        pool->unseen++;
    }
    pool_tree_remove(entry);
    heap_release(entry, sizeof *entry);
}

void entry_free(PoolEntry *entry, StackId stack, unsigned marks) {
    while (entry->inner)
        entry_discard((PoolEntry *)entry->inner);
    list_remove(&pool_find(entry->is.pool)->live, entry);
    list_add(&freed, entry);
    entry->is.block.fate = FATE_FREED;
    entry->is.block.ended = stack;
    entry->is.block.ended_at = allocations_next_epoch();
    entry->is.block.marks |= marks;
}

void pools_tidy_and_unlock(uint64_t id) {
    while (freed.count > ENDED_LIMIT)
        entry_discard(freed.first);
    Pool *pool = pool_find(id);
    if (pool && !pool->live.count && !pool->unseen && !pool->empty.count) {
        map_clear(&pool->empty);
        map_remove(&pools, id);
    }
    lock_drop(LOCK_POOLS);
}
