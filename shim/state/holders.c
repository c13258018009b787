#include "shim/state/holders.h"

typedef struct {
    Holders *holders;
    const Moment *moment;
} Search;

static void hold(const Allocation *block, void *state) {
    const Search *search = state;
    Holders *holders = search->holders;
    if (!block_lasts(block, search->moment))
        return;
    for (Allocation *held = holders->items; held < holders->items + holders->count; held++) {
        if (held->base != block->base || held->size != block->size ||
            (held->marks ^ block->marks) & (MARK_POOLED | MARK_ARENA))
            continue;
        if (block->serial < held->serial)
            *held = *block;
        return;
    }
    if (holders->count < HOLDER_LIMIT)
        holders->items[holders->count++] = *block;
    else
        holders->may_lack_ordered = true;
}

/* The tables come first, so that a block which moves meanwhile is not missed. */
void holders_at(uint64_t address, const Moment *moment, Holders *holders) {
    Search search = {holders, moment};
    Nest nest;
    holders->count = 0;
    holders->may_lack_ordered = false;
    pool_nest_at(address, &nest);
    if (!nest.count)
        nest.count = allocation_containing(address, nest.levels);
    for (size_t i = 0; i < nest.count; i++)
        hold(&nest.levels[i], &search);
    if (!history_visit(address, moment, hold, &search))
        holders->may_lack_ordered = true;
}
