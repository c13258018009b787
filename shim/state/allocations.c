#include "shim/state/allocations.h"

#include "shim/base/lock.h"
#include "shim/base/map.h"
#include "shim/base/sorted_map.h"
#include "shim/state/history.h"
#include "shim/state/per_thread.h"
#include "shim/state/regions.h"

#include <stdatomic.h>

enum {
    CACHE_BITS = 7
};

_Static_assert(sizeof(Allocation) == 64 && offsetof(Allocation, base) == 0,
               "a block is a sorted map's record, and fills one cache line");

typedef struct {
    uint64_t ended_at, base;
} Ending;

/* What a thread last found at or before an address; a size of 0 is nothing. */
typedef struct {
    uint64_t address, version;
    Allocation allocation;
} Found;

static const PerThread CACHE = {.size = sizeof(Found) << CACHE_BITS};
static _Thread_local void *own_cache;
static _Atomic uint64_t version = 1;
static SortedMap blocks = SORTED_MAP_OF(Allocation);
static SortedMap endings = SORTED_MAP_OF(Ending);
static Map symbol_codes = MAP_OF(uint64_t); /* by base */

static void lock_to_change(void) {
    lock_take(LOCK_ALLOCATIONS);
    atomic_store_explicit(&version, version + 1, memory_order_release);
}

static bool has_ended(const Allocation *block) {
    return block->fate == FATE_FREED || block->fate == FATE_RESET;
}

static void leave_endings(const Allocation *block) {
    if (has_ended(block))
        sorted_remove(&endings, block->ended_at);
}

/* For a block that is about to be removed or overwritten. */
static void let_go(const Allocation *block) {
    history_keep(block);
    leave_endings(block);
    if (block->kind == MEMORY_SYMBOL)
        map_remove(&symbol_codes, block->base);
}

static void discard(const Allocation *block) {
    let_go(block);
    sorted_remove(&blocks, block->base);
}

static void set_fate(Allocation *block, Fate fate, StackId stack) {
    leave_endings(block);
    if (block->fate == FATE_LIVE)
        block->ended_at = allocations_next_epoch();
    block->fate = fate;
    block->ended = fate == FATE_LIVE ? 0 : stack;
    Ending *ending = has_ended(block) ? sorted_add(&endings, block->ended_at) : NULL;
    if (ending)
        ending->base = block->base;
}

/* Blocks move when one is discarded, so this comes last. */
static void unlock_after_endings(void) {
    while (endings.count > ENDED_LIMIT) {
        const Ending *oldest = sorted_at_or_after(&endings, 0);
        discard(sorted_find(&blocks, oldest->base));
    }
    lock_drop(LOCK_ALLOCATIONS);
}

/* The last block that has a byte in [first, last]. */
static Allocation *overlapping(uint64_t first, uint64_t last) {
    Allocation *block = sorted_at_or_before(&blocks, last);
    return block && block->base + (block->size - 1) >= first ? block : NULL;
}

static Allocation *block_of(const Allocation *copy) {
    Allocation *block = sorted_find(&blocks, copy->base);
    return block && block->serial == copy->serial ? block : NULL;
}

/* Displaces all in the range, and returns the place for a block there. CUDA mostly hands out the
 * address of an earlier block, whose place then serves. */
static Allocation *clear_place(uint64_t base, uint64_t last, uint8_t *marks) {
    for (Allocation *old; (old = overlapping(base, last)); discard(old)) {
        if (old->fate == FATE_LIVE)
            *marks |= MARK_OVERLAID;
        if (old->base == base) {
            let_go(old);
            return old;
        }
    }
    return sorted_add(&blocks, base);
}

void allocations_add(const Allocation *allocation) {
    uint64_t last = allocation->base + allocation->size - 1;
    if (!allocation->size || last < allocation->base || last == UINT64_MAX)
        return;
    uint8_t marks = allocation->marks;
    regions_add(allocation->base, last);
    lock_to_change();
    Allocation *block = clear_place(allocation->base, last, &marks);
    if (block) {
        *block = *allocation;
        block->serial = allocations_next_serial();
        block->fate = FATE_LIVE;
        block->marks = marks;
    }
    lock_drop(LOCK_ALLOCATIONS);
}

void allocation_set_code(uint64_t base, uint64_t code) {
    lock_take(LOCK_ALLOCATIONS);
    const Allocation *block = sorted_find(&blocks, base);
    uint64_t *owner = block && block->kind == MEMORY_SYMBOL ? map_put(&symbol_codes, base) : NULL;
    if (owner)
        *owner = code;
    lock_drop(LOCK_ALLOCATIONS);
}

static bool holds(const Allocation *allocation, uint64_t address) {
    return address - allocation->base < allocation->size;
}

