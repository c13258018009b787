/* Threads that first unwind together get whole stacks, and libunwind keeps no descriptor. */
#include "shim/state/unwind.h"
#include "tests/unit/unit.h"

#include <dirent.h>
#include <dlfcn.h>
#include <pthread.h>

#define FRAME __attribute__((noinline))

enum {
    THREADS = 16,
    DEPTH = 5,
    CAPACITY = 32
};

static pthread_barrier_t gate;
static volatile int sink;

static size_t count_descriptors(void) {
    size_t count = 0;
    DIR *folder = opendir("/proc/self/fd");
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

static FRAME void descend(int levels) {
    uint64_t addresses[CAPACITY];
    if (levels)
        descend(levels - 1);
    else
        CHECK(unwind(addresses, CAPACITY) > DEPTH);
    sink = levels;
}

/* Past a return address that has no code, libunwind tests each address before it reads there. */
static FRAME void descend_from_nowhere(void) {
    volatile uint64_t *slot = (uint64_t *)__builtin_frame_address(0) + 1;
    uint64_t return_address = *slot;
    *slot = unreadable_address();
    descend(DEPTH);
    *slot = return_address;
}

static void *unwind_at_once(void *has_libunwind) {
    pthread_barrier_wait(&gate);
    descend(DEPTH);
    if (has_libunwind)
        descend_from_nowhere();
    return NULL;
}

int main(void) {
    size_t before = count_descriptors();
    unwind_prepare();
    void *libunwind = dlopen("libunwind.so.8", RTLD_NOW | RTLD_NOLOAD);
    pthread_t threads[THREADS];
    pthread_barrier_init(&gate, NULL, THREADS);
    for (size_t i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, unwind_at_once, libunwind) == 0);
    for (size_t i = 0; i < THREADS; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    CHECK(count_descriptors() == before);
    return 0;
}
