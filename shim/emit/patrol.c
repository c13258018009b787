#include "shim/emit/patrol.h"

#include "shim/api/driver.h"
#include "shim/api/fault_statuses.h"
#include "shim/base/clock.h"
#include "shim/base/modules.h"
#include "shim/base/settings.h"
#include "shim/device/barrier_events.h"
#include "shim/device/callbacks.h"
#include "shim/device/own_waits.h"
#include "shim/device/redzones/redzones.h"
#include "shim/emit/fault_report.h"
#include "shim/emit/offences.h"
#include "shim/emit/run_errors.h"
#include "shim/state/captures.h"
#include "shim/state/dump.h"
#include "shim/state/faults.h"
#include "shim/state/journal.h"

enum {
    CONTEXT_LIMIT = 64,
    SURFACING_GRACE_MS = 500,
    HASTY_PATIENCE_MS = 300,
    HASTY_SETUP_PATIENCE_MS = 3000,
    WORK_PATIENCE_MS = 1000,
};

static uint64_t noticed_ms; /* when a fault that has no report yet was first seen */
static uint64_t noticed_time;
static uint64_t hang_reported_since;

/* A query would break a capture of its stream, so then nothing is known. */
static bool is_busy(void) {
    return !captures_active() && !own_wait_for_idle(0);
}

static bool enter(uint64_t context) {
    driver_relax_capture();
    return DRIVER_CALL(cuCtxSetCurrent, context) == STATUS_SUCCESS;
}

static void leave(void) {
    DRIVER_CALL(cuCtxSetCurrent, 0);
}

/* Fills in a fault that has no report yet. `busy`, unless NULL, learns whether work is running. */
static bool find_fault(GpuFault *fault, bool *busy) {
    UsedContext used[CONTEXT_LIMIT];
    size_t count = contexts_in_use(used, CONTEXT_LIMIT);
    for (size_t i = 0; i < count && !fault->status; i++) {
        if (fault_is_claimed(used[i].device) || !enter(used[i].handle))
            continue;
        if (busy && is_busy())
            *busy = true;
        uint32_t status = dump_native_status(driver_context_status());
        if (status_is_sticky(status))
            *fault = (GpuFault){status, used[i].handle, used[i].device, clock_wall_us()};
        leave();
    }
    return fault->status;
}

static void in_each_context(void (*visit)(uint64_t context)) {
    UsedContext used[CONTEXT_LIMIT];
    size_t count = contexts_in_use(used, CONTEXT_LIMIT);
    for (size_t i = 0; i < count; i++)
        if (enter(used[i].handle))
            visit(used[i].handle);
    leave();
}

static void fail_callbacks(uint64_t context) {
    uint32_t status = dump_native_status(driver_context_status());
    if (status_is_sticky(status))
        callbacks_fail(context, status);
}

/* A fault's status cuts short the wait for a dump that will not come. */
static void ask_for_status(uint64_t context) {
    (void)context;
    if (status_is_sticky(driver_context_status()))
        dump_stop_hoping();
}

static bool no_dump_is_expected(void) {
    return !dump_is_expected();
}

static void pass_barrier(uint64_t context) {
    barrier_pass(context, 0);
}

static bool dump_lacks_report(void) {
    return dump_has_begun() && !fault_is_claimed(-1);
}

static void notice(const GpuFault *fault) {
    if (noticed_ms)
        return;
    noticed_ms = clock_ms();
    noticed_time = clock_wall_us();
    run_report_offences(false);
    announce_fault(fault->context);
}

static void report(GpuFault fault, bool in_haste) {
    fault.time = noticed_ms ? noticed_time : clock_wall_us();
    run_report_offences(false);
    report_fault(fault, in_haste);
    noticed_ms = 0;
}

static void look_for_hang(void) {
    Wait wait;
    if (!wait_longer_than((uint64_t)settings()->hang_timeout * 1000, &wait) ||
        wait.since_ms == hang_reported_since || !enter(wait.context))
        return;
    int device = driver_current_device();
    bool is_stuck = wait.is_for_gpu || is_busy();
    leave();
    if (!is_stuck)
        return;
    hang_reported_since = wait.since_ms;
    run_report_offences(false);
    report_hang(&wait, device);
}

/* A call of the program gets a moment to meet the fault, so that the report can say which. */
void patrol(void) {
    GpuFault fault = {.device = -1};
    if (offences_pass_overdue())
        run_report_pending();
    if (dump_is_expected())
        in_each_context(ask_for_status);
    if (dump_lacks_report())
        notice(&fault);
    if (dump_ended_at() && callbacks_are_pending() && !dump_lacks_report() &&
        fault_reports_are_done())
        in_each_context(fail_callbacks);
    if (dump_is_in_progress() || !(journal_has_unfinished() || dump_lacks_report()))
        return;
    modules_refresh();
    if (settings()->hang_timeout > 0 && !dump_has_begun())
        look_for_hang();
    if (!find_fault(&fault, NULL)) {
        noticed_ms = dump_lacks_report() ? noticed_ms : 0;
        return;
    }
    notice(&fault);
    uint64_t since = dump_ended_at() > noticed_ms ? dump_ended_at() : noticed_ms;
    if (clock_ms() >= since + SURFACING_GRACE_MS)
        report(fault, false);
}

/* Returns whether the GPU ran out of work in time, and with no fault. */
static bool await_idle(GpuFault *fault, uint64_t end, bool in_haste) {
    for (;; pause_ms(1)) {
        bool busy = dump_lacks_report();
        if (!in_haste)
            dump_await();
        if (!dump_is_in_progress() && (find_fault(fault, &busy) || !busy))
            return !fault->status;
        if (clock_ms() > end)
            return false;
    }
}

void patrol_to_the_end(bool in_haste, bool checks_redzones) {
    GpuFault fault = {.device = -1};
    uint64_t end = clock_ms() + (in_haste ? HASTY_PATIENCE_MS : WORK_PATIENCE_MS);
    bool is_idle = false;
    modules_refresh();
    if ((journal_has_unfinished() || dump_lacks_report()) && await_idle(&fault, end, in_haste)) {
        in_each_context(pass_barrier);
        is_idle = await_idle(&fault, end, in_haste);
    }
    run_report_offences(is_idle && !captures_active());
    wait_until(no_dump_is_expected, HASTY_SETUP_PATIENCE_MS);
    if (fault.status || dump_lacks_report())
        report(fault, in_haste);
    else if (checks_redzones)
        redzones_check_at_exit();
    run_report_pending();
}
