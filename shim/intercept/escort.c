#include "shim/intercept/escort.h"

#include "shim/api/driver.h"
#include "shim/api/fault_statuses.h"
#include "shim/base/clock.h"
#include "shim/base/hot.h"
#include "shim/base/rewriting.h"
#include "shim/base/settings.h"
#include "shim/device/coverage/counts.h"
#include "shim/device/coverage/uncounted.h"
#include "shim/device/deep/patches.h"
#include "shim/device/deep/prepare.h"
#include "shim/device/deep/printf_loss.h"
#include "shim/device/deep/stations.h"
#include "shim/device/dump_setup.h"
#include "shim/device/launch_wait.h"
#include "shim/device/unwritten/unwritten.h"
#include "shim/emit/answers.h"
#include "shim/emit/break_at.h"
#include "shim/emit/debugger.h"
#include "shim/emit/fault_report.h"
#include "shim/emit/offences.h"
#include "shim/emit/run.h"
#include "shim/emit/watch.h"
#include "shim/intercept/attach.h"
#include "shim/intercept/dispatch.h"
#include "shim/intercept/signals.h"
#include "shim/state/asserts.h"
#include "shim/state/contexts.h"
#include "shim/state/dump.h"
#include "shim/state/faults.h"
#include "shim/state/journal.h"
#include "shim/state/stacks.h"

static atomic_bool torn_down_since_fault;

static bool launches(OperationKind kind) {
    return kind == OP_LAUNCH || kind == OP_LAUNCH_GRAPH;
}

COLD bool escort_meet_fault(Call *call, uint32_t status) {
    GpuFault fault = {.status = status,
                      .context = driver_current_context(),
                      .device = driver_current_device(),
                      .time = clock_wall_us()};
    if (call->status == status && !fault_is_claimed(fault.device)) {
        fault.call = call;
        fault.stack = call_stack(call);
    }
    Call *suspended = dispatch_suspend();
    run_report_offences(false);
    bool is_new = report_fault(fault, false);
    debugger_let_others_wait();
    dispatch_resume(suspended);
    return is_new;
}

/* Where a device works again after a reset, its next fault is a new one. */
static COLD void forget_fault_if_over(void) {
    int device = driver_current_device();
    if (!fault_is_claimed(device) || driver_context_status() != STATUS_SUCCESS)
        return;
    torn_down_since_fault = false;
    dump_forget();
    asserts_forget();
    fault_forget(device);
}

/* The user may call CUDA from the debugger. */
static COLD void break_if_asked(Call *call) {
    Call *suspended = dispatch_suspend();
    break_at_launch(call);
    dispatch_resume(suspended);
}

static COLD void prepare_for_first_launch(void) {
    attach_all();
    signals_watch_endings();
}

void escort_plain_launch(Call *call) {
    static atomic_bool prepared;
    if (!prepared && !atomic_exchange(&prepared, true))
        prepare_for_first_launch();
    if (torn_down_since_fault)
        forget_fault_if_over();
    call->context = contexts_note_use();
    watch_start();
}

static COLD bool options_leave_launches_plain(void) {
    return !rewriting_is_on() && !launches_are_awaited() && !settings()->break_at[0] &&
           settings()->hang_timeout <= 0;
}

bool escort_launches_are_plain(void) {
    static atomic_int answer = -1;
    if (answer < 0)
        answer = options_leave_launches_plain();
    return answer;
}

static bool abandons_work(const Call *call) {
    if (call->operation->kind == OP_DESTROY_CONTEXT)
        return journal_busy_besides(call_get(call, ROLE_HANDLE), 0);
    return journal_has_unfinished() && teardown_is_last_use(call);
}

static void prepare_for_teardown(const Call *call) {
    if (abandons_work(call))
        watch_settle(ENDING_CONTEXT);
    if (settings()->coverage[0])
        counts_before(call);
    watch_pause();
    printf_loss_before_teardown(call);
    if (stations_begin_teardown(call))
        offences_pass_all(false);
}

void escort_before(Call *call) {
    OperationKind kind = call->operation->kind;
    if (launches(kind))
        escort_plain_launch(call);
    if (launches(kind) && settings()->break_at[0])
        break_if_asked(call);
    if (kind == OP_DUMP_SETTING || kind == OP_CREATE_CONTEXT)
        dumps_yield_to(call);
    if (unwritten_is_on())
        unwritten_before(call);
    if (settings()->mode == MODE_DEEP && deep_prepare(call))
        answers_expect();
    if (settings()->hang_timeout > 0)
        wait_begin(call);
    if (call_ends_context(call))
        prepare_for_teardown(call);
    else if (kind == OP_UNLOAD_CODE && settings()->coverage[0])
        counts_before(call);
}

void escort_after(Call *call) {
    OperationKind kind = call->operation->kind;
    bool succeeded = call->status == STATUS_SUCCESS;
    uint32_t waited = succeeded && launches(kind) ? wait_for_launch(call) : STATUS_SUCCESS;
    if (settings()->hang_timeout > 0)
        wait_end(call);
    if (status_is_sticky(waited) && call->status == STATUS_SUCCESS)
        escort_meet_fault(call, waited);
    if (unwritten_is_on())
        unwritten_after(call);
    if (settings()->mode == MODE_DEEP) {
        offences_after(call);
        patches_note(call);
        printf_loss_after(call);
    }
    if (settings()->coverage[0]) {
        counts_after(call);
        uncounted_note(call);
    }
    if (kind == OP_INITIALIZE && succeeded)
        dumps_turn_on();
    if ((kind == OP_ALLOCATE || kind == OP_CREATE_CONTEXT) && succeeded)
        contexts_note_use();
    if ((kind == OP_RETAIN_DEVICE || kind == OP_RELEASE_DEVICE) && succeeded)
        contexts_count_retain((int)call_get(call, ROLE_HANDLE), kind == OP_RETAIN_DEVICE ? 1 : -1);
    if (kind == OP_DETACH_CONTEXT)
        contexts_forget_uses();
    if (call_ends_context(call)) {
        stations_finish_teardown(call);
        torn_down_since_fault = fault_is_claimed(-1);
        watch_resume();
    }
}
