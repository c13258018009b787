#include "shim/state/payloads.h"

#include "shim/api/driver.h"
#include "shim/base/lock.h"
#include "shim/base/map.h"
#include "shim/base/x86_64_sizes.h"
#include "shim/state/pointers.h"
#include "shim/state/stacks.h"

#include <stdatomic.h>
#include <string.h>

/* The scan grows with the copy, so that it stays a few percent of its cost. */
enum {
    SCAN_LEAST = 512,
    SCAN_MOST = 16384,
    SCAN_SHARE = 64,
    SCAN_TAIL = 128,
    LOOKUP_LIMIT = 16
};

static Map by_base = MAP_OF(Payload);
static atomic_bool any;

/* CUDA accepts device memory as a host source, and reading that would crash. */
static bool is_cheap_to_read(uint64_t address) {
    static _Thread_local uint64_t last_pageable, last_serial;
    if (address / HOST_PAGE == last_pageable / HOST_PAGE &&
        last_serial == allocations_last_serial())
        return true;
    last_serial = allocations_last_serial();
    last_pageable = 0;
    Allocation block;
    if (allocation_containing(address, &block) && block.fate < FATE_FREED)
        return (block.kind == MEMORY_PINNED || block.kind == MEMORY_REGISTERED) &&
               !(block.marks & MARK_UNCACHED);
    uint32_t attribute = POINTER_MEMORY_TYPE;
    uint32_t type = 0;
    void *answer = &type;
    uint32_t status =
        DRIVER_CALL(cuPointerGetAttributes, 1, (uint64_t)&attribute, (uint64_t)&answer, address);
    if (status == STATUS_SUCCESS && !type)
        last_pageable = address;
    return last_pageable;
}

/* Two words at a time and with no branch, since most data has none. It errs towards true. A
 * difference is negative where a word is in range. */
static bool may_have_host_word(uint64_t start, uint64_t size, uint64_t low_size) {
    typedef uint64_t Pair __attribute__((vector_size(16)));
    Pair pair;
    Pair signs = {0};
    for (uint64_t at = 0; at + sizeof pair <= size; at += sizeof pair) {
        memcpy(&pair, (const void *)(start + at), sizeof pair);
        Pair low = pair - FIXED_PROGRAM_START;
        signs |= (((pair >> HOST_ADDRESS_SHIFT) ^ 1) - 1) | ((low - low_size) & ~low);
    }
    return (signs[0] | signs[1]) >> 63 || size % sizeof pair;
}

/* Offsets are from the start of the copy. */
static void scan_part(Payload *found, uint64_t source, uint64_t from, uint64_t to) {
    uint64_t low_size = low_host_memory_size();
    if (!may_have_host_word(source + from, to - from, low_size))
        return;
    Allocation block = {0};
    size_t lookups = 0;
    for (uint64_t at = from; at < to && found->count < PAYLOAD_WORD_LIMIT; at += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, (const void *)(source + at), sizeof word);
        if (!word_looks_like_host_address(word, low_size) || word - block.base <= block.size)
            continue;
        if (!allocation_containing(word, &block)) {
            block = (Allocation){0};
            found->words[found->count++] = (CarriedWord){at, word};
        }
        if (++lookups == LOOKUP_LIMIT)
            return;
    }
}

/* A large struct may keep its pointers behind an array. */
static void scan(Payload *found, uint64_t source, uint64_t size) {
    size -= size % sizeof(uint64_t);
    uint64_t head = SCAN_LEAST + size / SCAN_SHARE / SCAN_TAIL * SCAN_TAIL;
    head = head < SCAN_MOST ? head : SCAN_MOST;
    scan_part(found, source, 0, head + SCAN_TAIL < size ? head : size);
    if (head + SCAN_TAIL < size)
        scan_part(found, source, size - SCAN_TAIL, size);
}

static Payload *open_payload(const Allocation *block) {
    if (by_base.count >= PAYLOAD_LIMIT)
        map_clear(&by_base);
    Payload *payload = map_put(&by_base, block->base);
    if (payload)
        *payload = (Payload){block->base, block->serial, block->kind == MEMORY_SYMBOL};
    return payload;
}

/* A deep copy is a shallow one whose pointers are then overwritten. */
static void store(const Allocation *block, uint64_t offset, uint64_t size, const Payload *found) {
    lock_take(LOCK_PAYLOADS);
    Payload *payload = map_find(&by_base, block->base);
    if (payload ? payload->serial != block->serial : found->count)
        payload = open_payload(block);
    if (payload) {
        size_t kept = 0;
        for (size_t i = 0; i < payload->count; i++)
            if (payload->words[i].offset - offset >= size)
                payload->words[kept++] = payload->words[i];
        for (size_t i = 0; i < found->count && kept < PAYLOAD_WORD_LIMIT; i++) {
            payload->words[kept] = found->words[i];
            payload->words[kept++].offset += offset;
        }
        payload->count = kept;
        if (!kept)
            map_remove(&by_base, block->base);
    }
    atomic_store_explicit(&any, by_base.count, memory_order_relaxed);
    lock_drop(LOCK_PAYLOADS);
}

void payloads_record(Call *call, const Transfer *transfer) {
    const Side *to = &transfer->sides[0];
    const Side *from = &transfer->sides[1];
    if (!to->present || to->claim == CLAIM_HOST || !transfer->height || !transfer->depth)
        return;
    Payload found;
    found.count = 0;
    if (from->present && from->claim != CLAIM_DEVICE && transfer->width >= sizeof(uint64_t) &&
        is_cheap_to_read(from->address + from->offset))
        scan(&found, from->address + from->offset, transfer->width);
    Allocation block;
    if ((!found.count && !any) || !allocation_containing(to->address, &block) ||
        block.fate != FATE_LIVE)
        return;
    for (size_t i = 0; i < found.count; i++)
        found.words[i].copied = call_stack(call);
    store(&block, to->address + to->offset - block.base, transfer_reach(transfer, to) - to->offset,
          &found);
}

static bool copy_and_unlock(const Payload *payload, Payload *found) {
    if (payload)
        *found = *payload;
    lock_drop(LOCK_PAYLOADS);
    return payload;
}

bool payload_of(const Allocation *block, Payload *found) {
    lock_take(LOCK_PAYLOADS);
    return copy_and_unlock(map_find(&by_base, block->base), found) &&
           found->serial == block->serial;
}

bool payload_of_next_symbol(size_t *cursor, Payload *found) {
    lock_take(LOCK_PAYLOADS);
    const Payload *payload = map_next(&by_base, cursor);
    while (payload && !payload->is_symbol)
        payload = map_next(&by_base, cursor);
    return copy_and_unlock(payload, found);
}
