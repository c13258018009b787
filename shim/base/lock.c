#include "shim/base/lock.h"

#include <pthread.h>
#include <signal.h>

/* In glibc, all zeros is PTHREAD_MUTEX_INITIALIZER. */
static struct { _Alignas(64) pthread_mutex_t mutex; } locks[LOCK_COUNT];

static _Thread_local volatile sig_atomic_t held;
static _Thread_local bool taken_for_fork;

void lock_take(Lock lock) {
    held++;
    pthread_mutex_lock(&locks[lock].mutex);
}

void lock_drop(Lock lock) {
    pthread_mutex_unlock(&locks[lock].mutex);
    held--;
}

bool lock_held_here(void) {
    return held != 0;
}

/* A signal handler may fork while the code that it interrupted holds a lock. */
static void before_fork(void) {
    taken_for_fork = !held;
    for (int lock = 0; taken_for_fork && lock < LOCK_COUNT; lock++)
        lock_take(lock);
}

static void after_fork(void) {
    for (int lock = LOCK_COUNT - 1; taken_for_fork && lock >= 0; lock--)
        lock_drop(lock);
}

void lock_watch_forks(void) {
    pthread_atfork(before_fork, after_fork, after_fork);
}
