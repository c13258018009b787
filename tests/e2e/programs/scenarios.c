/* Cases whose tests look at more than the reports: options, counts, threads and processes. */
#include <cuda_runtime_api.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "case.h"
#include "cudacheck.h"

enum {
    THREADS = 8,
    MEBIBYTE = 1 << 20
};

static void *device;

static void run_threads(void *(*work)(void *)) {
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        OK(pthread_create(&threads[i], NULL, work, NULL));
    for (int i = 0; i < THREADS; i++)
        OK(pthread_join(threads[i], NULL));
}

static int status_of(pid_t child) {
    int status;
    HOLDS(waitpid(child, &status, 0) == child && WIFEXITED(status));
    return WEXITSTATUS(status);
}

CASE(overrun) {                                       // @finds copy-out-of-bounds
    OK(cudaMalloc(&device, SIZE));                    // @note
    TRY(cudaMemcpy(device, host, SIZE + buggy, H2D)); // @bug
    OK(cudaFree(device));
}

CASE(overrun_and_fail) {
    overrun();
    exit(5);
}

CASE(errno_survives_a_report) {
    OK(cudaMalloc(&device, SIZE));
    errno = EDOM;
    HOLDS(cudaMemset(device, 0, SIZE + 1) != cudaSuccess);
    printf("errno %d\n", errno);
}

CASE(million_repeats) { // @finds invalid-device
    for (int i = 0; i < 1000000; i++)
        HOLDS(cudaSetDevice(77) == cudaErrorInvalidDevice); // @bug
}

CASE(leaks) { // @finds leak
    void *pinned;
    OK(cudaMalloc(&device, SIZE));
    OK(cudaDeviceReset());
    for (int i = 0; i < 37; i++)
        OK(cudaMalloc(&device, SIZE)); // @bug
    OK(cudaMallocHost(&pinned, SIZE)); // @bug
    OK(cudaMalloc(&device, SIZE));
    OK(cudaFree(device));
}

static void free_at_exit(void) {
    (void)cudaFree(device);
}

CASE(freed_at_exit) {
    OK(cudaMalloc(&device, SIZE));
    OK(atexit(free_at_exit));
}

CASE(null_from_reported_failure) {
    TRY(cudaMalloc(&device, ABSURD));         // @note
    TRY(cudaMemcpy(device, host, SIZE, H2D)); // @bug
}

CASE(null_from_allowed_failure) { // @finds null-pointer
    cudacheck_allow_failures_begin();
    TRY(cudaMalloc(&device, ABSURD)); // @note
    cudacheck_allow_failures_end();
    TRY(cudaMemset(device, 0, SIZE)); // @bug
}

static void *allocate_too_much(void) {
    void *block = NULL;
    TRY(cudaMalloc(&block, ABSURD)); // @in-helper
    return block;
}

CASE(null_returned_by_a_helper) {
    device = allocate_too_much();
    TRY(cudaMemset(device, 0, SIZE));         // @bug
    TRY(cudaMemcpy(device, host, SIZE, H2D)); // @bug
}

CASE(null_from_one_of_two_failures) {
    static void *other;
    TRY(cudaMalloc(&device, ABSURD));         // @note
    TRY(cudaMalloc(&other, ABSURD));          // @note
    TRY(cudaMemcpy(device, host, SIZE, H2D)); // @bug
}

/* More than the address space, so that the driver cannot begin to pin it. */
CASE(null_written_by_host_code) {
    TRY(cudaMallocHost(&device, ABSURD << 5)); // @note
    ((volatile char *)device)[3] = 1;          // @bug
}

CASE(stale_pointer_in_a_loop) {
    void *next;
    OK(cudaMalloc(&device, SIZE));
    OK(cudaFree(device));
    for (int i = 0; i < 3; i++) {
        TRY(cudaMemset(device, 0, SIZE)); // @used
        OK(cudaMalloc(&next, SIZE));
        TRY(cudaFree(device)); // @freed
        TRY(cudaMemset(next, 0, SIZE));
        TRY(cudaFree(next));
    }
}

static void *freed_block(size_t size) {
    void *neighbour, *block;
    OK(cudaMalloc(&neighbour, size));
    OK(cudaMalloc(&block, size));
    OK(cudaFree(block));
    return block;
}

