// Launches kernels, graphs and host functions.
#include "tests/sim/driver/device.h"
#include "tests/sim/driver/switches.h"
#include "tests/sim/driver/work.h"

static CUresult submit(const struct node *node, CUstream handle) {
    CUstream stream;
    TRY(stream_for_work(handle, &stream));
    work_submit(node, stream);
    bool blocks = !stream->capture && switch_is("CUDA_LAUNCH_BLOCKING", "1");
    return blocks ? stream_finish(stream) : CUDA_SUCCESS;
}

static CUresult launch_kernel(const CUlaunchConfig *launch, CUfunction function, void **arguments,
                              void **extra) {
    struct node node;
    TRY(node_for_launch(&node, launch, function, arguments, extra));
    CUresult status = submit(&node, launch->hStream);
    node_release(&node);
    return status;
}

#define SHAPE_PARAMETERS                                                                           \
    unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x, unsigned block_y,         \
        unsigned block_z, unsigned shared_memory, CUstream stream
#define SHAPE grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_memory, stream

BOTH_FORMS(cuLaunchKernel, _ptsz,
           (CUfunction function, SHAPE_PARAMETERS, void **arguments, void **extra),
           (function, SHAPE, arguments, extra)) {
    return launch_kernel(&(CUlaunchConfig){SHAPE, NULL, 0}, function, arguments, extra);
}

BOTH_FORMS(cuLaunchCooperativeKernel, _ptsz,
           (CUfunction function, SHAPE_PARAMETERS, void **arguments),
           (function, SHAPE, arguments)) {
    double threads = (double)grid_x * grid_y * grid_z * block_x * block_y * block_z;
    if (threads > DEVICE_SM_COUNT * DEVICE_THREADS_PER_SM)
        return fail(CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE, "The grid does not fit the device");
    return launch_kernel(&(CUlaunchConfig){SHAPE, NULL, 0}, function, arguments, NULL);
}

BOTH_FORMS(cuLaunchKernelEx, _ptsz,
           (const CUlaunchConfig *launch, CUfunction function, void **arguments, void **extra),
           (launch, function, arguments, extra)) {
    return launch_kernel(launch, function, arguments, extra);
}

BOTH_FORMS(cuGraphLaunch, _ptsz, (CUgraphExec executable, CUstream stream), (executable, stream)) {
    REQUIRE(executable, "hGraphExec cannot be NULL");
    TRY(handle_check(HANDLE_GRAPH_EXEC, executable));
    return submit(&(struct node){.type = NODE_CHILD, .child = (CUgraph)executable}, stream);
}

BOTH_FORMS(cuLaunchHostFunc, _ptsz, (CUstream stream, CUhostFn function, void *data),
           (stream, function, data)) {
    REQUIRE(function, "fn cannot be NULL");
    return submit(&(struct node){.type = NODE_HOST, .host = {.function = function, .data = data}},
                  stream);
}

BOTH_FORMS(cuStreamAddCallback, _ptsz,
           (CUstream handle, CUstreamCallback callback, void *data, unsigned flags),
           (handle, callback, data, flags)) {
    REQUIRE(callback && flags == 0, "callback cannot be NULL, and flags must be 0");
    CUstream stream;
    TRY(stream_outside_capture(handle, &stream));
    return submit(&(struct node){.type = NODE_HOST, .host = {NULL, callback, handle, data}},
                  handle);
}
