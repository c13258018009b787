#include "shim/intercept/signals.h"

#include "shim/base/linker.h"
#include "shim/base/lock.h"
#include "shim/device/dump_setup.h"
#include "shim/emit/fault_report.h"
#include "shim/emit/run.h"
#include "shim/emit/watch.h"
#include "shim/intercept/export.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    SIGNAL_LIMIT = 32
};

typedef int SetAction(int, const struct sigaction *, struct sigaction *);
typedef sighandler_t SetHandler(int, sighandler_t);

static void *_Atomic next_sigaction, *_Atomic next_signal, *_Atomic next_sysv_signal;

static struct {
    SignalHandler *_Atomic ours;
    SignalHandler *_Atomic programs;
    atomic_int program_flags;
} watched[SIGNAL_LIMIT];

static int real_sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    return ((SetAction *)linker_next(&next_sigaction, "sigaction"))(number, action, old);
}

void signal_step_aside(int number) {
    real_sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
}

static bool is_crash(int number, const siginfo_t *info) {
    return info->si_code > 0 && (number == SIGFPE || number == SIGBUS || number == SIGILL);
}

/* A crash keeps its code and address, for the core file. */
static void send_again(int number, const siginfo_t *info) {
    if (!is_crash(number, info) ||
        syscall(SYS_rt_tgsigqueueinfo, getpid(), syscall(SYS_gettid), number, info) != 0)
        raise(number);
}

/* The signal is blocked in here, and ends the process as this returns. */
static void settle_and_end(int number, siginfo_t *info, void *context) {
    (void)context;
    int saved_errno = errno;
    /* No report can be written while this thread holds a lock. */
    if (lock_held_here() && info->si_code != SI_TKILL && !is_crash(number, info) &&
        run_owns_process() && watch_resend(number)) {
        errno = saved_errno;
        return;
    }
    if (run_owns_process())
        watch_settle(ENDING_SIGNAL);
    dumps_clean_up();
    signal_step_aside(number);
    send_again(number, info);
    errno = saved_errno;
}

static bool is_watched(int number) {
    return number > 0 && number < SIGNAL_LIMIT && watched[number].ours;
}

/* Keeps the program's mask and flags. An ignored signal is left, since exec passes that on. */
static void step_in_front(int number) {
    SignalHandler *ours = watched[number].ours;
    struct sigaction action;
    if (!run_owns_process() || real_sigaction(number, NULL, &action) != 0 ||
        action.sa_sigaction == ours || action.sa_handler == SIG_IGN ||
        (ours == settle_and_end && action.sa_handler != SIG_DFL))
        return;
    watched[number].programs = action.sa_sigaction;
    watched[number].program_flags = action.sa_flags;
    action.sa_sigaction = ours;
    action.sa_flags |= SA_SIGINFO;
    real_sigaction(number, &action, NULL);
}

void signals_prepare(void) {
    linker_next(&next_sigaction, "sigaction");
    linker_next(&next_signal, "signal");
    linker_next(&next_sysv_signal, "__sysv_signal");
}

void signal_watch(int number, SignalHandler *handler) {
    if (!watched[number].ours && !atomic_exchange(&watched[number].ours, handler))
        step_in_front(number);
}

/* The first process of a container is not ended by a signal that it does not handle. */
void signals_watch_endings(void) {
    for (const int *number = ENDING_SIGNALS; *number && getpid() != 1; number++)
        signal_watch(*number, settle_and_end);
}

SignalHandler *signal_program_handler(int number) {
    return watched[number].programs;
}

EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    int result = real_sigaction(number, action, old);
    if (result != 0 || !is_watched(number))
        return result;
    if (old && old->sa_sigaction == watched[number].ours) {
        old->sa_sigaction = watched[number].programs;
        if (!(watched[number].program_flags & SA_SIGINFO))
            old->sa_flags &= ~SA_SIGINFO;
    }
    if (action)
        step_in_front(number);
    return 0;
}

static sighandler_t set_handler(void *real, int number, sighandler_t handler) {
    struct sigaction old = {.sa_handler = ((SetHandler *)real)(number, handler)};
    if (!is_watched(number))
        return old.sa_handler;
    if (old.sa_sigaction == watched[number].ours)
        old.sa_sigaction = watched[number].programs;
    step_in_front(number);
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
