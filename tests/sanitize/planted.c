/* Bugs that `make sanitize` compiles into the library and the command, by the rules that compile
 * the rest. PLANTED_IN_LIBRARY or PLANTED_IN_COMMAND names the one to commit at the start. */
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#ifdef IN_COMMAND
#define VARIABLE "PLANTED_IN_COMMAND"
#define heap_allocate(size) malloc(size)
#define heap_release(block, size) free(block)
#else
#include "shim/base/heap.h"
#define VARIABLE "PLANTED_IN_LIBRARY"
#endif

static volatile int shared = 32;
static atomic_bool written;

static void *write_shared(void *unused) {
    shared = 1;
    atomic_store_explicit(&written, 1, memory_order_relaxed);
    return unused;
}

static void race(void) {
    pthread_t other;
    if (pthread_create(&other, NULL, write_shared, NULL) != 0)
        abort();
    while (!atomic_load_explicit(&written, memory_order_relaxed))
        continue;
    shared = 2;
    pthread_join(other, NULL);
}

static void misuse_heap(int after_release) {
    char *volatile block = heap_allocate(32);
    if (after_release)
        heap_release(block, 32);
    *(volatile char *)(block + shared - after_release) = 1;
}

__attribute__((constructor)) static void commit_bug(void) {
    const char *bug = getenv(VARIABLE);
    if (!bug)
        return;
    /* The helper does this too, but only in main. */
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    if (strcmp(bug, "race") == 0)
        race();
    else if (strcmp(bug, "signed-overflow") == 0)
        shared += INT_MAX;
    else
        misuse_heap(strcmp(bug, "use-after-release") == 0);
}
