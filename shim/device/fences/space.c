#include "shim/device/fences/space.h"

#include "shim/api/driver.h"
#include "shim/base/lock.h"
#include "shim/base/rounding.h"
#include "shim/checks/pending.h"

#include <pthread.h>

enum {
    ARENA_LIMIT = 512
};

static const uint64_t NARROWEST_GAP = UINT64_C(64) << 20;
static const uint64_t WIDEST_GAP = UINT64_C(1) << 30;
static const uint64_t ARENA_SIZE = UINT64_C(64) << 30;
/* A quarter of a process's addresses. */
static const uint64_t SPACE_LIMIT = UINT64_C(32) << 40;

/* One reservation, used from its start upwards. */
typedef struct {
    uint64_t start, size, used;
    size_t ranges;
} Arena;

/* An arena's start and size are fixed once it is counted, and are read with no lock. */
static Arena arenas[ARENA_LIMIT];
static atomic_size_t arena_count;
static size_t current;
static uint64_t reserved;
static bool inherited, has_wrapped;

static Arena *arena_around(uint64_t address) {
    for (size_t i = arena_count; i-- > 0;)
        if (address - arenas[i].start < arenas[i].size)
            return &arenas[i];
    return NULL;
}

static bool move_to_new_arena(uint64_t span, uint64_t granule) {
    uint64_t size = span > ARENA_SIZE ? span : ARENA_SIZE;
    uint64_t start;
    if (arena_count == ARENA_LIMIT || reserved + size > SPACE_LIMIT ||
        DRIVER_CALL(cuMemAddressReserve, (uint64_t)&start, size, granule) != STATUS_SUCCESS)
        return false;
    current = arena_count;
    arenas[current] = (Arena){.start = start, .size = size};
    reserved += size;
    arena_count++;
    return true;
}

static bool move_to_oldest_empty_arena(uint64_t span) {
    for (size_t step = 1; step <= arena_count; step++) {
        size_t index = (current + step) % arena_count;
        if (arenas[index].ranges || arenas[index].size < span)
            continue;
        if (!has_wrapped)
            pending_notice("MODE=guard has run out of new addresses and now reuses the oldest, so "
                           "a use of memory that was freed long ago may not fault");
        has_wrapped = true;
        arenas[index].used = 0;
        current = index;
        return true;
    }
    return false;
}

static uint64_t gap_for(uint64_t length) {
    if (length < NARROWEST_GAP)
        return NARROWEST_GAP;
    return length < WIDEST_GAP ? length : WIDEST_GAP;
}

static void note_fork(void) {
    inherited = arena_count > 0;
}

static void watch_forks(void) {
    pthread_atfork(NULL, NULL, note_fork);
}

uint64_t space_take(uint64_t length, uint64_t granule) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    uint64_t gap = round_up_to(gap_for(length), granule);
    uint64_t span = gap + length + gap;
    uint64_t start = 0;
    lock_take(LOCK_FENCES);
    if (arenas[current].size - arenas[current].used >= span || move_to_new_arena(span, granule) ||
        move_to_oldest_empty_arena(span)) {
        Arena *arena = &arenas[current];
        start = (arena->start + arena->used + gap) / granule * granule;
        arena->used += span;
        arena->ranges++;
    }
    lock_drop(LOCK_FENCES);
    return start;
}

void space_return(uint64_t start) {
    lock_take(LOCK_FENCES);
    Arena *arena = arena_around(start);
    if (arena)
        arena->ranges--;
    lock_drop(LOCK_FENCES);
}

bool space_holds(uint64_t address) {
    return arena_around(address) != NULL;
}

bool space_is_inherited(void) {
    return inherited;
}
