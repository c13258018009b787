#include "shim/intercept/dispatch.h"

#include "shim/api/driver.h"
#include "shim/api/fault_statuses.h"
#include "shim/base/clock.h"
#include "shim/base/hot.h"
#include "shim/base/lock.h"
#include "shim/base/settings.h"
#include "shim/checks/checks.h"
#include "shim/checks/cite.h"
#include "shim/checks/reason.h"
#include "shim/checks/verdict.h"
#include "shim/device/dump_effects.h"
#include "shim/device/halt.h"
#include "shim/device/perform.h"
#include "shim/emit/emit.h"
#include "shim/emit/profile.h"
#include "shim/emit/run.h"
#include "shim/intercept/escort.h"
#include "shim/intercept/forwarding.h"
#include "shim/intercept/lookups.h"
#include "shim/intercept/reentry.h"
#include "shim/intercept/segv.h"
#include "shim/state/alerts.h"
#include "shim/state/call_count.h"
#include "shim/state/handles.h"
#include "shim/state/python/backward.h"
#include "shim/state/stacks.h"

#include <errno.h>

static _Thread_local Call *innermost;

static atomic_bool settled[2]; /* by layer: its first call has been prepared for */
static atomic_bool counting;

/* A longjmp or an exception may have left a call without telling us. */
static inline Call *enclosing_call(const uint64_t *return_slot) {
    Call *call = innermost;
    bool intact = (const void *)call > (const void *)return_slot && call->self == call &&
                  *call->return_slot == call->return_address;
    return intact ? call : NULL;
}

static void take_log_line(void *context, int level, char *message, size_t length) {
    (void)context;
    (void)level;
    Call *call = enclosing_call(__builtin_frame_address(0));
    if (call && !call->returned && !driver_call_is_ours())
        reason_consider(call, message, length);
}

static Emitted report(Call *call, Finding *finding) {
    return emit_finding(finding, call->root, call_stack(call));
}

static COLD void report_ahead(Call *call, Finding *finding) {
    cite_arguments(finding, call->root);
    call->root->reported = true;
    Emitted emitted = report(call, finding);
    call->root->report = emitted.number;
    if (!emitted.is_new_error)
        return;
    Call *suspended = dispatch_suspend();
    run_after_error();
    dispatch_resume(suspended);
}

static COLD void conclude(Call *call) {
    Emitted emitted = {0};
    innermost = call; /* for a signal handler to see */
    bool met_fault = status_is_sticky(call->status) && escort_meet_fault(call, call->status);
    Verdict verdict = verdict_on(call);
    if (verdict == VERDICT_REPORT)
        emitted = report(call, call->finding);
    else if (verdict == VERDICT_FOLLOW_ON && !met_fault)
        emit_follow_on();
    verdict_remember(call, emitted.number);
    innermost = NULL;
    finding_release(call->finding);
    if (emitted.is_new_error)
        run_after_error();
}

static bool is_reentered(void) {
    return lock_held_here() || driver_call_is_ours();
}

static HOT void prepare(const Call *call) {
    OperationKind kind = call->operation->kind;
    Layer layer = call->function->layer;
    if (kind == OP_REGISTER_VARIABLE)
        return;
    if (call == call->root)
        run_note_call();
    if (kind == OP_GET_PROC_ADDRESS)
        return;
    if (layer == LAYER_DRIVER)
        driver_listen(take_log_line);
    if (!settled[layer]) {
        counting = settings()->summary;
        settled[layer] = true;
    }
}

static HOT uint32_t finish(Call *call, Call *outer) {
    if (call->status != STATUS_SUCCESS || call->finding)
        check_after(call);
    innermost = outer;
    int final_errno = forwarding_kept_errno();
    if (!outer && (call->status != STATUS_SUCCESS || call->finding))
        conclude(call);
    if (!outer && alert_is_raised(ALERT_FAULT))
        call->status = halt_status_for_program(call);
    if (!outer && alert_is_raised(ALERT_PENDING))
        run_report_pending();
    errno = final_errno;
    return call->status;
}

/* An initializer would clear the whole of `reason`. */
static inline void begin(Call *call, const Binding *binding, uint64_t *registers,
                         const uint64_t *return_slot, Call *outer) {
    call->self = call;
    call->function = binding->function;
    call->operation = binding->operation;
    call->real = binding->real;
    call->registers = registers;
    call->return_slot = return_slot;
    call->return_address = *return_slot;
    call->root = outer ? outer->root : call;
    call->status = STATUS_SUCCESS;
    call->per_thread = binding->per_thread;
    call->returned = call->reported = false;
    call->report = 0;
    call->context = 0;
    call->stack = 0;
    call->freed_serial = 0;
    call->finding = NULL;
    call->reason[0] = '\0';
}

static HOT OUT_OF_LINE uint64_t run_in_full(const Binding *binding, uint64_t *registers,
                                            const uint64_t *return_slot, Call *outer) {
    if (is_reentered() || alert_is_raised(ALERT_LOST_TRACK))
        return reentry_forward(binding, registers, return_slot, outer);
    Call call;
    begin(&call, binding, registers, return_slot, outer);
    uint64_t start = alert_is_raised(ALERT_PROFILE) ? clock_ns() : 0;
    OperationKind kind = call.operation->kind;
    if (binding->may_start_backward)
        backward_may_start();
    innermost = &call;
    forwarding_keep_errno();
    prepare(&call);
    if (check_before(&call))
        report_ahead(&call, call.finding);
    if (binding->layer == LAYER_DRIVER)
        escort_before(&call);
    perform(&call, forward);
    if (binding->layer == LAYER_DRIVER)
        escort_after(&call);
    if (call.status == STATUS_SUCCESS && kind == OP_GET_PROC_ADDRESS)
        lookups_wrap_result(&call);
    if (kind == OP_ALLOCATE)
        segv_watch();
    uint32_t status = finish(&call, outer);
    if (start) {
        int final_errno = errno;
        profile_count(&call, clock_ns() - start);
        errno = final_errno;
    }
    return status;
}

