#include "shim/helper/spawn.h"

#include "shim/base/environment.h"
#include "shim/base/reserve.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    STACK_SIZE = 32 * 1024
};

/* glibc's name for clone that sanitizers leave alone. */
int __clone(int (*function)(void *), void *stack, int flags, void *argument, ...);

typedef struct {
    char *const *arguments;
    char *const *environment;
    int channel;
    char *stacks;
    volatile int error;
    volatile pid_t process;
} Launch;

/* These two share the program's memory, so they make raw system calls only. */
static int run_program(void *argument) {
    Launch *launch = argument;
    syscall(SYS_dup2, launch->channel, STDIN_FILENO);
    syscall(SYS_dup2, launch->channel, STDOUT_FILENO);
    syscall(SYS_close, STDERR_FILENO);
    syscall(SYS_open, "/dev/null", O_WRONLY);
    syscall(SYS_execve, launch->arguments[0], launch->arguments, launch->environment);
    launch->error = errno;
    return 127;
}

/* An exec would make a child visible to wait again, so this one only leaves an orphan. */
static int run_go_between(void *argument) {
    Launch *launch = argument;
    launch->process =
        __clone(run_program, launch->stacks + STACK_SIZE, CLONE_VM | CLONE_VFORK | SIGCHLD, launch);
    if (launch->process < 0)
        launch->error = errno;
    return 0;
}

static void launch_with_signals_blocked(Launch *launch) {
    sigset_t all;
    sigset_t saved;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &saved);
    pid_t child =
        __clone(run_go_between, launch->stacks + 2 * STACK_SIZE, CLONE_VM | CLONE_VFORK, launch);
    if (child < 0)
        launch->error = errno;
    else
        syscall(SYS_wait4, child, NULL, __WCLONE, NULL);
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
}

int spawn_unseen(char *const *arguments, int channel, pid_t *process) {
    Launch launch = {arguments, environment_for_helper(), channel,
                     reserve_allocate(2 * STACK_SIZE)};
    if (!launch.stacks)
        return ENOMEM;
    launch_with_signals_blocked(&launch);
    reserve_release(launch.stacks, 2 * STACK_SIZE);
    *process = launch.process;
    return launch.error;
}
