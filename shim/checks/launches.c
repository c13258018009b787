#include "shim/checks/launches.h"

#include "shim/api/driver.h"
#include "shim/base/peek.h"
#include "shim/state/code.h"

#include <string.h>

typedef struct {
    LaunchConfig config;
    uint64_t handle; /* 0 when it is not known to be the driver's */
    Kernel kernel;
} Launch;

static void read_dimensions(const Call *call, Role role, uint32_t dimensions[3]) {
    const ApiMember *parameter = call_parameter(call, role);
    if (parameter->kind == API_STRUCT)
        memcpy(dimensions, call_bytes(call, parameter), 3 * sizeof *dimensions);
    else
        for (int axis = 0; axis < 3; axis++)
            dimensions[axis] = (uint32_t)*call_word(call, parameter[axis].place);
}

static bool read_launch(const Call *call, Launch *launch) {
    uint64_t handle = call_get(call, ROLE_KERNEL);
    *launch = (Launch){0};
    launch->handle = kernel_find(handle, &launch->kernel) && launch->kernel.symbol ? handle : 0;
    if (call_parameter(call, ROLE_PARAMS))
        return peek(&launch->config, call_get(call, ROLE_PARAMS), sizeof launch->config);
    read_dimensions(call, ROLE_GRID, launch->config.grid);
    read_dimensions(call, ROLE_BLOCK, launch->config.block);
    launch->config.shared = (uint32_t)call_get(call, ROLE_SHARED);
    return true;
}

static int kernel_attribute(const Launch *launch, int attribute) {
    if (!launch->handle)
        return -1;
    return driver_kernel_attribute(launch->handle, launch->kernel.is_function, attribute);
}

static Finding *past_limit(const char *what, uint64_t value, const char *whose, int limit) {
    if (limit < 0 || value <= (uint64_t)limit)
        return NULL;
    return finding_new("launch-limit", EXPLAINS_FAILURE,
                       "the launch asks for %s %s, and %s allows %s", grouped(value).text, what,
                       whose, grouped(limit).text);
}

static Finding *check_empty(const LaunchConfig *config) {
    for (int axis = 0; axis < 3; axis++)
        if (!config->grid[axis] || !config->block[axis])
            return finding_hint(
                finding_new("launch-limit", EXPLAINS_FAILURE,
                            "the launch has %sDim.%c = 0, and the least allowed is 1",
                            config->grid[axis] ? "block" : "grid", "xyz"[axis]),
                "round up, as in (n + block - 1) / block, and skip the launch when n is 0");
    return NULL;
}

static Finding *check_block(const Launch *launch) {
    const uint32_t *block = launch->config.block;
    uint64_t threads;
    if (__builtin_mul_overflow((uint64_t)block[0] * block[1], block[2], &threads))
        threads = UINT64_MAX;
    Finding *finding = past_limit("threads in a block", threads, "the GPU",
                                  driver_device_attribute(DEVICE_MAX_THREADS_PER_BLOCK));
    for (int axis = 0; axis < 3 && !finding; axis++)
        finding = past_limit(phrase("threads in blockDim.%c", "xyz"[axis]).text, block[axis],
                             "the GPU", driver_device_attribute(DEVICE_MAX_BLOCK_X + axis));
    if (finding)
        return finding_hint(finding, "use smaller blocks and more of them; the grid comes first "
                                     "in <<<grid, block>>>");
    finding = past_limit("threads in a block", threads, "this kernel",
                         kernel_attribute(launch, KERNEL_MAX_THREADS_PER_BLOCK));
    if (!finding)
        return NULL;
    return finding_hint(finding,
                        "its __launch_bounds__ or its %d registers a thread set that limit; use "
                        "smaller blocks",
                        kernel_attribute(launch, KERNEL_REGISTERS));
}

static Finding *check_grid(const LaunchConfig *config) {
    Finding *finding = NULL;
    for (int axis = 0; axis < 3 && !finding; axis++)
        finding = past_limit(phrase("blocks in gridDim.%c", "xyz"[axis]).text, config->grid[axis],
                             "the GPU", driver_device_attribute(DEVICE_MAX_GRID_X + axis));
    return finding_hint(finding, "put the longest dimension in x, or loop inside the kernel");
}

static Finding *check_shared(const Launch *launch) {
    static const char what[] = "bytes of dynamic shared memory";
    uint32_t asked = launch->config.shared;
    int fixed = kernel_attribute(launch, KERNEL_STATIC_SHARED);
    int most = driver_device_attribute(DEVICE_MAX_SHARED_OPT_IN) - (fixed > 0 ? fixed : 0);
    Finding *finding = past_limit(what, asked, "the GPU", most);
    if (finding)
        return finding_hint(finding, "use smaller tiles");
    finding =
        past_limit(what, asked, "this kernel", kernel_attribute(launch, KERNEL_MAX_DYNAMIC_SHARED));
    return finding_hint(finding,
                        "opt in to as much as %s with cudaFuncSetAttribute(kernel, "
                        "cudaFuncAttributeMaxDynamicSharedMemorySize, bytes)",
                        counted(most, "byte").text);
}

Finding *explain_launch(const Call *call) {
    Launch launch;
    bool refused = call->status == STATUS_INVALID_VALUE ||
                   call->status == STATUS_INVALID_CONFIGURATION ||
                   call->status == STATUS_LAUNCH_OUT_OF_RESOURCES;
    if (!refused || !read_launch(call, &launch))
        return NULL;
    Finding *finding = check_empty(&launch.config);
    if (!finding)
        finding = check_block(&launch);
    if (!finding)
        finding = check_grid(&launch.config);
    if (!finding)
        finding = check_shared(&launch);
    if (finding)
        finding->kernel = launch.kernel.symbol;
    return finding;
}

const char *launched_kernel(const Call *call) {
    Kernel kernel;
    bool known =
        call->operation->kind == OP_LAUNCH && kernel_find(call_get(call, ROLE_KERNEL), &kernel);
    return known ? kernel.symbol : NULL;
}
