/* A block of the heap for each thread, for what is too large for thread-local storage. */
#ifndef CUDACHECK_SHIM_STATE_PER_THREAD_H
#define CUDACHECK_SHIM_STATE_PER_THREAD_H

#include <stddef.h>

typedef struct {
    size_t size;
    void (*clear)(void *block); /* runs as the thread ends; may be NULL */
} PerThread;

void *per_thread_create(const PerThread *kind, void **slot);

/* `slot` is a thread-local variable. The block starts zeroed; NULL when memory has run out. */
static inline void *per_thread(const PerThread *kind, void **slot) {
    return *slot ? *slot : per_thread_create(kind, slot);
}

#endif
