#include "shim/emit/watch.h"

#include "shim/base/clock.h"
#include "shim/emit/emit.h"
#include "shim/emit/patrol.h"
#include "shim/state/dump.h"
#include "shim/state/faults.h"

#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    ROUND_MS = 200,
    PAUSE_PATIENCE_MS = 1000,
    SIGNAL_PATIENCE_MS = 5000,
    EXIT_PATIENCE_MS = DUMP_PATIENCE_MS + 10000,
};

static atomic_bool started, running, patrolling;
static atomic_int news, pauses;
static atomic_int requested; /* an Ending, until it has been served */
static _Thread_local bool is_watcher;

void watch_wake(void) {
    news = 1;
    syscall(SYS_futex, &news, FUTEX_WAKE_PRIVATE, 1);
}

static void *watch(void *unused) {
    is_watcher = true;
    pthread_setname_np(pthread_self(), "cudacheck");
    for (;;) {
        syscall(SYS_futex, &news, FUTEX_WAIT_PRIVATE, 0,
                &(struct timespec){0, ROUND_MS * 1000000L});
        news = 0;
        int ending = requested;
        patrolling = true;
        if (!pauses && ending)
            patrol_to_the_end(ending == ENDING_SIGNAL, ending == ENDING_EXIT);
        else if (!pauses)
            patrol();
        patrolling = false;
        atomic_compare_exchange_strong(&requested, &ending, 0);
    }
    return unused;
}

/* The program's signals are for its own threads. */
static bool start_thread(void) {
    sigset_t blocked;
    sigset_t saved;
    pthread_attr_t attributes;
    pthread_t thread;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGTRAP);
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_sigmask(SIG_SETMASK, &blocked, &saved);
    bool made = pthread_create(&thread, &attributes, watch, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
    pthread_attr_destroy(&attributes);
    return made;
}

static void settle_for_exit(void) {
    watch_settle(ENDING_EXIT);
    watch_pause();
}

/* Exit handlers run in reverse, so this one comes before those that shut CUDA down. */
void watch_start(void) {
    if (started || atomic_exchange(&started, true))
        return;
    running = start_thread();
    if (running)
        atexit(settle_for_exit);
    else
        emit_notice("the checker cannot start its thread; a fault is reported only if a call "
                    "returns it");
}

static bool is_settled(void) {
    return !requested && fault_reports_are_done();
}

void watch_settle(Ending ending) {
    if (!running || is_watcher)
        return;
    requested = ending;
    watch_wake();
    wait_until(is_settled, ending == ENDING_SIGNAL ? SIGNAL_PATIENCE_MS : EXIT_PATIENCE_MS);
}

static bool is_resting(void) {
    return !patrolling || is_watcher;
}

void watch_pause(void) {
    pauses++;
    wait_until(is_resting, PAUSE_PATIENCE_MS);
}

void watch_resume(void) {
    pauses--;
}

void watch_forget(void) {
    running = patrolling = false;
}
