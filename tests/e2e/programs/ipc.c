/* Memory that another process shares. */
#include <cuda_runtime_api.h>
#include <sys/wait.h>
#include <unistd.h>

#include "case.h"

/* Forks before either side has used CUDA, and returns only in the child. */
static cudaIpcMemHandle_t handle_from_parent(void) {
    cudaIpcMemHandle_t handle;
    int channel[2], status;
    OK(pipe(channel));
    pid_t child = fork();
    if (child == 0) {
        OK(close(channel[1]));
        HOLDS(read(channel[0], &handle, sizeof handle) == sizeof handle);
        return handle;
    }
    void *block;
    OK(cudaMalloc(&block, LARGE));
    OK(cudaIpcGetMemHandle(&handle, block));
    HOLDS(write(channel[1], &handle, sizeof handle) == sizeof handle);
    HOLDS(waitpid(child, &status, 0) == child);
    _exit(status != 0);
}

static void *shared;

CASE(past_end) { // @finds memset-out-of-bounds
    cudaIpcMemHandle_t handle = handle_from_parent();
    OK(cudaIpcOpenMemHandle(&shared, handle, cudaIpcMemLazyEnablePeerAccess)); // @note
    TRY(cudaMemset(shared, 0, LARGE + buggy));                                 // @bug
}

CASE(closed) { // @finds use-after-free
    cudaIpcMemHandle_t handle = handle_from_parent();
    OK(cudaIpcOpenMemHandle(&shared, handle, cudaIpcMemLazyEnablePeerAccess)); // @note
    if (buggy)
        OK(cudaIpcCloseMemHandle(shared)); // @note
    TRY(cudaMemset(shared, 0, SIZE));      // @bug
}
