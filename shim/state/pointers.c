#include "shim/state/pointers.h"

#include "shim/state/per_thread.h"

#include <unistd.h>

enum {
    BIAS_LIMIT = 256,
    CACHE_BITS = 9
};

typedef struct {
    uint64_t word, context, epoch;
} Cleared;

static const PerThread CACHE = {.size = sizeof(Cleared) << CACHE_BITS};
static _Thread_local void *own_cache;

uint64_t low_host_memory_size(void) {
    uint64_t heap_end = (uint64_t)sbrk(0);
    return heap_end >> 32 || heap_end < FIXED_PROGRAM_START ? 0 : heap_end - FIXED_PROGRAM_START;
}

Target pointer_target(uint64_t word, Allocation *block) {
    bool is_known = allocation_containing(word, block);
    if (is_known && block->fate == FATE_LIVE)
        return TARGET_LIVE;
    Allocation near;
    bool is_end = allocation_containing(word - 1, &near) && near.fate == FATE_LIVE;
    if (is_end || (!(is_known && word == block->base) && allocation_from(word, &near) &&
                   near.fate == FATE_LIVE && near.base - word <= BIAS_LIMIT)) {
        *block = near;
        return TARGET_BESIDE;
    }
    return is_known ? TARGET_ENDED : TARGET_UNKNOWN;
}

static size_t place_of(uint64_t word) {
    return word * 0x9e3779b97f4a7c15 >> (64 - CACHE_BITS);
}

bool pointer_is_cleared(uint64_t word, uint64_t context) {
    const Cleared *cache = own_cache;
    const Cleared *known = cache ? &cache[place_of(word)] : NULL;
    return known && known->word == word && known->context == context &&
           known->epoch == allocations_epoch();
}

void pointer_clear(uint64_t word, uint64_t context, uint64_t epoch) {
    Cleared *cache = per_thread(&CACHE, &own_cache);
    if (cache)
        cache[place_of(word)] = (Cleared){word, context, epoch};
}
