#include "shim/emit/debugger.h"

#include "common/job.h"
#include "common/tracer.h"
#include "shim/base/clock.h"
#include "shim/base/linker.h"
#include "shim/base/settings.h"
#include "shim/emit/emit.h"
#include "shim/emit/users_frame.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    NAP_MS = 200,
    ATTACH_NAP_LIMIT = 50,
    NAPS_AFTER_ATTACH = 3
};

static atomic_bool turn_is_taken, has_met_debugger, trap_went_through;
static _Thread_local bool has_turn;

/* Whoever sees the program stand still is not reading its log. */
static void tell(const char *message) {
    emit_notice(message);
    if (!settings()->log[0])
        return;
    Text line = {0};
    text_format(&line, "==%d== cudacheck: notice: ", (int)getpid());
    text_add_printable(&line, message);
    text_format(&line, "%s\n", job_tag().text);
    emit_to_standard_error(&line);
    text_release(&line);
}

static Phrase way_up(const UsersFrame *frame) {
    return frame->levels == 1 ? phrase("up") : phrase("up %u", frame->levels);
}

static void tell_of_stop(const UsersFrame *frame, const char *occasion) {
    Text line = {0};
    text_format(&line, "stopping %s; ", occasion);
    if (frame->levels)
        text_format(&line, "`%s` goes to your frame at %s", way_up(frame).text,
                    frame->location.text);
    else
        text_add(&line, "`thread apply all bt` shows where the program is");
    text_add(&line, ", and `continue` goes on");
    tell(text_string(&line));
    text_release(&line);
}

/* A debugger that attaches shows the main thread; any other has to stop once more to be seen. */
static bool is_main_thread(void) {
    return syscall(SYS_gettid) == getpid();
}

static void tell_how_to_attach(const UsersFrame *frame, const char *occasion) {
    Phrase up = frame->levels > 1 ? phrase(" -ex '%s'", way_up(frame).text)
                                  : phrase("%s", frame->levels ? " -ex up" : "");
    const char *end = job_command_end();
    Text line = {0};
    text_format(&line, "waiting for a debugger %s; on %s, run: gdb -p %d%s%s%s", occasion,
                job_host().text, (int)getpid(),
                is_main_thread() || !frame->levels ? "" : " -ex continue", up.text, end);
    tell(text_string(&line));
    text_release(&line);
    tell(phrase("or, to see kernels too: cuda-gdb -p %d%s%s%s", (int)getpid(),
                frame->levels ? " -ex continue" : "", up.text, end)
             .text);
}

static void raise_trap(const UsersFrame *frame) {
    sigset_t trap;
    sigset_t saved;
    sigemptyset(&trap);
    sigaddset(&trap, SIGTRAP);
    pthread_sigmask(SIG_UNBLOCK, &trap, &saved);
    frame->stop((uint64_t)getpid(), (uint64_t)syscall(SYS_gettid), SIGTRAP, SYS_tgkill,
                &frame->registers);
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
}

static void survive_trap(int number) {
    (void)number;
    trap_went_through = true;
}

/* A debugger keeps the signal from the program, but strace does not, and either may have left. */
static void stop_harmlessly(const UsersFrame *frame, const char *occasion) {
    struct sigaction saved;
    if (trap_went_through && tracer_of_thread() == TRACER_UNKNOWN)
        return;
    tell_of_stop(frame, occasion);
    sigaction(SIGTRAP, &(struct sigaction){.sa_handler = survive_trap}, &saved);
    trap_went_through = false;
    raise_trap(frame);
    sigaction(SIGTRAP, &saved, NULL);
    if (trap_went_through)
        tell("what traces this process did not stop it, and keeps debuggers out; going on");
}

static void nap(const UsersFrame *frame) {
    frame->stop((uint64_t) & (struct timespec){0, NAP_MS * MILLISECOND}, 0, 0, SYS_nanosleep,
                &frame->registers);
}

/* cuda-gdb may set it as the last step of attaching; 13.0 does not once there is a context. */
static const volatile uint32_t *find_attached_flag(void) {
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    const volatile uint32_t *flag = driver ? linker_dlsym()(driver, "cudbgIpcFlag") : NULL;
    if (driver)
        dlclose(driver);
    dlerror();
    return flag;
}

/* cuda-gdb lets the program run while it attaches, and a signal would upset that. */
static void let_cuda_gdb_attach(const UsersFrame *frame, const volatile uint32_t *attached) {
    tell(phrase("leaving cuda-gdb up to %d s to attach", ATTACH_NAP_LIMIT * NAP_MS / 1000).text);
    for (int i = 0; attached && !*attached && i < ATTACH_NAP_LIMIT; i++)
        nap(frame);
    for (int i = 0; i < NAPS_AFTER_ATTACH; i++)
        nap(frame);
}

/* Returns whether the user has yet to see this thread stopped. */
static bool await_attach(const UsersFrame *frame, const char *occasion) {
    const volatile uint32_t *attached = find_attached_flag();
    /* Yama otherwise admits only a debugger that started the process. */
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY, 0, 0, 0);
    tell_how_to_attach(frame, occasion);
    Tracer tracer;
    do
        nap(frame);
    while ((tracer = tracer_of_thread()) == TRACER_NONE);
    if (tracer == TRACER_CUDA_GDB)
        let_cuda_gdb_attach(frame, attached);
    prctl(PR_SET_PTRACER, 0, 0, 0, 0);
    return frame->levels && (tracer == TRACER_CUDA_GDB || !is_main_thread()) &&
           tracer_of_thread() != TRACER_NONE;
}

/* One thread at a time. This is no Lock, since the user may call CUDA from the debugger. */
static void stop_or_wait(Call *launch, const char *kernel, const char *occasion) {
    if (has_turn)
        return;
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    while (atomic_exchange(&turn_is_taken, true))
        pause_ms(1);
    has_turn = true;
    bool is_traced = tracer_of_thread() != TRACER_NONE;
    if (is_traced || !launch || !has_met_debugger) {
        UsersFrame frame = users_frame_find(launch, kernel);
        if (is_traced || await_attach(&frame, occasion))
            stop_harmlessly(&frame, occasion);
        has_met_debugger = true;
    }
    has_turn = false;
    turn_is_taken = false;
    pthread_setcancelstate(cancel_state, NULL);
}

void debugger_trap(void) {
    UsersFrame frame = {.stop = cudacheck_stop_in_checker};
    if (tracer_of_thread() != TRACER_NONE) {
        frame = users_frame_find(NULL, NULL);
        tell_of_stop(&frame, "after the error");
    }
    raise_trap(&frame);
}

void debugger_wait(void) {
    stop_or_wait(NULL, NULL, "after the error");
}

void debugger_break(Call *launch, const char *kernel, const char *occasion) {
    stop_or_wait(launch, kernel, occasion);
}

void debugger_let_others_wait(void) {
    while (turn_is_taken && !has_turn)
        pause_ms(NAP_MS);
}

void debugger_forget(void) {
    turn_is_taken = has_turn;
    has_met_debugger = trap_went_through = false;
}
