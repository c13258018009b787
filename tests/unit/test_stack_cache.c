/* The cache must give what unwinding gives, for paths that differ only far from the call. */
#include "shim/state/stack_cache.h"
#include "shim/state/stacks.h"
#include "shim/state/unwind.h"
#include "tests/unit/unit.h"

#include <dlfcn.h>

#define FRAME __attribute__((noinline))

enum {
    LEVELS = 8,
    CALLS = 5000
};

static size_t unwindings;
static volatile int sink;

static StackId unwind_and_count(uint64_t return_address) {
    unwindings++;
    return stack_from_return(return_address);
}

static FRAME void compare(void) {
    const uint64_t *slot = (const uint64_t *)__builtin_frame_address(0) + 1;
    StackId cached = stack_cached(slot, unwind_and_count);
    CHECK(cached && cached == stack_from_return(*slot));
}

/* Every path has the same depth and the same innermost frame. */
static FRAME void descend(int levels, uint64_t path) {
    if (!levels) {
        compare();
        sink = 0;
    } else if (path & 1) {
        sink = 1;
        descend(levels - 1, path >> 1);
        sink = 2;
    } else {
        sink = 3;
        descend(levels - 1, path >> 1);
        sink = 4;
    }
}

/* The first frame of a coroutine may have any word for a return address. */
static FRAME void start_like_a_coroutine(void) {
    volatile uint64_t *slot = (uint64_t *)__builtin_frame_address(0) + 1;
    uint64_t return_address = *slot;
    *slot = 0xdead0000beef;
    for (int i = 0; i < CALLS; i++)
        descend(1, 0);
    *slot = return_address;
}

static bool unwinder_checks_addresses(void) {
    return dlopen("libunwind.so.8", RTLD_NOW | RTLD_NOLOAD);
}

int main(void) {
    unwind_prepare();
    /* Later it becomes a loop, whose next stack is foreseen, and now and then goes another way. */
    for (int i = 0; i < 2 * CALLS; i++) {
        volatile uint64_t path =
            i > CALLS && random_below(20) ? (uint64_t)i % 5 : random_below(1 << LEVELS);
        descend(LEVELS, path);
    }
    CHECK(unwindings == 1 << LEVELS);
    unwindings = 0;
    if (unwinder_checks_addresses())
        start_like_a_coroutine();
    CHECK(unwindings <= 1);
    /* More stacks than it holds. */
    for (int i = 0; i < CALLS; i++)
        descend(2 * LEVELS, random_below(1 << 2 * LEVELS));
    return 0;
}
