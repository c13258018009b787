// Launches the played kernel that its argument names, then a store, and prints what follows.
// Other arguments name work to put behind a fault.
#include "../e2e/programs/played.cuh"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <unistd.h>

static char pageable;

static void ask_for_a_dump() {
    int pipe = open(getenv("CUDA_COREDUMP_PIPE"), O_WRONLY);
    if (write(pipe, "1", 1) != 1)
        exit(1);
}

static void store_on_a_peer(bool with_access) {
    char *remote;
    cudaSetDevice(1);
    cudaMalloc(&remote, 1);
    cudaSetDevice(0);
    if (with_access)
        cudaDeviceEnablePeerAccess(1, 0);
    sim_store<<<1, 1>>>(remote, 0);
}

static void launch(const char *name, char *pinned) {
    if (!strcmp(name, "load"))
        sim_load<<<3, 64>>>(nullptr, 42);
    else if (!strcmp(name, "misaligned"))
        sim_misaligned<<<1, 1>>>(pinned, 0);
    else if (!strcmp(name, "assert"))
        sim_assert<<<1, 1>>>(pinned, 0);
    else if (!strcmp(name, "pageable"))
        sim_store<<<1, 1>>>(&pageable, 0);
    else if (!strcmp(name, "spin"))
        sim_spin<<<1, 1>>>(pinned, 0);
    else
        store_on_a_peer(!strcmp(name, "peer"));
}

static int host_calls;

static void count_call(void *) {
    host_calls++;
}

static void count_callback(cudaStream_t, cudaError_t, void *) {
    host_calls++;
}

static void coast(char *pinned) {
    char *device;
    cudaEvent_t untimed;
    cudaMalloc(&device, 1);
    cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming);
    sim_store<<<1, 1>>>(device, 0);
    sim_store<<<1, 1>>>(nullptr, 0);
    int status = cudaLaunchHostFunc(0, count_call, nullptr);
    status |= cudaStreamAddCallback(0, count_callback, nullptr, 0);
    status |= cudaEventRecord(untimed);
    status |= cudaEventSynchronize(untimed);
    status |= cudaEventQuery(untimed);
    status |= cudaMemcpy(pinned, device, 1, cudaMemcpyDeviceToHost);
    status |= cudaStreamSynchronize(0);
    status |= cudaStreamQuery(0);
    status |= cudaFree(device);
    status |= cudaDeviceSynchronize();
    printf("error %d, copied %d, host calls %d\n", status, pinned[0], host_calls);
}

static void stall(const char *work, char *pinned) {
    cudaStream_t other;
    cudaEvent_t timed;
    cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
    cudaEventCreate(&timed);
    sim_store<<<1, 1>>>(nullptr, 0);
    if (!strcmp(work, "kernel"))
        sim_store<<<1, 1, 0, other>>>(pinned, 0);
    else if (!strcmp(work, "memset"))
        cudaMemsetAsync(pinned, 1, 1, other);
    else if (!strcmp(work, "event"))
        cudaEventRecord(timed, other);
    else
        while (cudaStreamQuery(other) == cudaSuccess)
            usleep(1000);
    cudaEventDestroy(timed);
    int status = cudaStreamSynchronize(other);
    printf("error %d, written %d\n", status, pinned[0]);
}

// The spinning kernel holds the fault back until the callback is pending.
static void call_back_behind_a_fault(char *pinned) {
    sim_spin<<<1, 1>>>(pinned, 0);
    sim_load<<<1, 1>>>(nullptr, 0);
    cudaStreamAddCallback(0, count_callback, nullptr, 0);
    pinned[0] = 1;
    int status = cudaDeviceSynchronize();
    printf("error %d, callbacks %d\n", status, host_calls);
}

static void store_behind(const char *name, char *pinned) {
    launch(name, pinned);
    sim_store<<<1, 1>>>(pinned, 7);
    if (!strcmp(name, "spin"))
        ask_for_a_dump();
    int status = cudaDeviceSynchronize();
    // The driver hides a fault for a while after its dump.
    while (getenv("CUDA_ENABLE_COREDUMP_ON_EXCEPTION") && status == 0)
        status = cudaDeviceSynchronize();
    printf("error %d, next kernel %s\n", status, pinned[7] ? "ran" : "did not run");
}

int main(int argc, char **argv) {
    char *pinned;
    if (argc != 2 || cudaMallocHost(&pinned, 8) != cudaSuccess)
        return 1;
    memset(pinned, 0, 8);
    if (!strcmp(argv[1], "coast"))
        coast(pinned);
    else if (!strncmp(argv[1], "stall-", 6))
        stall(argv[1] + 6, pinned);
    else if (!strcmp(argv[1], "callback"))
        call_back_behind_a_fault(pinned);
    else
        store_behind(argv[1], pinned);
}
