#include "shim/intercept/dispatch.h"

#include "shim/api/driver.h"
#include "shim/base/lock.h"
#include "shim/checks/checks.h"
#include "shim/checks/cite.h"
#include "shim/checks/reason.h"
#include "shim/checks/verdict.h"
#include "shim/device/perform.h"
#include "shim/emit/emit.h"
#include "shim/emit/run.h"
#include "shim/intercept/lookups.h"
#include "shim/intercept/segv.h"
#include "shim/intercept/x86_64.h"
#include "shim/state/handles.h"
#include "shim/state/stacks.h"

#include <errno.h>

/* A later release may give a function more parameters than the table knows. */
enum {
    SPARE_WORDS = 4,
    PAGE = 4096
};

static _Thread_local Call *innermost;
static _Thread_local int program_errno;

static uint64_t forward_words(void *real, const ApiFunction *function, const uint64_t *registers,
                              const uint64_t *return_slot) {
    const uint64_t *words = return_slot + 1;
    size_t spare = (-(uint64_t)(words + function->stack_words) % PAGE) / sizeof *words;
    return forward_call(real, registers, words,
                        function->stack_words + (spare < SPARE_WORDS ? spare : SPARE_WORDS));
}

static uint32_t forward(const Call *call) {
    errno = program_errno;
    uint64_t result = forward_words(call->real, call->function, call->registers, call->return_slot);
    program_errno = errno;
    return call->operation->kind == OP_REGISTER_VARIABLE ? STATUS_SUCCESS : (uint32_t)result;
}

/* A longjmp or an exception may have left a call without telling us. */
static Call *enclosing_call(const uint64_t *return_slot) {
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

static void report_ahead(Call *call, Finding *finding) {
    cite_arguments(finding, call->root);
    call->root->reported = true;
    if (!report(call, finding).is_new_error)
        return;
    Call *suspended = dispatch_suspend();
    run_after_error();
    dispatch_resume(suspended);
}

static void conclude(Call *call) {
    Emitted emitted = {0};
    Verdict verdict = verdict_on(call);
    if (verdict == VERDICT_REPORT)
        emitted = report(call, call->finding);
    else if (verdict == VERDICT_FOLLOW_ON)
        emit_follow_on();
    verdict_remember(call, emitted.number);
    finding_release(call->finding);
    if (emitted.is_new_error)
        run_after_error();
}

static void prepare(const Call *call) {
    OperationKind kind = call->operation->kind;
    if (call == call->root && kind != OP_REGISTER_VARIABLE)
        run_note_call();
    if (call->function->layer == LAYER_DRIVER && kind != OP_GET_PROC_ADDRESS)
        driver_listen(take_log_line);
}

static void run_checked(Call *call) {
    OperationKind kind = call->operation->kind;
    if (check_before(call))
        report_ahead(call, call->finding);
    perform(call, forward);
    if (call->status == STATUS_SUCCESS && kind == OP_GET_PROC_ADDRESS)
        lookups_wrap_result(call);
    if (kind == OP_ALLOCATE)
        segv_watch();
}

/* Most calls touch no table, and a framework makes thousands of them in each step. */
static bool needs_only_status(const Binding *binding, const Call *outer) {
    return binding->leaves_tables_alone &&
           (outer || !binding->takes_handle || !handles_any_ended());
}

static void begin(Call *call, const Binding *binding, Call *outer) {
    call->self = call;
    call->function = binding->function;
    call->operation = binding->operation;
    call->real = binding->real;
    call->return_address = *call->return_slot;
    call->root = outer ? outer->root : call;
    call->status = STATUS_SUCCESS;
    call->returned = call->reported = false;
    call->stack = 0;
    call->freed_serial = 0;
    call->finding = NULL;
    call->reason[0] = '\0';
    innermost = call;
}

uint64_t dispatch(const Binding *binding, uint64_t *registers, const uint64_t *return_slot) {
    Call *outer = enclosing_call(return_slot);
    if (lock_held_here() || driver_call_is_ours() ||
        (outer && binding->function->layer == LAYER_RUNTIME))
        return forward_words(binding->real, binding->function, registers, return_slot);

    /* An initializer would clear the whole of it, which costs as much as the cheapest calls. */
    Call call;
    call.registers = registers;
    call.return_slot = return_slot;
    begin(&call, binding, outer);
    program_errno = errno;
    prepare(&call);
    if (!needs_only_status(binding, outer))
        run_checked(&call);
    else
        perform_plainly(&call, forward);
    bool is_suspect = call.status != STATUS_SUCCESS || call.finding;
    if (is_suspect)
        check_after(&call);
    innermost = outer;
    int final_errno = program_errno;
    if (is_suspect && !outer && (call.status != STATUS_SUCCESS || call.finding))
        conclude(&call);
    errno = final_errno;
    return call.status;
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
