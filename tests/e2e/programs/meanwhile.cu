// A program that goes on while the driver prepares a dump. The driver's threads are slowed, as on a
// crowded host, which widens the moments when that is unsafe from microseconds to milliseconds.
#include "case.h"
#include "played.cuh"

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

static std::atomic<bool> is_crowded;
static thread_local bool is_ours;

extern "C" __attribute__((visibility("default"))) int pthread_mutex_unlock(pthread_mutex_t *mutex) {
    static std::atomic<void *> next;
    if (!next)
        next = dlsym(RTLD_NEXT, "pthread_mutex_unlock");
    int result = reinterpret_cast<int (*)(pthread_mutex_t *)>(next.load())(mutex);
    if (is_crowded && !is_ours && random() % 4 == 0)
        usleep(500);
    return result;
}

static char *device;
static cudaStream_t other;

static void start_fault() {
    cudaStream_t faulting;
    OK(cudaMalloc(&device, LARGE));
    OK(cudaStreamCreateWithFlags(&faulting, cudaStreamNonBlocking));
    OK(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking));
    sim_load<<<1, 1, 0, faulting>>>(device, 0);
    OK(cudaDeviceSynchronize());
    is_ours = true;
    is_crowded = true;
    sim_load<<<1, 1, 0, faulting>>>(device, 1L << 36);
}

static cudaError_t submit(const char *kind) {
    if (strcmp(kind, "memset") == 0)
        return cudaMemsetAsync(device, 1, LARGE, other);
    if (strcmp(kind, "copy") == 0)
        return cudaMemcpyAsync(device, device + SIZE, SIZE, D2D, other);
    sim_load<<<1, 1, 0, other>>>(device, 0);
    return cudaGetLastError();
}

CASE(submits) {
    start_fault();
    cudaError_t status;
    while ((status = submit(case_argument)) == cudaSuccess)
        usleep(300);
    printf("%d %d\n", status, cudaDeviceSynchronize());
}

// A handler that is registered this early runs after the driver's destructors.
CASE(exits_slowly) {
    atexit([] { usleep(1000 * atoi(case_argument)); });
    start_fault();
    printf("%d\n", cudaDeviceSynchronize());
}
