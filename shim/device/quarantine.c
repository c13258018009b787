#include "shim/device/quarantine.h"

#include "shim/api/driver.h"
#include "shim/base/heap.h"
#include "shim/base/lock.h"
#include "shim/base/map.h"
#include "shim/base/settings.h"
#include "shim/state/captures.h"
#include "shim/state/handles.h"

#include <time.h>

/* The driver takes memory in granules, and one small block keeps a whole granule from others. */
enum {
    LARGEST_BLOCK = 1 << 20,
    BYTE_LIMIT = 4 << 20,
    BLOCK_LIMIT = 256,
    GRANULE_BITS = 21,
    GRANULE_LIMIT = 4,
    CAPTURE_PATIENCE_MS = 100,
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
static atomic_uint threads_waiting; /* for the device, on the quarantine's behalf */
static atomic_bool abandoned;

static void pause_one_ms(void) {
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}

static bool begin_waiting(void) {
    threads_waiting++;
    if (!captures_active())
        return true;
    threads_waiting--;
    return false;
}

static void end_waiting(void) {
    threads_waiting--;
}

/* A wait that is still going after this long has reached the driver before the capture. */
void quarantine_yield_to_capture(void) {
    for (int waited = 0; threads_waiting && waited < CAPTURE_PATIENCE_MS; waited++)
        pause_one_ms();
}

static Queue *queue_of(uint64_t context) {
    Queue **queue = map_put(&queues, context);
    if (queue && !*queue)
        *queue = heap_allocate(sizeof **queue);
    return queue ? *queue : NULL;
}

static bool spans_too_many_granules(const Queue *queue, uint64_t base) {
    uint64_t granules[GRANULE_LIMIT] = {base >> GRANULE_BITS};
    size_t count = 1;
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

static bool release(Allocation *block) {
    return block->fate == FATE_QUARANTINED &&
           allocation_change_fate(block, FATE_FREED, block->ended) &&
           driver_free(block->base, block->kind == MEMORY_PINNED) == STATUS_SUCCESS;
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
        !begin_waiting())
        return false;
    /* When the wait fails, the real free gives the program its own error. */
    bool taken = driver_synchronize() == STATUS_SUCCESS &&
                 allocation_change_fate(&block, FATE_QUARANTINED, block.ended);
    Held held = {block.base, block.size, block.serial};
    for (Held evicted; taken && add_or_evict(block.context, &held, &evicted);)
        release_held(&evicted);
    end_waiting();
    return taken;
}

bool quarantine_holds(uint64_t address, Allocation *block) {
    return allocation_containing(address, block) && block->fate == FATE_QUARANTINED;
}

void quarantine_release(uint64_t address) {
    Allocation block;
    if (quarantine_holds(address, &block) && !abandoned && begin_waiting()) {
        release(&block);
        end_waiting();
    }
}

static bool holds_any(uint64_t context) {
    lock_take(LOCK_QUARANTINE);
    Queue **queue = map_find(&queues, context);
    bool any = queue && *queue && (*queue)->count;
    lock_drop(LOCK_QUARANTINE);
    return any;
}

static bool stream_is_idle(uint64_t stream) {
    return driver_query_stream(stream) != STATUS_NOT_READY;
}

bool quarantine_drain(unsigned patience_ms) {
    uint64_t context = driver_current_context();
    for (unsigned waited = 0; !abandoned && holds_any(context) && begin_waiting(); waited++) {
        bool idle = stream_is_idle(STREAM_LEGACY) && streams_all(context, stream_is_idle);
        bool freed = false;
        for (Held evicted; idle && add_or_evict(context, NULL, &evicted);)
            freed |= release_held(&evicted);
        end_waiting();
        if (idle || waited >= patience_ms)
            return freed;
        pause_one_ms();
    }
    return false;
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
