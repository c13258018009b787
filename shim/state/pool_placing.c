#include "shim/state/pool_placing.h"

#include "shim/state/pool_entries.h"

static bool can_hold(const PoolEntry *outer, const PoolBlock *inner) {
    if (!entry_is_live(outer) || inner->block.size > entry_end(outer) - inner->block.base)
        return false;
    return outer->is.pool != inner->pool ||
           (entry_is_arena(outer) && !(inner->block.marks & MARK_ARENA));
}

static void shorten_redzone(PoolBlock *block, uint64_t limit) {
    uint64_t end = block->block.base + block->block.size;
    if (limit < end || block->redzone > limit - end)
        block->redzone = limit < end ? 0 : limit - end;
}

/* NULL when that is too deep. */
static TreeNode **level_for(PoolBlock *block) {
    TreeNode **level = pool_tree_root();
    for (int depth = 0; depth < POOL_DEPTH_LIMIT; depth++) {
        PoolEntry *outer = entry_at(*level, block->block.base);
        if (!outer || !can_hold(outer, block))
            return level;
        shorten_redzone(block, entry_end(outer));
        level = &outer->inner;
    }
    return NULL;
}

/* A block that is announced again has changed its size, and will be freed only once. */
static void make_room(TreeNode **level, PoolBlock *block) {
    uint64_t base = block->block.base;
    uint64_t end = base + block->block.size;
    PoolEntry *old = entry_at(*level, base);
    if (old && entry_is_live(old) && !entry_is_arena(old) && old->is.pool == block->pool &&
        old->is.block.base == base) {
        block->block.name = old->is.block.name;
        entry_discard(old);
        pool_find(block->pool)->unseen--;
    }
    while ((old = entry_overlapping(*level, base, end)))
        entry_discard(old);
    while ((old = (PoolEntry *)tree_at_or_after(*level, end)) &&
           old->node.key - end < block->redzone)
        if (entry_is_live(old))
            shorten_redzone(block, old->node.key);
        else
            entry_discard(old);
    old = (PoolEntry *)tree_at_or_before(*level, base);
    if (old)
        shorten_redzone(&old->is, base);
}

static bool inherit_from_cuda(PoolBlock *announced) {
    Allocation *block = &announced->block;
    Allocation outer;
    if (!allocation_containing(block->base, &outer) || outer.fate != FATE_LIVE ||
        block->base + block->size < block->base)
        return false;
    block->kind = outer.kind;
    block->context = outer.context;
    block->device = outer.device;
    block->marks |= MARK_POOLED;
    shorten_redzone(announced, outer.base + outer.size);
    return true;
}

bool pool_block_place(PoolBlock *block) {
    TreeNode **level = inherit_from_cuda(block) ? level_for(block) : NULL;
    if (!level)
        return false;
    make_room(level, block);
    block->block.serial = allocations_next_serial();
    return entry_add(block, level);
}
