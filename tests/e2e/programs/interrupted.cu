// Signal handlers that call CUDA while the checker is at work on their thread. The processor's trap
// flag raises a signal after each instruction, which reaches moments that a timer would not.
// Needs the shared runtime, to tell its code from the program's.
#include <cerrno>
#include <csetjmp>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

#include "case.h"
#include "played.cuh"

enum {
    TRAP_FLAG = 0x100,
    PAGE = 4096
};

static void (*action)(void);
static long steps, stride;
static bool is_once;
static char *own;

// The C library and the unwinders work for whoever called them.
static bool is_in_checker(const char *code) {
    static struct {
        long page;
        const char *file;
    } seen[256];
    static bool answer;
    auto *known = &seen[(long)code / PAGE % 256];
    Dl_info info;
    if (known->page != (long)code / PAGE)
        *known = {(long)code / PAGE, dladdr(code, &info) ? basename(info.dli_fname) : ""};
    if (strstr(known->file, "libcudacheck"))
        answer = true;
    else if (strstr(known->file, "libcuda") || strstr(known->file, "interrupted"))
        answer = false;
    return answer;
}

static void step(int, siginfo_t *, void *context) {
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    const char *code = (const char *)registers[REG_RIP];
    long system_call = code[0] == '\x0f' && code[1] == '\x05' ? registers[REG_RAX] : -1;
    // A trap that is blocked ends the process, so the signal mask is kept as it is.
    if (system_call == SYS_rt_sigprocmask) {
        registers[REG_RIP] += 2;
        registers[REG_RAX] = 0;
    }
    if (!is_in_checker(code) || (stride ? ++steps % stride : system_call != SYS_sendto))
        return;
    if (is_once)
        registers[REG_EFL] &= ~TRAP_FLAG;
    action();
}

__attribute__((noinline)) static void set_flags(long flags) {
    asm volatile("sub $128, %%rsp; push %0; popf; add $128, %%rsp" ::"r"(flags) : "cc", "memory");
}

static void work(void) {
    char *block, last = 0;
    OK(cudaMalloc(&block, SIZE));
    OK(cudaMemcpy(block, host, SIZE, H2D));
    sim_store<<<1, 1>>>(block, SIZE - 1);
    OK(cudaDeviceSynchronize());
    OK(cudaMemcpy(&last, block + SIZE - 1, 1, D2H));
    HOLDS(last == 1);
    OK(cudaFree(block));
}

static void work_and_err(void) {
    char *block;
    work();
    OK(cudaMalloc(&block, SIZE));
    HOLDS(cudaMemset(block, 0, SIZE + 1)); // @errs
    OK(cudaFree(block));
}

// The second argument counts the checker's instructions to each signal. With 0, the signal comes as
// a report is sent to the helper. That and the checker's thread start first, or they would inherit
// the trap flag.
static void interrupt(void (*handler)(void)) {
    struct sigaction stepping = {};
    stepping.sa_sigaction = step;
    stepping.sa_flags = SA_SIGINFO;
    OK(sigaction(SIGTRAP, &stepping, NULL));
    action = handler;
    stride = atol(case_argument);
    OK(cudaMalloc(&own, SIZE));
    work();
    HOLDS(cudaSetDevice(77)); // @starts-helper
    set_flags(TRAP_FLAG);
    work_and_err();
    set_flags(0);
    OK(cudaMemset(own, 7, SIZE));
    OK(cudaFree(own));
}

CASE(handler_copies) {
    interrupt([] {
        size_t available, total;
        char copied = 0;
        OK(cudaMemGetInfo(&available, &total));
        OK(cudaMemset(own, 5, SIZE));
        OK(cudaMemcpy(&copied, own + SIZE - 1, 1, D2H));
        HOLDS(copied == 5);
        HOLDS(cudaMemcpy(own, host, LARGE, H2D)); // @in-handler
        OK(cudaDeviceSynchronize());
    });
    HOLDS(steps > 100 * stride);
}

// The new block is larger, so it covers what lay behind the old one.
CASE(handler_replaces_a_block) {
    is_once = true;
    interrupt([] {
        OK(cudaFree(own));
        OK(cudaMalloc(&own, SIZE + 256));
        OK(cudaMemset(own, 5, SIZE + 256));
        puts("interrupted");
    });
}

CASE(handler_cleans_up_and_exits) {
    interrupt([] {
        OK(cudaFree(own));
        OK(cudaDeviceReset());
        puts("interrupted");
        exit(3);
    });
}

CASE(handler_exits) {
    interrupt([] {
        puts("interrupted");
        exit(3);
    });
}

static sigjmp_buf way_out;
static char *gate;

// The timer repeats until it finds `wait` asleep. The kernel ends only then.
static void give_up_on(void (*wait)(void)) {
    static itimerval often = {{0, 100000}, {0, 100000}}, never;
    struct sigaction timing_out = {};
    timing_out.sa_flags = SA_SIGINFO;
    timing_out.sa_sigaction = [](int, siginfo_t *, void *context) {
        if (((ucontext_t *)context)->uc_mcontext.gregs[REG_RAX] != -EINTR)
            return;
        OK(setitimer(ITIMER_REAL, &never, NULL));
        *gate = 1;
        siglongjmp(way_out, 1);
    };
    OK(sigaction(SIGALRM, &timing_out, NULL));
    OK(cudaMalloc(&own, SIZE));
    OK(cudaMallocHost(&gate, 1));
    *gate = 0;
    work();
    if (sigsetjmp(way_out, 1))
        return;
    sim_spin<<<1, 1>>>(gate, 0);
    OK(setitimer(ITIMER_REAL, &often, NULL));
    wait();
}

// The locals cover the frames of the call that was left, and do not overwrite them.
__attribute__((noinline)) static void work_and_err_further_down(void) {
    char unwritten[4 * PAGE];
    asm volatile("" ::"r"(unwritten) : "memory");
    work_and_err();
}

CASE(handler_jumps_out_of_a_wait) {
    give_up_on([] { cudaDeviceSynchronize(); });
    work_and_err_further_down();
    OK(cudaFree(own));
    OK(cudaFreeHost(gate));
}

// Here the wait is the quarantine's.
CASE(handler_jumps_out_of_a_free) {
    give_up_on([] { cudaFree(own); });
    work();
    OK(cudaFreeHost(gate));
}