/* What run_in_full does for a launch in the driver, when no option adds to it. */
static ONE_FRAME uint64_t run_launch(const Binding *binding, uint64_t *registers,
                                     const uint64_t *return_slot, Call *outer) {
    if (UNLIKELY(is_reentered() || !escort_launches_are_plain()))
        return run_in_full(binding, registers, return_slot, outer);
    Call call;
    begin(&call, binding, registers, return_slot, outer);
    innermost = &call;
    forwarding_keep_errno();
    prepare(&call);
    if (check_before_launch(&call))
        report_ahead(&call, call.finding);
    escort_plain_launch(&call);
    perform(&call, forward);
    return finish(&call, outer);
}

static COLD void prepare_routine(const Call *call) {
    int saved_errno = errno;
    if (!is_reentered())
        prepare(call);
    errno = saved_errno;
}

static COLD uint32_t finish_routine(Call *call, Call *outer) {
    if (is_reentered()) {
        innermost = outer;
        return call->status;
    }
    forwarding_keep_errno();
    if (alert_is_raised(ALERT_FAULT))
        call->status = status_without_dump(call, call->status);
    perform_finish(call, forward);
    return finish(call, outer);
}

/* A framework makes ten thousand calls in a step, nearly all routine, and evicts our code from the
 * caches in between. So a routine call that succeeds stays within this function. */
static ONE_FRAME uint64_t run_routine(const Binding *binding, uint64_t *registers,
                                      const uint64_t *return_slot, Call *outer) {
    Call call;
    begin(&call, binding, registers, return_slot, outer);
    if (binding->may_start_backward)
        backward_may_start();
    if (UNLIKELY(!settled[binding->layer]))
        prepare_routine(&call);
    else if (counting && !outer)
        call_count_add();
    innermost = &call;
    call.status = (uint32_t)forward_bare(binding, registers, return_slot);
    if (UNLIKELY(call.status != STATUS_SUCCESS || call.finding || alerts_any()))
        return finish_routine(&call, outer);
    innermost = outer;
    return STATUS_SUCCESS;
}

/* The runtime deals with the answer, and what the driver logs here explains no later failure. */
static ONE_FRAME uint64_t run_question(const Binding *binding, const uint64_t *registers,
                                       const uint64_t *return_slot, Call *outer) {
    char first_of_reason = outer->reason[0];
    uint64_t status = forward_bare(binding, registers, return_slot);
    outer->reason[0] = first_of_reason;
    return status;
}

static OUT_OF_LINE uint64_t run_as_it_arrived(const Binding *binding, uint64_t *registers,
                                              const uint64_t *return_slot, const Call *outer) {
    Arrival arrival = reentry_arrival(outer);
    if (arrival == ARRIVAL_AFTER_JUMP)
        return run_in_full(binding, registers, return_slot, NULL);
    if (arrival == ARRIVAL_BY_SIGNAL)
        return reentry_forward(binding, registers, return_slot, outer);
    return forward_bare(binding, registers, return_slot);
}

/* The runtime calls itself, or a signal handler has interrupted or left `outer`. It does the first
 * at each launch, which leaves the tables to the driver's layer and so is spared the question. */
static inline uint64_t run_within(const Binding *binding, uint64_t *registers,
                                  const uint64_t *return_slot, const Call *outer) {
    if (UNLIKELY(!binding->leaves_tables_alone))
        return run_as_it_arrived(binding, registers, return_slot, outer);
    return forward_bare(binding, registers, return_slot);
}

static inline bool may_use_ended_handle(const Binding *binding, const uint64_t *registers,
                                        const uint64_t *return_slot) {
    if (binding->handle_word == NO_HANDLE || !handles_any_ended())
        return false;
    return binding->handle_word == OTHER_HANDLES ||
           *argument_word(registers, return_slot, binding->handle_word) > STREAM_PER_THREAD;
}

HOT uint64_t dispatch(const Binding *binding, uint64_t *registers, const uint64_t *return_slot) {
    Call *outer = enclosing_call(return_slot);
    if (outer && binding->layer == LAYER_RUNTIME)
        return run_within(binding, registers, return_slot, outer);
    if (UNLIKELY(alerts_any()))
        return run_in_full(binding, registers, return_slot, outer);
    if (outer && binding->asks_for_context)
        return run_question(binding, registers, return_slot, outer);
    if (binding->leaves_tables_alone &&
        (outer || !may_use_ended_handle(binding, registers, return_slot)))
        return run_routine(binding, registers, return_slot, outer);
    if (binding->operation->kind == OP_LAUNCH && binding->layer == LAYER_DRIVER)
        return run_launch(binding, registers, return_slot, outer);
    return run_in_full(binding, registers, return_slot, outer);
}

Call *dispatch_suspend(void) {
    Call *call = innermost && innermost->self == innermost ? innermost : NULL;
    innermost = NULL;
    return call;
}

void dispatch_resume(Call *call) {
    innermost = call;
}

bool dispatch_report_crash(Call *call) {
    Finding *finding = call->finding ? call->finding : call->root->finding;
    if (finding && !call->root->reported)
        report_ahead(call, finding);
    return call->root->reported;
}
