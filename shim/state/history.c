#include "shim/state/history.h"

#include "shim/base/heap.h"
#include "shim/base/lock.h"
#include "shim/base/settings.h"

static Allocation *ring;
static uint64_t kept_count, forgotten_epoch;
static bool forgot_recurring;

bool block_is_ordered(const Allocation *block) {
    return block->kind == MEMORY_POOL || block->kind == MEMORY_GRAPH || block->marks & MARK_POOLED;
}

bool block_recurs(const Allocation *block) {
    return block->marks & MARK_POOLED ? block->marks & MARK_CAPTURED : block->kind == MEMORY_GRAPH;
}

static void forget(const Allocation *block) {
    forgot_recurring |= block_recurs(block);
    if (forgotten_epoch < block->ended_at)
        forgotten_epoch = block->ended_at;
}

void history_keep(const Allocation *block) {
    if (!block_is_ordered(block) || settings()->mode != MODE_DEEP)
        return;
    Allocation ended = *block;
    if (ended.fate == FATE_LIVE) {
        ended.fate = FATE_FREED;
        ended.ended_at = allocations_next_epoch();
    }
    lock_take(LOCK_BUFFERS);
    if (!ring)
        ring = heap_allocate(HISTORY_LIMIT * sizeof *ring);
    Allocation *slot = ring ? &ring[kept_count++ % HISTORY_LIMIT] : &ended;
    forget(slot);
    *slot = ended;
    lock_drop(LOCK_BUFFERS);
}

/* A graph's memory outlasts the replay that allocates it, unless the graph frees it too. */
bool block_lasts(const Allocation *block, const Moment *moment) {
    if (block->fate == FATE_LIVE || block->fate == FATE_RESET)
        return block->fate == FATE_LIVE;
    if (block_recurs(block) && (moment->is_replay || !(block->marks & MARK_POOLED)))
        return true;
    return block->ended_at > (block_is_ordered(block) ? moment->ordered_epoch : moment->epoch);
}

bool history_visit(uint64_t address, const Moment *moment, HistoryVisitor *visit, void *state) {
    lock_take(LOCK_BUFFERS);
    for (size_t i = 0; i < kept_count && i < HISTORY_LIMIT; i++)
        if (address - ring[i].base < ring[i].size)
            visit(&ring[i], state);
    bool may_lack =
        forgotten_epoch > moment->ordered_epoch || (forgot_recurring && moment->is_replay);
    lock_drop(LOCK_BUFFERS);
    return !may_lack;
}
