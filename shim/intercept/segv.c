#include "shim/intercept/segv.h"

#include "shim/base/lock.h"
#include "shim/base/reserve.h"
#include "shim/checks/crashes.h"
#include "shim/device/dump_setup.h"
#include "shim/emit/emit.h"
#include "shim/emit/fault_report.h"
#include "shim/emit/run.h"
#include "shim/emit/watch.h"
#include "shim/intercept/dispatch.h"
#include "shim/intercept/signals.h"
#include "shim/intercept/x86_64.h"
#include "shim/state/dump.h"
#include "shim/state/stacks.h"

#include <errno.h>
#include <signal.h>

enum {
    REPORT_STACK_SIZE = 256 * 1024
};

typedef struct {
    Crash crash;
    Call *call; /* the innermost */
} Fault;

static void explain(void *argument) {
    const Fault *fault = argument;
    /* The watcher cannot report it: this thread may hold a lock of the driver's. */
    if (fault->call && dump_ended_at())
        report_fault((GpuFault){.device = -1}, true);
    if (fault->call && dispatch_report_crash(fault->call))
        return;
    Finding *finding = check_crash(&fault->crash);
    if (!finding)
        return;
    Call *root = fault->call ? fault->call->root : NULL;
    StackId stack = root ? call_stack(root) : stack_from_fault(fault->crash.instruction);
    if (emit_finding(finding, root, stack).is_new_error)
        run_after_error();
    finding_release(finding);
}

/* The program's signal stack may be only a few kilobytes. */
static void explain_on_own_stack(Fault *fault) {
    char *stack = reserve_allocate(REPORT_STACK_SIZE);
    if (stack)
        call_on_stack(explain, fault, stack + REPORT_STACK_SIZE);
    reserve_release(stack, REPORT_STACK_SIZE);
}

static void handle(int number, siginfo_t *info, void *context) {
    int saved_errno = errno;
    bool is_fault = info->si_code > 0;
    SignalHandler *handler = signal_program_handler(number);
    Call *call = dispatch_suspend();
    Fault fault = {.call = call,
                   .crash = {.address = (uint64_t)info->si_addr,
                             .instruction = fault_instruction(context),
                             .is_write = fault_is_write(context),
                             .is_mapped = info->si_code == SEGV_ACCERR,
                             .has_handler = handler,
                             .call = call ? call->root : NULL}};
    if (is_fault && !lock_held_here() && crash_may_concern_cuda(&fault.crash))
        explain_on_own_stack(&fault);
    if (!handler) {
        if (run_owns_process())
            watch_settle(ENDING_SIGNAL);
        dumps_clean_up();
        /* A fault happens again on return; a signal that was sent must be sent again. */
        signal_step_aside(number);
        if (!is_fault)
            raise(number);
    }
    errno = saved_errno;
    if (handler)
        handler(number, info, context);
    dispatch_resume(fault.call);
}

void segv_watch(void) {
    signal_watch(SIGSEGV, handle);
}
