#include "shim/base/reserve.h"

#include "shim/base/heap.h"
#include "shim/base/lock.h"

#include <stdalign.h>
#include <stdint.h>
#include <string.h>

/* Blocks are powers of two. */
enum {
    LEAST_POWER = 5,
    GREATEST_POWER = 18,
    RESERVE_SIZE = 1 << 20
};

typedef struct Spare {
    struct Spare *next;
} Spare;

static alignas(16) char reserve[RESERVE_SIZE];
static size_t used;
static Spare *spares[GREATEST_POWER + 1];

static unsigned power_for(size_t size) {
    unsigned power = LEAST_POWER;
    while ((size_t)1 << power < size)
        power++;
    return power;
}

static void *take(unsigned power) {
    size_t size = (size_t)1 << power;
    Spare *spare = spares[power];
    if (spare) {
        spares[power] = spare->next;
        return memset(spare, 0, size);
    }
    if (size > RESERVE_SIZE - used)
        return NULL;
    used += size;
    return reserve + used - size;
}

void *reserve_allocate(size_t size) {
    void *block = heap_allocate(size);
    if (block || size > (size_t)1 << GREATEST_POWER)
        return block;
    lock_take(LOCK_HEAP);
    block = take(power_for(size));
    lock_drop(LOCK_HEAP);
    return block;
}

void reserve_release(void *block, size_t size) {
    if ((uintptr_t)block - (uintptr_t)reserve >= RESERVE_SIZE) {
        heap_release(block, size);
        return;
    }
    Spare *spare = block;
    lock_take(LOCK_HEAP);
    spare->next = spares[power_for(size)];
    spares[power_for(size)] = spare;
    lock_drop(LOCK_HEAP);
}
