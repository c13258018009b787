#include "shim/emit/run.h"

#include "common/option_table.h"
#include "shim/base/heap.h"
#include "shim/base/hot.h"
#include "shim/base/lock.h"
#include "shim/base/mappings.h"
#include "shim/base/self.h"
#include "shim/base/settings.h"
#include "shim/checks/leaks.h"
#include "shim/checks/pending.h"
#include "shim/checks/retries.h"
#include "shim/device/deep/stations.h"
#include "shim/device/dump_setup.h"
#include "shim/emit/answers.h"
#include "shim/emit/break_at.h"
#include "shim/emit/coverage.h"
#include "shim/emit/debugger.h"
#include "shim/emit/emit.h"
#include "shim/emit/ledger.h"
#include "shim/emit/offences.h"
#include "shim/emit/paths.h"
#include "shim/emit/profile.h"
#include "shim/emit/watch.h"
#include "shim/state/alerts.h"
#include "shim/state/allocations.h"
#include "shim/state/faults.h"
#include "shim/state/unwind.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static atomic_bool started, greeted, used_cuda, finished, said_out_of_memory;
static pid_t process;
static bool is_outermost; /* not a shell or a tool that the checked program started */
static _Atomic uint64_t calls;
static const char *_Atomic stripped_runtime;
static uint64_t inherited_serial;
static bool leak_reported;

static void print_help_line(const char *line, void *context) {
    (void)context;
    dprintf(STDERR_FILENO, "%s\n", line);
}

static void greet(void) {
    if (atomic_exchange(&greeted, true))
        return;
    for (const char *line = settings_complaints(), *end; (end = strchr(line, '\n'));
         line = end + 1) {
        Text complaint = {0};
        text_add_bytes(&complaint, line, (size_t)(end - line));
        emit_notice(text_string(&complaint));
        text_release(&complaint);
    }
    if (settings()->help)
        options_describe(SPELL_AS_VARIABLE, print_help_line, NULL);
}

static void become_child(void) {
    watch_forget();
    stations_forget();
    offences_forget();
    if (lock_held_here())
        return;
    process = getpid();
    is_outermost = false;
    used_cuda = false;
    finished = false;
    calls = 0;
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
    if (settings()->summary || settings()->help || settings_complaints()[0])
        is_outermost = !process_maps_file(getppid(), "/libcudacheck.so");
    if (is_outermost)
        greet();
    ledger_find();
    if (settings()->suppressions[0] || settings()->generate_suppressions[0]) {
        self_locate();
        emit_suppression_problems();
    }
    paths_hand_down();
    if (settings()->profile)
        alert_raise(ALERT_PROFILE);
    return true;
}

bool run_owns_process(void) {
    return getpid() == process;
}

void run_note_call(void) {
    if (!used_cuda) {
        self_locate();
        unwind_prepare();
        greet();
        if (!atomic_exchange(&used_cuda, true))
            ledger_add("start", "");
    }
    if (settings()->summary)
        atomic_fetch_add_explicit(&calls, 1, memory_order_relaxed);
    if (heap_ran_out() && !atomic_exchange(&said_out_of_memory, true))
        emit_notice("the checker ran out of memory; some allocations and handles are not checked");
}

void run_note_stripped_runtime(const char *path) {
    stripped_runtime = path;
}

static void summarize(void) {
    coverage_save(false);
    if (settings()->profile)
        profile_print();
    emit_summary(&(Coverage){calls, stripped_runtime}, used_cuda, is_outermost);
}

static int failure_status(void) {
    return settings()->exit_code == OPTION_UNSET ? EXIT_FAILURE : settings()->exit_code;
}

/* fflush(NULL) would wait for any thread that is blocked in a read. */
static void flush_unless_busy(FILE *stream) {
    if (ftrylockfile(stream) != 0)
        return;
    fflush_unlocked(stream);
    funlockfile(stream);
}

void run_after_error(void) {
    switch (settings()->on_error) {
    case ON_ERROR_EXIT:
        /* The program's exit handlers would run into the error again, or hang on it. */
        summarize();
        dumps_clean_up();
        flush_unless_busy(stdout);
        flush_unless_busy(stderr);
        syscall(SYS_exit_group, failure_status());
        break;
    case ON_ERROR_ABORT:
        summarize();
        abort();
    case ON_ERROR_TRAP:
        debugger_trap();
        break;
    case ON_ERROR_WAIT:
        debugger_wait();
        break;
    default:
        break;
    }
}

COLD void run_report_pending(void) {
    StackId stack;
    for (Finding *finding; (finding = pending_take(&stack));) {
        Emitted emitted = {0};
        if (finding->id)
            emitted = emit_finding(finding, NULL, stack);
        else
            emit_notice(text_string(&finding->message));
        finding_release(finding);
        if (emitted.is_new_error)
            run_after_error();
    }
}

COLD void run_report_offences(bool have_ended) {
    if (settings()->mode != MODE_DEEP)
        return;
    answers_own_up();
    offences_pass_all(have_ended);
    run_report_pending();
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
        if (used_cuda)
            break_at_finish();
        if (leak_reported)
            run_after_error();
        summarize();
    }
    bool overrides = (status & 0xff) == 0 && emitted_error_count();
    return overrides && settings()->exit_code != OPTION_UNSET ? settings()->exit_code : status;
}
