// A program that goes on while the driver prepares a dump. The driver's threads are slowed, as on a
// crowded host, which widens the moments when that is unsafe from microseconds to milliseconds.
#include "case.h"
#include "played.cuh"

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <sys/syscall.h>
#include <unistd.h>

static std::atomic<bool> is_crowded;
static thread_local bool is_ours;

extern "C" int ioctl(int descriptor, unsigned long request, void *argument) {
    if (is_crowded && !is_ours)
        usleep(2000);
    return (int)syscall(SYS_ioctl, descriptor, request, argument);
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
        usleep(100);
    printf("%d %d\n", status, cudaDeviceSynchronize());
}

// A handler that is registered this early runs after the driver's destructors.
CASE(exits_slowly) {
    atexit([] { usleep(1000 * atoi(case_argument)); });
    start_fault();
    printf("%d\n", cudaDeviceSynchronize());
}

CASE(is_terminated) {
    start_fault();
    usleep(50000);
    raise(SIGTERM);
}

CASE(loads_the_writer_itself) {
    OK(cudaMalloc(&device, SIZE));
    sim_load<<<1, 1>>>(device, 0);
    HOLDS(dlopen("libcudadebugger.so.1", RTLD_NOW));
    OK(cudaDeviceSynchronize());
    sim_store<<<1, 1>>>(device, SIZE);
    OK(cudaDeviceSynchronize());
    OK(cudaFree(device));
}
