#include "shim/base/mutex.h"

#include "shim/base/hot.h"
#include "shim/base/x86_64_spin.h"

#include <errno.h>
#include <linux/futex.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    SPINS = 200,
    NAP_NS = 1000000
};

static bool try_to_take(Mutex *mutex) {
    return !mutex->is_taken && !atomic_exchange(&mutex->is_taken, 1);
}

static void futex(Mutex *mutex, int operation, const struct timespec *limit) {
    int saved_errno = errno;
    syscall(SYS_futex, &mutex->is_awaited, operation, 1, limit, NULL, 0);
    errno = saved_errno;
}

/* A drop has no fence, so it can miss a sleeper that arrives in the same instant: hence the limit
 * on each sleep. One that is woken marks the mutex again, for the others. */
COLD void mutex_wait(Mutex *mutex) {
    for (int spins = 0; spins < SPINS; spins++) {
        if (try_to_take(mutex))
            return;
        spin_once();
    }
    for (mutex->is_awaited = 1; !try_to_take(mutex); mutex->is_awaited = 1)
        futex(mutex, FUTEX_WAIT_PRIVATE, &(struct timespec){.tv_nsec = NAP_NS});
}

COLD void mutex_wake(Mutex *mutex) {
    mutex->is_awaited = 0;
    futex(mutex, FUTEX_WAKE_PRIVATE, NULL);
}
