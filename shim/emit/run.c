#include "shim/emit/run.h"

#include "common/job.h"
#include "shim/base/environment.h"
#include "shim/base/lock.h"
#include "shim/base/self.h"
#include "shim/base/settings.h"
#include "shim/checks/leaks.h"
#include "shim/checks/pending.h"
#include "shim/checks/retries.h"
#include "shim/device/deep/stations.h"
#include "shim/device/dump_setup.h"
#include "shim/emit/break_at.h"
#include "shim/emit/coverage.h"
#include "shim/emit/emit.h"
#include "shim/emit/ledger.h"
#include "shim/emit/offences.h"
#include "shim/emit/paths.h"
#include "shim/emit/profile.h"
#include "shim/emit/standard_error.h"
#include "shim/emit/watch.h"
#include "shim/state/alerts.h"
#include "shim/state/allocations.h"
#include "shim/state/faults.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

static atomic_bool started, finished;
static pid_t process;
static uint64_t inherited_serial;
static bool leak_reported;

static void become_child(void) {
    watch_forget();
    stations_forget();
    offences_forget();
    if (lock_held_here())
        return;
    process = getpid();
    finished = false;
    run_count_afresh();
    inherited_serial = allocations_last_serial();
    emit_start_afresh();
    profile_clear();
    coverage_start_afresh();
    StackId stack;
    for (Finding *inherited; (inherited = pending_take(&stack));)
        finding_release(inherited);
}

/* The loader runs one initializer at a time, and the first call comes from one. */
bool run_start(void) {
    if (started)
        return !settings()->disable;
    settings_load();
    started = true;
    if (settings()->disable)
        return false;
    process = getpid();
    lock_watch_forks();
    pthread_atfork(NULL, NULL, become_child);
    standard_error_note();
    job_remember();
    paths_hand_down();
    environment_keep();
    run_greet();
    ledger_find();
    if (settings()->suppressions[0] || settings()->generate_suppressions[0]) {
        self_locate();
        emit_suppression_problems();
    }
    if (settings()->profile)
        alert_raise(ALERT_PROFILE);
    return true;
}

bool run_owns_process(void) {
    return getpid() == process;
}

static void report_leak(const Finding *finding, StackId site) {
    leak_reported |= emit_finding(finding, NULL, site).is_new_error;
}

int run_finish(int status, bool orderly) {
    if (!run_owns_process() || lock_held_here())
        return status;
    if (!atomic_exchange(&finished, true)) {
        watch_settle(ENDING_EXIT);
        dumps_clean_up();
        retries_settle(status);
        run_report_offences(false);
        run_report_pending();
        /* After a fault, every free fails. */
        if (orderly && settings()->leaks && !faults_happened())
            check_leaks(inherited_serial, report_leak);
        if (run_used_cuda())
            break_at_finish();
        if (leak_reported)
            run_after_error();
        run_summarize();
    }
    bool overrides = (status & 0xff) == 0 && emitted_error_count();
    return overrides && settings()->exit_code != OPTION_UNSET ? settings()->exit_code : status;
}
