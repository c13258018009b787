// A program that goes on while the driver prepares a dump. The driver's threads are slowed, as on a
// crowded host, which widens the moments when that is unsafe from microseconds to milliseconds.
#include "case.h"
#include "played.cuh"

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <dlfcn.h>
#include <sys/syscall.h>
#include <unistd.h>

static std::atomic<bool> is_crowded;
static std::atomic<long> requests;
static bool requests_take_long;
static thread_local bool is_ours;

extern "C" int ioctl(int descriptor, unsigned long request, void *argument) {
    if (is_crowded && !is_ours)
        usleep(2000);
    requests += requests_take_long && !is_ours;
    return (int)syscall(SYS_ioctl, descriptor, request, argument);
}

// To the checker alone, each of the driver's requests seems to have taken 10 ms.
extern "C" int clock_gettime(clockid_t clock, timespec *time) noexcept {
    int result = (int)syscall(SYS_clock_gettime, clock, time);
    Dl_info caller;
    if (requests && clock == CLOCK_MONOTONIC && dladdr(__builtin_return_address(0), &caller) &&
        strstr(caller.dli_fname, "libcudacheck"))
        time->tv_sec += requests / 100;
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

CASE(fills_the_gpu_of_a_busy_machine) {
    OK(cudaMalloc(&device, SIZE));
    is_ours = true;
    requests_take_long = true;
    sim_load<<<4096, 1024>>>(device, 1L << 36);
    TRY(cudaDeviceSynchronize());
    TRY(cudaMemcpy(host, device, SIZE, D2H));
    TRY(cudaFree(device));
    TRY(cudaDeviceReset());
}
