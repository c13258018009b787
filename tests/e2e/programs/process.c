/* Programs that manage their own handlers, threads and descriptors while they use CUDA. */
#include <cuda_runtime_api.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "case.h"

static char *guard_page;

static void *allocate(void *unused) {
    void *block;
    OK(cudaMalloc(&block, SIZE));
    OK(cudaFree(block));
    return unused;
}

static void open_guard_page(int number) {
    // NOLINTNEXTLINE(bugprone-signal-handler,cert-sig30-c): a bare system call on Linux
    if (number != SIGSEGV || mprotect(guard_page, SIZE, PROT_READ | PROT_WRITE) != 0)
        _exit(1);
}

/* As Python's subprocess does before it calls exec. */
CASE(vfork_child_resets_handler) {
    int status;
    guard_page = mmap(NULL, SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    HOLDS(signal(SIGSEGV, open_guard_page) == SIG_DFL);
    allocate(NULL);
    // NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
    pid_t child = vfork();
    if (child == 0)
        _exit(signal(SIGSEGV, SIG_DFL) == SIG_ERR);
    // NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
    HOLDS(child > 0 && waitpid(child, &status, 0) == child && status == 0);
    *(volatile char *)guard_page = 1;
}

CASE(thread_allocates) {
    pthread_t worker;
    OK(pthread_create(&worker, NULL, allocate, NULL));
    OK(pthread_join(worker, NULL));
}

CASE(next_descriptors) {
    allocate(NULL);
    for (int i = 0; i < 8; i++)
        printf("%d\n", dup(STDIN_FILENO));
}

/* As closefrom, which needs glibc 2.34. A new thread's stack makes the unwinder probe memory. */
CASE(descriptors_closed_and_opened_again) {
    int files[8];
    allocate(NULL);
    for (int descriptor = STDERR_FILENO + 1; descriptor < 1024; descriptor++)
        (void)close(descriptor);
    for (int i = 0; i < 8; i++) {
        files[i] = open("own", O_RDWR | O_CREAT, 0600);
        HOLDS(files[i] >= 0 && pwrite(files[i], "text", 4, 0) == 4);
    }
    thread_allocates();
    for (int i = 0; i < 8; i++)
        HOLDS(lseek(files[i], 0, SEEK_CUR) == 0);
}

static void *read_line(void *input) {
    return fgets(host, SIZE, input);
}

CASE(error_while_a_thread_reads) { // @finds invalid-device
    int ends[2];
    pthread_t reader;
    OK(pipe(ends));
    FILE *input = fdopen(ends[0], "r");
    OK(pthread_create(&reader, NULL, read_line, input));
    while (ftrylockfile(input) == 0) {
        funlockfile(input);
        sched_yield();
    }
    printf("still in the buffer");
    TRY(cudaSetDevice(77)); // @bug
}
