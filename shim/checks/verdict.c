#include "shim/checks/verdict.h"

#include "shim/api/arguments.h"
#include "shim/base/settings.h"
#include "shim/checks/capture_breaks.h"
#include "shim/checks/cite.h"
#include "shim/checks/expected.h"
#include "shim/checks/launches.h"
#include "shim/checks/statuses.h"
#include "shim/state/failures.h"
#include "shim/state/faults.h"
#include "shim/state/stacks.h"

static bool is_old_error(const Call *call) {
    return call->operation->kind == OP_LAST_ERROR && thread_failures()->has_failed;
}

/* The fault has a report of its own. A reset does not give the device back to the process. */
static bool follows_from_fault(const Call *call) {
    return status_is_sticky(call->status) ||
           (call->status == STATUS_DEVICES_UNAVAILABLE && fault_is_claimed(-1));
}

static bool stays_quiet(Call *call) {
    if (thread_failures()->allowances > 0)
        return true;
    if (call->finding && call->finding->certainty != EXPLAINS_FAILURE)
        return false;
    return failure_is_an_answer(call) || failure_is_handled_by_caller(call);
}

static void keep_as_evidence(Call *call) {
    ThreadFailures *thread = thread_failures();
    thread->function = call->function;
    thread->status = call->status;
    thread->return_address = call->return_address;
    if (status_is_about_capture(call->status) && !failure_is_an_answer(call))
        suspect_of_breaking_capture(call);
}

/* An outage or a missing image is first met by a probe. Other statuses recur by chance. */
static void cite_evidence(const Call *call) {
    const ThreadFailures *earlier = thread_failures();
    if (!earlier->function || !call->finding->cause || status_is_about_capture(call->status) ||
        (earlier->status != call->status && !status_means_no_cuda(earlier->status)))
        return;
    Phrase label = phrase("%s had already returned %s here", function_name(earlier->function).text,
                          status_name(earlier->function, earlier->status).text);
    finding_cite(call->finding, 0, stack_of_caller(earlier->return_address), label.text);
}

static Verdict complete(Call *call, Severity severity) {
    if (!call->finding)
        call->finding =
            status_is_about_capture(call->status) ? explain_capture(call) : explain_status(call);
    if (!call->finding)
        return VERDICT_QUIET;
    if (severity != SEVERITY_ERROR)
        call->finding->severity = severity;
    else
        cite_evidence(call);
    if (!call->finding->kernel)
        call->finding->kernel = status_is_sticky(call->status) ? NULL : launched_kernel(call);
    cite_arguments(call->finding, call);
    return VERDICT_REPORT;
}

Verdict verdict_on(Call *call) {
    if (call->reported)
        return VERDICT_QUIET;
    if (call->status == STATUS_SUCCESS)
        return complete(call, SEVERITY_ERROR);
    if (!call->finding && follows_from_fault(call))
        return VERDICT_FOLLOW_ON;
    if (is_old_error(call))
        return VERDICT_QUIET;
    if (!stays_quiet(call))
        return complete(call, SEVERITY_ERROR);
    keep_as_evidence(call);
    return settings()->show_all ? complete(call, SEVERITY_WARNING) : VERDICT_QUIET;
}

void verdict_remember(Call *call, unsigned report) {
    if (report && call->finding->blamed)
        allocation_mark(call->finding->blamed, MARK_BLAMED);
    if (call->status == STATUS_SUCCESS)
        return;
    if (call->function->layer == LAYER_RUNTIME && call->status != STATUS_NOT_READY)
        thread_failures()->has_failed = true;
    if (call->operation->kind != OP_ALLOCATE || call->operation->memory == MEMORY_SYMBOL ||
        !call_get(call, ROLE_OUT))
        return;
    bool is_error = report && call->finding->severity == SEVERITY_ERROR;
    failed_allocations_add(&(FailedAllocation){.function = call->function,
                                               .slot = call_get(call, ROLE_OUT),
                                               .size = call_get(call, ROLE_SIZE),
                                               .stack = call_stack(call),
                                               .report = is_error ? report : 0});
}
