// Launches the played kernel that its argument names, then a store, and prints what follows.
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

int main(int argc, char **argv) {
    char *pinned;
    if (argc != 2 || cudaMallocHost(&pinned, 8) != cudaSuccess)
        return 1;
    memset(pinned, 0, 8);
    launch(argv[1], pinned);
    sim_store<<<1, 1>>>(pinned, 7);
    if (!strcmp(argv[1], "spin"))
        ask_for_a_dump();
    int status = cudaDeviceSynchronize();
    // The driver hides a fault for a while after its dump.
    while (getenv("CUDA_ENABLE_COREDUMP_ON_EXCEPTION") && status == 0)
        status = cudaDeviceSynchronize();
    printf("error %d, next kernel %s\n", status, pinned[7] ? "ran" : "did not run");
}
