/* Host code that touches memory it cannot reach, and programs with a handler of their own. */
#include <cuda_runtime_api.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "case.h"

static void *device;
static sigjmp_buf recovery;

static volatile char *target(void) {
    return buggy ? (char *)device + 40 : host;
}

static void recover(int number, siginfo_t *info, void *context) {
    (void)context;
    sigset_t blocked;
    OK(sigprocmask(SIG_BLOCK, NULL, &blocked));
    HOLDS(number == SIGSEGV && info->si_addr == target());
    HOLDS(sigismember(&blocked, SIGSEGV) && sigismember(&blocked, SIGUSR1));
    siglongjmp(recovery, 1);
}

static void install_recovery(void) {
    struct sigaction action = {.sa_sigaction = recover, .sa_flags = SA_SIGINFO};
    OK(sigaddset(&action.sa_mask, SIGUSR1));
    OK(sigaction(SIGSEGV, &action, NULL));
}

static void announce(int number) {
    if (number != SIGSEGV || write(STDOUT_FILENO, "handled\n", 8) != 8)
        _exit(1);
}

static void leave(int number) {
    announce(number);
    _exit(7);
}

CASE(read_device_memory) {         // @finds host-access
    OK(cudaMalloc(&device, SIZE)); // @note
    printf("%d\n", *target());     // @bug @says read
}

CASE(write_device_memory) {                   // @finds host-access
    OK(cudaMallocAsync(&device, SIZE, NULL)); // @note
    *target() = 1;                            // @bug @says writ
}

CASE(read_freed_pinned_memory) {        // @finds host-access
    OK(cudaMallocHost(&device, LARGE)); // @note
    OK(cudaFreeHost(device));           // @note
    printf("%d\n", *target());          // @bug
}

/* free reads the word before its pointer, which lies in the neighbour. */
CASE(device_memory_given_to_free) { // @finds mismatched-free
    void *neighbour;
    OK(cudaMalloc(&neighbour, SIZE));
    OK(cudaMalloc(&device, SIZE)); // @note
    free(buggy ? device : NULL);   // @bug @says cudaFree
}

CASE(copy_from_short_host_buffer) { // @finds invalid-pointer
    char *pages = mmap(NULL, LARGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    OK(mprotect(pages, SIZE, PROT_READ | PROT_WRITE));
    OK(cudaMalloc(&device, LARGE));
    TRY(cudaMemcpy(device, pages, buggy ? 2 * SIZE : SIZE, H2D)); // @bug @says crashes
}

CASE(handler_set_before_cuda) { // @finds host-access
    install_recovery();
    OK(cudaMalloc(&device, SIZE)); // @note
    if (sigsetjmp(recovery, 1) == 0)
        *target() = 1; // @bug
}

CASE(handler_set_after_cuda) {     // @finds host-access
    OK(cudaMalloc(&device, SIZE)); // @note
    install_recovery();
    if (sigsetjmp(recovery, 1) == 0)
        *target() = 1; // @bug
}

CASE(handler_set_with_signal) {    // @finds host-access
    OK(cudaMalloc(&device, SIZE)); // @note
    HOLDS(signal(SIGSEGV, leave) == SIG_DFL);
    *target() = 1; // @bug
}

CASE(handler_that_runs_once) { // @finds host-access
    struct sigaction action = {.sa_handler = announce, .sa_flags = SA_RESETHAND};
    OK(cudaMalloc(&device, SIZE)); // @note
    OK(sigaction(SIGSEGV, &action, NULL));
    *target() = 1; // @bug
}

CASE(handler_read_back) {
    struct sigaction seen;
    OK(cudaMalloc(&device, SIZE));
    OK(sigaction(SIGSEGV, NULL, &seen));
    HOLDS(seen.sa_handler == SIG_DFL && !(seen.sa_flags & (SA_SIGINFO | SA_ONSTACK)));
    install_recovery();
    OK(sigaction(SIGSEGV, NULL, &seen));
    HOLDS(seen.sa_sigaction == recover && sigismember(&seen.sa_mask, SIGUSR1));
    HOLDS((seen.sa_flags & (SA_SIGINFO | SA_ONSTACK)) == SA_SIGINFO);
}

CASE(crash_on_other_memory) {
    OK(cudaMalloc(&device, SIZE));
    device = mmap(NULL, SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *target() = 1;
}

CASE(signal_sent_by_hand) {
    OK(cudaMalloc(&device, SIZE));
    HOLDS(signal(SIGSEGV, SIG_IGN) == SIG_DFL);
    OK(raise(SIGSEGV));
    puts("ignored");
    HOLDS(signal(SIGSEGV, SIG_DFL) == SIG_IGN);
    OK(raise(SIGSEGV));
}

static int recurse(int depth) {
    volatile char frame[SIZE];
    frame[0] = 1;
    return depth == 0 ? 0 : recurse(depth - 1) + frame[0];
}

CASE(stack_overflow_on_alternate_stack) {
    static char spare[1 << 16];
    stack_t alternate = {.ss_sp = spare, .ss_size = sizeof spare};
    struct sigaction action = {.sa_handler = leave, .sa_flags = SA_ONSTACK};
    OK(cudaMalloc(&device, SIZE));
    OK(sigaltstack(&alternate, NULL));
    OK(sigaction(SIGSEGV, &action, NULL));
    printf("%d\n", recurse(1 << 18));
}