/* A copy asks about each of its pointers several times, and a loop of launches for ever. */
static const Allocation *look_up(uint64_t address, Found *spare) {
    Found *cache = per_thread(&CACHE, &own_cache);
    Found *found = cache ? &cache[hash_index(address >> 9, CACHE_BITS)] : spare;
    if (cache && found->version == version &&
        (found->address == address || holds(&found->allocation, address)))
        return &found->allocation;
    lock_take(LOCK_ALLOCATIONS);
    const Allocation *block = sorted_at_or_before(&blocks, address);
    found->address = address;
    found->version = version;
    found->allocation = block ? *block : (Allocation){0};
    lock_drop(LOCK_ALLOCATIONS);
    return &found->allocation;
}

bool allocation_containing(uint64_t address, Allocation *found) {
    Found spare;
    const Allocation *allocation = regions_may_hold(address) ? look_up(address, &spare) : NULL;
    if (!allocation || !holds(allocation, address))
        return false;
    *found = *allocation;
    return true;
}

bool allocation_live_at(uint64_t base, Allocation *found) {
    return allocation_containing(base, found) && found->base == base && found->fate == FATE_LIVE;
}

bool allocation_up_to(uint64_t address, Allocation *found) {
    Found spare;
    const Allocation *allocation = look_up(address, &spare);
    if (allocation->size)
        *found = *allocation;
    return allocation->size;
}

bool allocation_from(uint64_t address, Allocation *found) {
    lock_take(LOCK_ALLOCATIONS);
    const Allocation *block = sorted_at_or_after(&blocks, address);
    if (block)
        *found = *block;
    lock_drop(LOCK_ALLOCATIONS);
    return block;
}

void allocations_visit(AllocationVisitor *visit, void *state) {
    lock_take(LOCK_ALLOCATIONS);
    for (const Allocation *block = NULL; (block = sorted_next(&blocks, block));)
        visit(block, state);
    lock_drop(LOCK_ALLOCATIONS);
}

bool allocation_change_fate(Allocation *allocation, Fate fate, StackId stack) {
    lock_to_change();
    Allocation *block = block_of(allocation);
    bool changes = block && block->fate == allocation->fate;
    if (changes) {
        set_fate(block, fate, stack);
        *allocation = *block;
    }
    unlock_after_endings();
    return changes;
}

void allocation_forget(const Allocation *allocation) {
    lock_to_change();
    const Allocation *block = block_of(allocation);
    if (block)
        discard(block);
    lock_drop(LOCK_ALLOCATIONS);
}

void allocation_mark(uint64_t address, unsigned mark) {
    lock_to_change();
    Allocation *block = overlapping(address, address);
    if (block)
        block->marks |= mark;
    lock_drop(LOCK_ALLOCATIONS);
}

void allocation_mark_reached(uint64_t address, int device) {
    lock_to_change();
    Allocation *block = overlapping(address, address);
    if (block)
        block->reached_by |= 1U << device;
    lock_drop(LOCK_ALLOCATIONS);
}

void allocations_forget_reach(void) {
    lock_to_change();
    for (Allocation *block = NULL; (block = sorted_next(&blocks, block));)
        block->reached_by = 0;
    allocations_next_epoch();
    lock_drop(LOCK_ALLOCATIONS);
}

void allocation_rename(uint64_t address, const char *name) {
    lock_to_change();
    Allocation *block = overlapping(address, address);
    if (block)
        block->name = name;
    lock_drop(LOCK_ALLOCATIONS);
}

void allocations_reset(const Teardown *teardown) {
    lock_to_change();
    for (Allocation *block = NULL; (block = sorted_next(&blocks, block));) {
        if (block->kind == MEMORY_POOL || block->kind == MEMORY_GRAPH ||
            block->kind == MEMORY_VMM || !teardown_takes(teardown, block->context, block->device))
            continue;
        if (block->fate == FATE_LIVE)
            set_fate(block, FATE_RESET, teardown->stack);
        else if (block->fate == FATE_QUARANTINED)
            set_fate(block, FATE_FREED, block->ended);
    }
    unlock_after_endings();
}

void allocations_unload(uint64_t code, StackId stack) {
    lock_to_change();
    size_t cursor = 0;
    for (const uint64_t *owner; (owner = map_next(&symbol_codes, &cursor));) {
        Allocation *block = *owner == code ? sorted_find(&blocks, map_key_of(owner)) : NULL;
        if (block && block->fate == FATE_LIVE)
            set_fate(block, FATE_FREED, stack);
    }
    unlock_after_endings();
}

bool memory_is_device_only(MemoryKind kind) {
    return kind != MEMORY_PINNED && kind != MEMORY_REGISTERED && kind != MEMORY_MANAGED;
}
