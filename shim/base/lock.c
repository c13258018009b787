#include "shim/base/lock.h"

#include "shim/base/hot.h"
#include "shim/base/mutex.h"
#include "shim/base/x86_64_sizes.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>

enum {
    PAUSE_NS = 20000,
    PAUSE_LIMIT = 10000
};

/* A program's ThreadSanitizer sees the library's memcpy calls, so it has to see the locks too. */
extern void __tsan_init(void) __attribute__((weak, visibility("default")));

static struct {
    _Alignas(CACHE_LINE) Mutex own;
    pthread_mutex_t for_sanitizer; /* in glibc, all zeros is PTHREAD_MUTEX_INITIALIZER */
} locks[LOCK_COUNT];

static _Thread_local volatile sig_atomic_t held;
static _Thread_local bool forking_here;
static _Thread_local int walk_depth;
static atomic_int walkers;
static atomic_bool is_forking;

HOT void lock_take(Lock lock) {
    held++;
    atomic_signal_fence(memory_order_seq_cst);
    if (UNLIKELY(__tsan_init))
        pthread_mutex_lock(&locks[lock].for_sanitizer);
    else
        mutex_take(&locks[lock].own);
}

HOT void lock_drop(Lock lock) {
    if (UNLIKELY(__tsan_init))
        pthread_mutex_unlock(&locks[lock].for_sanitizer);
    else
        mutex_drop(&locks[lock].own);
    held--;
}

bool lock_held_here(void) {
    return held != 0;
}

void lock_pretend(bool is_held) {
    held += is_held ? 1 : -1;
}

static void pause_briefly(void) {
    nanosleep(&(struct timespec){.tv_nsec = PAUSE_NS}, NULL);
}

void loader_walk_begin(void) {
    if (walk_depth++)
        return;
    walkers++;
    if (!is_forking || forking_here)
        return;
    /* Whoever gets this lock is between two forks, however fast they follow each other. */
    walkers--;
    lock_take(LOCK_FORK);
    walkers++;
    lock_drop(LOCK_FORK);
}

void loader_walk_end(void) {
    if (--walk_depth == 0)
        walkers--;
}

/* A signal handler may fork while the code that it interrupted holds a lock. The wait is bounded
 * because a walker may be stuck behind the program's own walk. */
static void before_fork(void) {
    forking_here = !held;
    if (!forking_here)
        return;
    lock_take(LOCK_FORK);
    is_forking = true;
    for (int pauses = 0; walkers > (walk_depth > 0) && pauses < PAUSE_LIMIT; pauses++)
        pause_briefly();
    for (int lock = LOCK_FORK + 1; lock < LOCK_COUNT; lock++)
        lock_take(lock);
}

static void after_fork(void) {
    if (!forking_here)
        return;
    is_forking = false;
    for (int lock = LOCK_COUNT - 1; lock >= 0; lock--)
        lock_drop(lock);
    forking_here = false;
}

static void after_fork_in_child(void) {
    after_fork();
    is_forking = false;
    walkers = walk_depth > 0;
}

void lock_watch_forks(void) {
    pthread_atfork(before_fork, after_fork, after_fork_in_child);
}
