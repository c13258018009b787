#include "shim/state/stack_cache.h"

#include "shim/base/heap.h"
#include "shim/base/hot.h"
#include "shim/base/map.h"
#include "shim/base/peek.h"
#include "shim/base/unsanitized.h"
#include "shim/base/x86_64_sizes.h"
#include "shim/state/per_thread.h"
#include "shim/state/stack_store.h"
#include "shim/state/unwind.h"

enum {
    ENTRY_LIMIT = 2048,
    CHAIN_LIMIT = 32,
    PREFETCHED = 10 * CACHE_LINE,
    /* Learning costs many unwindings, so beyond a first allowance it takes this many calls. */
    CALLS_PER_LESSON = 64
};

typedef struct {
    const uint64_t *slot;
    uint64_t address;
} Return;

typedef struct Entry {
    struct Entry *follower; /* the one that this thread used next, the last time */
    StackId stack;          /* 0 for a stack that cannot be proven */
    uint32_t depth;
    Return returns[]; /* then the module of each */
} Entry;

/* Stacks that start alike hang off the first one's entry, by where and how they differ from it. */
typedef struct {
    Map entries;
    Entry *last, *expected;
    uint64_t calls, lessons;
} Cache;

static size_t entry_size(size_t depth) {
    return sizeof(Entry) + depth * (sizeof(Return) + sizeof(void *));
}

static const Module **modules_of(Entry *entry) {
    return (const Module **)&entry->returns[entry->depth];
}

static void clear(void *block) {
    Cache *cache = block;
    size_t cursor = 0;
    for (Entry **entry; (entry = map_next(&cache->entries, &cursor));)
        heap_release(*entry, entry_size((*entry)->depth));
    map_clear(&cache->entries);
    cache->last = cache->expected = NULL;
}

static const PerThread CACHE = {sizeof(Cache), clear};
static _Thread_local void *own_cache;

/* Inner frames first: each one that matches shows that the next slot is on this stack. */
UNSANITIZED static inline uint64_t difference(const Entry *entry) {
    const Return *end = entry->returns + entry->depth;
#pragma GCC unroll 4
    for (const Return *frame = entry->returns; frame < end; frame++)
        if (UNLIKELY(*frame->slot != frame->address))
            return (*frame->slot << 8) + (uint64_t)(frame - entry->returns) + 1;
    return 0;
}

/* Other code may have been loaded at the same addresses. */
static bool lost_code(Entry *entry) {
    for (size_t i = 0; i < entry->depth; i++)
        if (modules_of(entry)[i] && !modules_of(entry)[i]->loaded)
            return true;
    return false;
}

/* A coroutine's stack may end in a return address that leads nowhere. */
static size_t sound_depth(StackId stack) {
    size_t depth = 0;
    Frame frame;
    while (stack_frame(stack, depth, &frame) && (frame.module || host_can_read(frame.offset)))
        depth++;
    return depth;
}

/* Two unwinders may see different frames, and the proof must cover all that the stack has. */
static COLD Entry *make_entry(const uint64_t *first, StackId stack) {
    const uint64_t *slots[STACK_DEPTH_LIMIT];
    size_t sound = sound_depth(stack);
    size_t depth = unwind_slots(first, slots, sound);
    Entry *entry = heap_allocate(entry_size(depth));
    if (!entry)
        return NULL;
    Frame frame;
    bool is_proven = depth && depth == sound && !stack_frame(stack, depth + 1, &frame);
    *entry = (Entry){NULL, is_proven ? stack : 0, (uint32_t)depth};
    for (size_t i = 0; i < depth; i++) {
        entry->returns[i] = (Return){slots[i], *slots[i]};
        modules_of(entry)[i] = stack_frame(stack, i, &frame) ? frame.module : NULL;
    }
    return entry;
}

static COLD void learn(Cache *cache, uint64_t key, const uint64_t *first, StackId stack) {
    if (cache->lessons >= ENTRY_LIMIT + cache->calls / CALLS_PER_LESSON)
        return;
    cache->lessons++;
    if (cache->entries.count >= ENTRY_LIMIT) {
        clear(cache);
        return;
    }
    Entry *entry = make_entry(first, stack);
    Entry **place = entry ? map_put(&cache->entries, key) : NULL;
    if (place)
        *place = entry;
    else if (entry)
        heap_release(entry, entry_size(entry->depth));
}

/* A program goes round in loops, so what followed an entry once is likely to follow it again. */
static StackId use(Cache *cache, Entry *entry) {
    cache->last = entry;
    cache->expected = entry->follower;
    if (entry->follower && entry->follower != entry)
        for (size_t at = 0; at < PREFETCHED; at += CACHE_LINE)
            __builtin_prefetch((const char *)entry->follower + at);
    return entry->stack;
}

static HOT OUT_OF_LINE StackId search(Cache *cache, const uint64_t *slot, Unwinder *unwinder) {
    if (!cache->entries.slot_words)
        cache->entries = (Map)MAP_OF(Entry *);
    uint64_t key = hash_mix((uint64_t)slot, *slot) | 1;
    for (int length = 0; length < CHAIN_LIMIT; length++) {
        Entry **found = map_find(&cache->entries, key);
        if (!found) {
            StackId stack = unwinder(*slot);
            if (stack)
                learn(cache, key, slot, stack);
            return stack;
        }
        if (modules_lost_unwound_code() && lost_code(*found)) {
            clear(cache);
            break;
        }
        uint64_t branch = difference(*found);
        if (!branch && (*found)->stack) {
            if (cache->last)
                cache->last->follower = *found;
            return use(cache, *found);
        }
        if (!branch)
            break;
        key = hash_mix(key, branch) | 1;
    }
    return unwinder(*slot);
}

HOT StackId stack_cached(const uint64_t *slot, Unwinder *unwinder) {
    Cache *cache = per_thread(&CACHE, &own_cache);
    if (!cache)
        return unwinder(*slot);
    cache->calls++;
    Entry *expected = cache->expected;
    if (expected && expected->returns[0].slot == slot && !modules_lost_unwound_code() &&
        !difference(expected))
        return use(cache, expected);
    return search(cache, slot, unwinder);
}
