#include "shim/intercept/segv.h"

#include "shim/base/heap.h"
#include "shim/base/linker.h"
#include "shim/base/lock.h"
#include "shim/checks/crashes.h"
#include "shim/emit/emit.h"
#include "shim/emit/run.h"
#include "shim/intercept/dispatch.h"
#include "shim/intercept/export.h"
#include "shim/intercept/x86_64.h"
#include "shim/state/stacks.h"

#include <errno.h>
#include <signal.h>

enum {
    REPORT_STACK_SIZE = 256 * 1024
};

typedef int SetAction(int, const struct sigaction *, struct sigaction *);
typedef sighandler_t SetHandler(int, sighandler_t);
typedef void Handler(int, siginfo_t *, void *);

typedef struct {
    Crash crash;
    Call *call; /* the innermost */
} Fault;

static void *_Atomic next_sigaction, *_Atomic next_signal, *_Atomic next_sysv_signal;
static atomic_bool watching;
static Handler *_Atomic program_handler; /* NULL for the default action */
static atomic_bool program_wants_info;

static int real_sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    return ((SetAction *)linker_next(&next_sigaction, "sigaction"))(number, action, old);
}

static void explain(void *argument) {
    const Fault *fault = argument;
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
    char *stack = heap_allocate(REPORT_STACK_SIZE);
    if (stack)
        call_on_stack(explain, fault, stack + REPORT_STACK_SIZE);
    heap_release(stack, REPORT_STACK_SIZE);
}

static void handle(int number, siginfo_t *info, void *context) {
    int saved_errno = errno;
    bool is_fault = info->si_code > 0;
    Handler *handler = program_handler;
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
        /* A fault happens again on return; a signal that was sent must be sent again. */
        real_sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
        if (!is_fault)
            raise(number);
    }
    errno = saved_errno;
    if (handler)
        handler(number, info, context);
    dispatch_resume(fault.call);
}

/* Keeps the program's mask and flags. An ignored signal is left, since exec passes that on. */
static void step_in_front(void) {
    struct sigaction action;
    if (!run_owns_process() || real_sigaction(SIGSEGV, NULL, &action) != 0 ||
        action.sa_sigaction == handle || action.sa_handler == SIG_IGN)
        return;
    program_handler = action.sa_sigaction;
    program_wants_info = action.sa_flags & SA_SIGINFO;
    action.sa_sigaction = handle;
    action.sa_flags |= SA_SIGINFO;
    real_sigaction(SIGSEGV, &action, NULL);
}

void segv_prepare(void) {
    linker_next(&next_sigaction, "sigaction");
    linker_next(&next_signal, "signal");
    linker_next(&next_sysv_signal, "__sysv_signal");
}

void segv_watch(void) {
    if (!watching && !atomic_exchange(&watching, true))
        step_in_front();
}

EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    int result = real_sigaction(number, action, old);
    if (number != SIGSEGV || !watching || result != 0)
        return result;
    if (old && old->sa_sigaction == handle) {
        old->sa_sigaction = program_handler;
        if (!program_wants_info)
            old->sa_flags &= ~SA_SIGINFO;
    }
    if (action)
        step_in_front();
    return 0;
}

static sighandler_t set_handler(void *real, int number, sighandler_t handler) {
    struct sigaction old = {.sa_handler = ((SetHandler *)real)(number, handler)};
    if (number != SIGSEGV || !watching)
        return old.sa_handler;
    if (old.sa_sigaction == handle)
        old.sa_sigaction = program_handler;
    step_in_front();
    return old.sa_handler;
}

EXPORT sighandler_t signal(int number, sighandler_t handler) {
    return set_handler(linker_next(&next_signal, "signal"), number, handler);
}

/* What `signal` means under -std=c11. */
EXPORT sighandler_t __sysv_signal(int number, sighandler_t handler) {
    return set_handler(linker_next(&next_sysv_signal, "__sysv_signal"), number, handler);
}

EXPORT sighandler_t sysv_signal(int number, sighandler_t handler) {
    return set_handler(linker_next(&next_sysv_signal, "__sysv_signal"), number, handler);
}
