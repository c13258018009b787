/* All of the library's locks. A thread takes them in the order listed, and calls nothing in the
 * dynamic loader while it holds one. They are whole and free in the child of a fork. */
#ifndef CUDACHECK_SHIM_BASE_LOCK_H
#define CUDACHECK_SHIM_BASE_LOCK_H

#include <stdbool.h>

typedef enum {
    LOCK_FORK,
    LOCK_WATCH,
    LOCK_COVERAGE,
    LOCK_REPORTS,
    LOCK_HELPER,
    LOCK_BINDINGS,
    LOCK_DEEP,
    LOCK_UNWRITTEN,
    LOCK_FENCES,
    LOCK_REDZONES,
    LOCK_QUARANTINE,
    LOCK_GRAPHS,
    LOCK_JOURNAL,
    LOCK_PAYLOADS,
    LOCK_PENDING,
    LOCK_HANDLES,
    LOCK_CAPTURES,
    LOCK_REWRITTEN,
    LOCK_CODE,
    LOCK_FAILURES,
    LOCK_POOLS,
    LOCK_ALLOCATIONS,
    LOCK_BUFFERS,
    LOCK_CONTEXTS,
    LOCK_STACKS,
    LOCK_IMPORTS,
    LOCK_MODULES,
    LOCK_NAMES,
    LOCK_HEAP,
    LOCK_COUNT
} Lock;

void lock_take(Lock lock);
void lock_drop(Lock lock);

/* True when this thread holds a lock, so that a signal handler or a callback must keep out. */
bool lock_held_here(void);

/* Makes that true from a call with `is_held` to the matching one without. */
void lock_pretend(bool is_held);

/* Put these around a walk of the loader's list, whose lock glibc leaves taken in a child of fork.
 * They nest, and hold up only a fork. */
void loader_walk_begin(void);
void loader_walk_end(void);

/* Call once, before any other part of the library registers a fork handler. */
void lock_watch_forks(void);

#endif
