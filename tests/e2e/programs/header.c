/* cudacheck.h. This file is compiled both as C and as C++. */
#include <cuda_runtime_api.h>
#include <pthread.h>

#include "case.h"
#include "cudacheck.h"

static void *device;

static void describe(const void *pointer) {
    char text[512] = "untouched";
    int known = cudacheck_describe(pointer, text, sizeof text);
    printf("%d %s\n", known, text);
}

CASE(count) {                      // @finds memset-out-of-bounds
    OK(cudaMalloc(&device, SIZE)); // @note
    cudacheck_name(device, "weights");
    printf("%lu errors\n", cudacheck_error_count());
    for (int i = 0; i < 3; i++)
        (void)cudaMemset(device, 0, SIZE + 1); // @bug @says weights
    printf("%lu errors\n", cudacheck_error_count());
}

CASE(descriptions) {
    char tiny[] = "12345678";
    OK(cudaMalloc(&device, SIZE)); // @allocated
    cudacheck_name((char *)device + 1, "weights");
    describe((char *)device + 40);
    OK(cudaFree(device)); // @freed
    describe(device);
    describe(host);
    (void)cudacheck_describe(device, tiny, 4);
    HOLDS(tiny[4] == '5' && (tiny[0] == '\0' || tiny[3] == '\0'));
}

CASE(printed_description) {
    OK(cudaMalloc(&device, SIZE)); // @allocated
    HOLDS(cudacheck_describe(device, NULL, 0));
}

CASE(awkward_name) { // @finds memset-out-of-bounds
    OK(cudaMalloc(&device, SIZE));
    cudacheck_name(device, "say \"%s%n\"\n\033[2J\xff");
    TRY(cudaMemset(device, 0, SIZE + 1)); // @bug @says %s%n
}

CASE(allowed_failures_nest) { // @finds invalid-device
    cudacheck_allow_failures_begin();
    {
#ifdef __cplusplus
        cudacheck::AllowFailures scope;
        TRY(cudaMalloc(&device, ABSURD));
#else
        cudacheck_allow_failures_begin();
        TRY(cudaMalloc(&device, ABSURD));
        cudacheck_allow_failures_end();
#endif
    }
    TRY(cudaSetDevice(77));
    cudacheck_allow_failures_end();
    TRY(cudaSetDevice(77)); // @bug
}

CASE(bug_that_passes_is_never_allowed) { // @finds wrong-copy-kind
    OK(cudaMalloc(&device, LARGE));
    cudacheck_allow_failures_begin();
    TRY(cudaMemcpy(device, (char *)device + SIZE, SIZE, H2D)); // @bug
    cudacheck_allow_failures_end();
}

static void *choose_missing_device(void *unused) {
    TRY(cudaSetDevice(77)); // @in-thread
    return unused;
}

CASE(other_threads_are_not_allowed) {
    pthread_t thread;
    cudacheck_allow_failures_begin();
    OK(pthread_create(&thread, NULL, choose_missing_device, NULL));
    OK(pthread_join(thread, NULL));
    cudacheck_allow_failures_end();
}
