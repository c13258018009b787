/* A mutex for sections of some nanoseconds, which may now and then be held for long.
 *
 * glibc's sleeps at once when it is taken, and needs a second atomic operation to be dropped. Zeros
 * are a free one. */
#ifndef CUDACHECK_SHIM_BASE_MUTEX_H
#define CUDACHECK_SHIM_BASE_MUTEX_H

#include <stdatomic.h>

typedef struct {
    atomic_int is_taken;
    atomic_int is_awaited; /* by a sleeper */
} Mutex;

void mutex_wait(Mutex *mutex);
void mutex_wake(Mutex *mutex);

/* Neither changes errno. */
static inline void mutex_take(Mutex *mutex) {
    if (atomic_exchange_explicit(&mutex->is_taken, 1, memory_order_acquire))
        mutex_wait(mutex);
}

static inline void mutex_drop(Mutex *mutex) {
    atomic_store_explicit(&mutex->is_taken, 0, memory_order_release);
    atomic_signal_fence(memory_order_seq_cst);
    if (atomic_load_explicit(&mutex->is_awaited, memory_order_relaxed))
        mutex_wake(mutex);
}

#endif
