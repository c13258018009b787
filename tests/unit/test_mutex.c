/* One thread at a time, whether the others spin or sleep, and errno stays the program's. */
#include "shim/base/mutex.h"
#include "shim/state/call_count.h"
#include "tests/unit/unit.h"

#include <errno.h>
#include <pthread.h>

enum {
    THREADS = 80, /* more than have a count of calls of their own */
    TURNS = 5000,
    LONG_TURN_US = 1500
};

static Mutex mutex;
static volatile size_t total;

static void *take_turns(void *unused) {
    for (int turn = 0; turn < TURNS; turn++) {
        errno = EDOM;
        mutex_take(&mutex);
        CHECK(errno == EDOM);
        size_t seen = total;
        if (turn == TURNS / 2)
            usleep(LONG_TURN_US);
        total = seen + 1;
        errno = ERANGE;
        mutex_drop(&mutex);
        CHECK(errno == ERANGE);
        call_count_add();
    }
    return unused;
}

int main(void) {
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, take_turns, NULL) == 0);
    for (size_t i = 0; i < THREADS; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    CHECK(total == (size_t)THREADS * TURNS);
    CHECK(call_count() == total);
    call_count_clear();
    CHECK(call_count() == 0);
    return 0;
}