static void say_whether_reused(void *freed, size_t size) {
    OK(cudaMalloc(&device, size));
    puts(device == freed ? "reused" : "held");
}

CASE(small_block) {
    say_whether_reused(freed_block(SIZE), SIZE);
}

CASE(large_block) {
    say_whether_reused(freed_block(LARGE), LARGE);
}

CASE(small_block_then_memory_query) {
    size_t available, total;
    void *freed = freed_block(SIZE);
    OK(cudaMemGetInfo(&available, &total));
    say_whether_reused(freed, SIZE);
}

CASE(many_small_blocks) {
    void *first = freed_block(MEBIBYTE);
    for (int i = 0; i < 64 && device != first; i++) {
        OK(cudaMalloc(&device, MEBIBYTE));
        OK(cudaFree(device));
    }
    puts(device == first ? "reused" : "held");
}

CASE(last_block_of_a_full_device) {
    void *last;
    OK(cudaMalloc(&last, MEBIBYTE));
    cudacheck_allow_failures_begin();
    for (size_t size = ABSURD; size >= MEBIBYTE; size /= 2) {
        while (cudaMalloc(&device, size) == cudaSuccess) {
        }
    }
    cudacheck_allow_failures_end();
    (void)cudaGetLastError();
    OK(cudaFree(last));
    OK(cudaMalloc(&last, MEBIBYTE));
    OK(cudaGetLastError());
}

static void churn(size_t size) {
    void *block;
    OK(cudaMalloc(&block, size));
    OK(cudaMemcpy(block, host, size, H2D));
    OK(cudaFree(block));
}

static void *churn_and_overrun(void *unused) {
    void *block;
    for (size_t size = 1; size < SIZE; size += 16)
        churn(size);
    OK(cudaMalloc(&block, SIZE));
    HOLDS(cudaMemset(block, 0, SIZE + 1) != cudaSuccess); // @in-thread
    OK(cudaFree(block));
    return unused;
}

CASE(threads_share_a_bug) {
    run_threads(churn_and_overrun);
}

static atomic_int stopping;

static void *churn_until_stopped(void *unused) {
    while (!stopping)
        churn(SIZE);
    return unused;
}

CASE(fork_while_a_thread_works) {
    pthread_t worker;
    churn(SIZE);
    OK(pthread_create(&worker, NULL, churn_until_stopped, NULL));
    for (int i = 0; i < 20; i++) {
        char text[80];
        pid_t child = fork();
        if (child == 0)
            _exit(cudacheck_describe(host, text, sizeof text) + (int)cudacheck_error_count());
        OK(status_of(child));
    }
    stopping = 1;
    OK(pthread_join(worker, NULL));
}

CASE(fork_after_an_error) {
    overrun();
    OK(cudaMalloc(&device, SIZE));
    pid_t child = fork();
    if (child == 0)
        exit(0);
    printf("child exited with %d\n", status_of(child));
    OK(cudaFree(device));
}

CASE(error_in_parent_and_child) {
    pid_t child = fork();
    overrun();
    if (child == 0)
        exit(0);
    OK(status_of(child));
}

CASE(child_only_asks) {
    int version;
    OK(cudaRuntimeGetVersion(&version));
    pid_t child = fork();
    if (child == 0) {
        for (int i = 0; i < 100; i++)
            OK(cudaRuntimeGetVersion(&version));
        exit(0);
    }
    OK(status_of(child));
}

CASE(wait_for_children) {
    overrun();
    HOLDS(waitpid(-1, NULL, WNOHANG) == -1 && errno == ECHILD);
}

/* As a daemon does. Whatever cudacheck had open is now the program's own file. */
CASE(descriptors_taken_over) { // @finds invalid-device
    struct stat file;
    TRY(cudaSetDevice(77)); // @bug
    int own = open("own", O_WRONLY | O_CREAT, 0600);
    for (int descriptor = STDERR_FILENO + 1; descriptor < 1024; descriptor++)
        (void)dup2(own, descriptor);
    TRY(cudaSetDevice(78)); // @bug
    HOLDS(fstat(own, &file) == 0 && file.st_size == 0);
}
