#include "shim/device/quarantine.h"

#include "shim/api/driver.h"
#include "shim/base/heap.h"
#include "shim/base/hot.h"
#include "shim/base/lock.h"
#include "shim/base/map.h"
#include "shim/base/settings.h"
#include "shim/device/own_waits.h"
#include "shim/device/redzones/redzones.h"

/* The driver takes memory in granules, and one small block keeps a whole granule from others. */
enum {
    LARGEST_BLOCK = 1 << 20,
    BYTE_LIMIT = 4 << 20,
    BLOCK_LIMIT = 256,
    GRANULE_BITS = 21,
    GRANULE_LIMIT = 4,
};

typedef struct {
    uint64_t base, size, serial;
} Held;

/* Oldest first. A block that has left by another way stays here until its turn. */
typedef struct {
    Held blocks[BLOCK_LIMIT];
    size_t first, count;
    uint64_t bytes;
} Queue;

static Map queues = MAP_OF(Queue *);
static atomic_bool abandoned;

static Queue *queue_of(uint64_t context) {
    Queue **queue = map_put(&queues, context);
    if (queue && !*queue)
        *queue = heap_allocate(sizeof **queue);
    return queue ? *queue : NULL;
}

static bool spans_too_many_granules(const Queue *queue, uint64_t base) {
    uint64_t granules[GRANULE_LIMIT] = {base >> GRANULE_BITS};
    size_t count = 1;
    const Held *newest = &queue->blocks[(queue->first + queue->count - 1) % BLOCK_LIMIT];
    if (queue->count && newest->base >> GRANULE_BITS == granules[0])
        return false;
    for (size_t i = 0; i < queue->count; i++) {
        uint64_t granule = queue->blocks[(queue->first + i) % BLOCK_LIMIT].base >> GRANULE_BITS;
        size_t known = 0;
        while (known < count && granules[known] != granule)
            known++;
        if (known == GRANULE_LIMIT)
            return true;
        granules[known] = granule;
        count += known == count;
    }
    return false;
}

static bool has_room(const Queue *queue, const Held *block) {
    return queue->count < BLOCK_LIMIT && queue->bytes + block->size <= BYTE_LIMIT &&
           !spans_too_many_granules(queue, block->base);
}

static Held pop(Queue *queue) {
    Held oldest = queue->blocks[queue->first];
    queue->first = (queue->first + 1) % BLOCK_LIMIT;
    queue->count--;
    queue->bytes -= oldest.size;
    return oldest;
}

/* Adds `block` if there is room. If not, or if it is NULL, hands out the oldest and returns true.
 */
static bool add_or_evict(uint64_t context, const Held *block, Held *evicted) {
    lock_take(LOCK_QUARANTINE);
    Queue *queue = queue_of(context);
    bool adds = queue && block && has_room(queue, block);
    bool evicts = queue && !adds && queue->count;
    if (adds) {
        queue->blocks[(queue->first + queue->count++) % BLOCK_LIMIT] = *block;
        queue->bytes += block->size;
    } else if (evicts) {
        *evicted = pop(queue);
    }
    lock_drop(LOCK_QUARANTINE);
    return evicts;
}

static bool evict_for(uint64_t context, const Held *block, Held *evicted) {
    lock_take(LOCK_QUARANTINE);
    Queue *queue = queue_of(context);
    bool evicts = queue && queue->count && !has_room(queue, block);
    if (evicts)
        *evicted = pop(queue);
    lock_drop(LOCK_QUARANTINE);
    return evicts;
}

static bool release(Allocation *block) {
    if (block->fate != FATE_QUARANTINED || !allocation_change_fate(block, FATE_FREED, block->ended))
        return false;
    redzones_release_freed(block);
    return driver_free(block->base, block->kind == MEMORY_PINNED) == STATUS_SUCCESS;
}

static bool release_held(const Held *held) {
    Allocation block;
    return allocation_containing(held->base, &block) && block.serial == held->serial &&
           release(&block);
}

static bool may_hold(const Call *call, const Allocation *block) {
    MemoryKind kind = block->kind == MEMORY_PITCHED ? MEMORY_DEVICE : block->kind;
    return (kind == MEMORY_DEVICE || kind == MEMORY_PINNED) && kind == call->operation->memory &&
           block->serial == call->freed_serial && block->size <= LARGEST_BLOCK &&
           !(block->marks & MARK_EXPORTED) && block->context &&
           block->context == driver_current_context();
}

bool quarantine_take(const Call *call) {
    Allocation block;
    if (!settings()->quarantine || abandoned || !call->freed_serial ||
        !allocation_containing(call_get(call, ROLE_POINTER), &block) || !may_hold(call, &block) ||
        !own_wait_begin())
        return false;
    Held held = {block.base, block.size, block.serial};
    Held evicted;
    /* The real free of an older block is a wait too. When the wait fails, the real free of this one
     * gives the program its own error. */
    bool waited = evict_for(block.context, &held, &evicted) && release_held(&evicted);
    bool taken = (waited || driver_synchronize() == STATUS_SUCCESS) &&
                 allocation_change_fate(&block, FATE_QUARANTINED, block.ended);
    if (taken)
        redzones_watch_freed(&block);
    while (taken && add_or_evict(block.context, &held, &evicted))
        release_held(&evicted);
    own_wait_end();
    return taken;
}

bool quarantine_holds(uint64_t address, Allocation *block) {
    return allocation_containing(address, block) && block->fate == FATE_QUARANTINED;
}

void quarantine_release(uint64_t address) {
    Allocation block;
    if (quarantine_holds(address, &block) && !abandoned && own_wait_begin()) {
        release(&block);
        own_wait_end();
    }
}

static bool holds_any(uint64_t context) {
    lock_take(LOCK_QUARANTINE);
    Queue **queue = map_find(&queues, context);
    bool any = queue && *queue && (*queue)->count;
    lock_drop(LOCK_QUARANTINE);
    return any;
}

COLD bool quarantine_drain(unsigned patience_ms) {
    uint64_t context = driver_current_context();
    if (abandoned || !holds_any(context) || !own_wait_for_idle(patience_ms) || !own_wait_begin())
        return false;
    bool freed = false;
    for (Held evicted; add_or_evict(context, NULL, &evicted);)
        freed |= release_held(&evicted);
    own_wait_end();
    return freed;
}

void quarantine_abandon(uint64_t context) {
    if (!context)
        abandoned = true;
    lock_take(LOCK_QUARANTINE);
    Queue **queue = map_find(&queues, context);
    if (queue)
        heap_release(*queue, sizeof **queue);
    map_remove(&queues, context);
    lock_drop(LOCK_QUARANTINE);
}
