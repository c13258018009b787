#include "shim/emit/watch.h"

#include "shim/base/clock.h"
#include "shim/base/hot.h"
#include "shim/base/lock.h"
#include "shim/base/settings.h"
#include "shim/emit/coverage.h"
#include "shim/emit/debugger.h"
#include "shim/emit/emit.h"
#include "shim/emit/offences.h"
#include "shim/emit/patrol.h"
#include "shim/emit/threads.h"
#include "shim/state/alerts.h"
#include "shim/state/dump.h"
#include "shim/state/faults.h"
#include "shim/state/unwind.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    ROUND_MS = 200,
    PAUSE_PATIENCE_MS = 1000,
    ROUNDS_PER_CENSUS = 5,
    RESEND_LIMIT = 50,
    IDLE_SIGNAL_PATIENCE_MS = 500,
    SIGNAL_PATIENCE_MS = 5000,
    HANDLER_PATIENCE_MS = 2000,
    EXIT_PATIENCE_MS = DUMP_SETUP_PATIENCE_MS + DUMP_PATIENCE_MS + 10000,
};

static atomic_bool started, running, patrolling, settled_for_exit, is_dying;
static atomic_int news, pauses, signal_to_resend;
static atomic_int requested; /* an Ending, until it has been served */
static _Thread_local bool is_watcher;

void watch_wake(void) {
    thread_wake(&news);
}

static void *watch(void *unused) {
    is_watcher = true;
    pthread_setname_np(pthread_self(), "cudacheck");
    for (unsigned round = 1; round % ROUNDS_PER_CENSUS || !threads_are_all_ours(); round++) {
        thread_sleep(&news, ROUND_MS);
        int resent = atomic_exchange(&signal_to_resend, 0);
        if (resent)
            kill(getpid(), resent);
        int ending = requested;
        patrolling = true;
        bool may_look = !pauses && !alert_is_raised(ALERT_LOST_TRACK);
        if (may_look && ending)
            patrol_to_the_end(ending == ENDING_SIGNAL, ending == ENDING_EXIT);
        else if (may_look)
            patrol();
        if (ending == ENDING_SIGNAL)
            coverage_save(true);
        patrolling = false;
        atomic_compare_exchange_strong(&requested, &ending, 0);
    }
    running = false;
    return unused;
}

/* A signal handler may call exit while the code that it interrupted holds a lock. */
static void settle_for_exit(void) {
    if (lock_held_here())
        return;
    watch_settle(ENDING_EXIT);
    coverage_save(false);
    if (!atomic_exchange(&settled_for_exit, true))
        watch_pause();
}

/* Exit handlers run in reverse, so this one comes before those that shut CUDA down. One that is
 * added by a later handler, such as a destructor that launches, runs straight after it. */
static COLD void start_watching(void) {
    if (settled_for_exit && atomic_exchange(&settled_for_exit, false)) {
        watch_resume();
        atexit(settle_for_exit);
    }
    if (started || atomic_exchange(&started, true))
        return;
    running = thread_start(watch);
    if (running) {
        atexit(settle_for_exit);
        at_quick_exit(settle_for_exit);
    } else {
        emit_notice("the checker cannot start its thread; a fault is reported only if a call "
                    "returns it");
    }
}

void watch_start(void) {
    if (settled_for_exit || !started)
        start_watching();
}

static bool is_settled(void) {
    return !requested && fault_reports_are_done();
}

/* The thread that was interrupted may hold a lock of the driver's, which the watcher then needs. */
static void settle_for_signal(void) {
    is_dying = true;
    if (!wait_until(is_settled, IDLE_SIGNAL_PATIENCE_MS) &&
        (settings()->coverage[0] || dump_is_expected() || dump_has_begun() || faults_happened() ||
         offences_happened()))
        wait_until(is_settled, SIGNAL_PATIENCE_MS);
}

/* The same may be so when a handler of the program's calls exit. */
static bool is_in_the_watchers_way(void) {
    return unwind_arrival(NULL, 0) == ARRIVAL_BY_SIGNAL && !dump_is_expected() &&
           !dump_has_begun() && !faults_happened();
}

void watch_settle(Ending ending) {
    static _Thread_local bool is_signalled;
    if (ending != ENDING_SIGNAL)
        debugger_let_others_wait();
    if (!running || is_watcher)
        return;
    /* Natively the signal would have ended this thread too, before it could exit. */
    if (ending == ENDING_EXIT && is_dying && !is_signalled)
        pause_ms(IDLE_SIGNAL_PATIENCE_MS + 2 * SIGNAL_PATIENCE_MS);
    is_signalled |= ending == ENDING_SIGNAL;
    requested = ending;
    watch_wake();
    if (ending == ENDING_SIGNAL) {
        settle_for_signal();
        return;
    }
    if (!wait_until(is_settled, HANDLER_PATIENCE_MS) && is_in_the_watchers_way())
        running = false;
    else
        wait_until(is_settled, EXIT_PATIENCE_MS);
    debugger_let_others_wait();
}

bool watch_resend(int number) {
    static atomic_int times;
    if (!running || ++times > RESEND_LIMIT || atomic_exchange(&signal_to_resend, number))
        return false;
    watch_wake();
    return true;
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
    running = patrolling = is_dying = false;
    debugger_forget();
}
