#include "shim/state/call_count.h"

#include "shim/base/hot.h"
#include "shim/base/x86_64_sizes.h"

#include <stdatomic.h>
#include <stddef.h>

enum {
    OWNER_LIMIT = 63
};

typedef struct {
    _Alignas(CACHE_LINE) _Atomic uint64_t calls;
} Counter;

/* The first threads get one each. All later ones share the last, and add to it atomically. */
static Counter counters[OWNER_LIMIT + 1];
static atomic_size_t threads;
static _Thread_local Counter *own;

static COLD Counter *choose_counter(void) {
    size_t number = threads++;
    return own = &counters[number < OWNER_LIMIT ? number : OWNER_LIMIT];
}

HOT void call_count_add(void) {
    Counter *counter = own ? own : choose_counter();
    if (counter == &counters[OWNER_LIMIT])
        counter->calls++;
    else
        atomic_store_explicit(&counter->calls, counter->calls + 1, memory_order_relaxed);
}

uint64_t call_count(void) {
    uint64_t total = 0;
    for (size_t i = 0; i <= OWNER_LIMIT; i++)
        total += counters[i].calls;
    return total;
}

void call_count_clear(void) {
    for (size_t i = 0; i <= OWNER_LIMIT; i++)
        counters[i].calls = 0;
}
