// Makes, switches and destroys contexts.
#include "tests/sim/driver/block.h"
#include "tests/sim/driver/device.h"
#include "tests/sim/driver/handle.h"
#include "tests/sim/driver/log.h"
#include "tests/sim/driver/stream.h"

// The runtime uses the first forms, which cuda.h hides.
#undef cuDevicePrimaryCtxRelease
#undef cuDevicePrimaryCtxReset
CUresult cuDevicePrimaryCtxRelease(CUdevice device);
CUresult cuDevicePrimaryCtxReset(CUdevice device);
CUresult cuCtxCreate_v2(CUcontext *context, unsigned flags, CUdevice device);

static struct context primary;
static int primary_users;
static size_t limits[CU_LIMIT_MAX] = {
    [CU_LIMIT_STACK_SIZE] = 1024,
    [CU_LIMIT_PRINTF_FIFO_SIZE] = 8650752,
    [CU_LIMIT_MALLOC_HEAP_SIZE] = 8 << 20,
};

static CUresult check_handle(CUcontext handle) {
    if ((struct context *)handle != &primary && handle_check(HANDLE_CONTEXT, handle))
        return fail(CUDA_ERROR_INVALID_CONTEXT, "Context %p is not valid", (void *)handle);
    return CUDA_SUCCESS;
}

static void activate(struct context *context) {
    context->active = true;
    // The real driver also logs during calls that succeed.
    log_warning("Kernels do not execute on the simulated device");
}

static void wipe(struct context *context) {
    blocks_remove_owned_by(context);
    handles_destroy_owned_by(context);
    *context = (struct context){0};
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
    ENTER(NEEDS_INIT);
    REQUIRE(context, "pctx cannot be NULL");
    TRY(device_check(device));
    if (!primary.active)
        activate(&primary);
    primary_users++;
    *context = (CUcontext)&primary;
    return CUDA_SUCCESS;
}

static CUresult release_primary(CUdevice device) {
    TRY(device_check(device));
    if (primary_users == 0)
        return fail(CUDA_ERROR_INVALID_CONTEXT, "The primary context is not retained");
    if (--primary_users == 0)
        wipe(&primary);
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
    ENTER(NEEDS_INIT);
    return release_primary(device);
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device) {
    ENTER(NEEDS_INIT);
    return release_primary(device);
}

static CUresult reset_primary(CUdevice device) {
    TRY(device_check(device));
    wipe(&primary);
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxReset(CUdevice device) {
    ENTER(NEEDS_INIT);
    TRY(reset_primary(device));
    primary_users = 0;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxReset_v2(CUdevice device) {
    ENTER(NEEDS_INIT);
    return reset_primary(device);
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned *flags, int *active) {
    ENTER(NEEDS_INIT);
    REQUIRE(flags && active, "flags and active cannot be NULL");
    TRY(device_check(device));
    *flags = 0;
    *active = primary.active;
    return CUDA_SUCCESS;
}

static CUresult create(CUcontext *handle, CUdevice device) {
    REQUIRE(handle, "pctx cannot be NULL");
    TRY(device_check(device));
    struct context *context = handle_create(HANDLE_CONTEXT, sizeof *context, NULL);
    activate(context);
    *handle = (CUcontext)context;
    return context_push(context);
}

CUresult cuCtxCreate_v2(CUcontext *context, unsigned flags, CUdevice device) {
    ENTER(NEEDS_INIT);
    return create(context, device);
}

#if CUDA_VERSION >= 12050
CUresult cuCtxCreate_v4(CUcontext *context, CUctxCreateParams *parameters, unsigned flags,
                        CUdevice device) {
    ENTER(NEEDS_INIT);
    return create(context, device);
}
#endif

// The object stays, inactive, because other threads may still have it current.
CUresult cuCtxDestroy_v2(CUcontext handle) {
    ENTER(NEEDS_INIT);
    REQUIRE(handle, "ctx cannot be NULL");
    TRY(check_handle(handle));
    struct context *context = (struct context *)handle;
    if (context == &primary || !context->active)
        return fail(CUDA_ERROR_INVALID_CONTEXT, "The context is primary or already destroyed");
    wipe(context);
    if (context_current() == context)
        context_pop();
    return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *context) {
    ENTER(NEEDS_INIT);
    REQUIRE(context, "pctx cannot be NULL");
    *context = (CUcontext)context_current();
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
    ENTER(NEEDS_INIT);
    if (context)
        TRY(check_handle(context));
    context_pop();
    return context ? context_push((struct context *)context) : CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent_v2(CUcontext context) {
    ENTER(NEEDS_INIT);
    TRY(check_handle(context));
    return context_push((struct context *)context);
}

CUresult cuCtxPopCurrent_v2(CUcontext *context) {
    ENTER(NEEDS_INIT);
    struct context *popped = context_pop();
    if (context)
        *context = (CUcontext)popped;
    return popped ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

static CUresult get_device(CUdevice *device, CUcontext context) {
    REQUIRE(device, "device cannot be NULL");
    TRY(check_handle(context ? context : (CUcontext)context_current()));
    *device = 0;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device) {
    ENTER(NEEDS_INIT);
    return get_device(device, NULL);
}

CUresult cuCtxGetDevice_v2(CUdevice *device, CUcontext context) {
    ENTER(NEEDS_INIT);
    return get_device(device, context);
}

CUresult cuCtxSynchronize(void) {
    ENTER(NEEDS_CONTEXT);
    return streams_wait_for_all(context_current());
}

CUresult cuCtxSynchronize_v2(CUcontext context) {
    ENTER(context ? NEEDS_INIT : NEEDS_CONTEXT);
    if (context)
        TRY(check_handle(context));
    return streams_wait_for_all(context ? (struct context *)context : context_current());
}

CUresult cuCtxSetLimit(CUlimit limit, size_t value) {
    ENTER(NEEDS_CONTEXT);
    REQUIRE(limit < CU_LIMIT_MAX, "Unknown limit %d", limit);
    limits[limit] = value;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetLimit(size_t *value, CUlimit limit) {
    ENTER(NEEDS_CONTEXT);
    REQUIRE(value && limit < CU_LIMIT_MAX, "pvalue is NULL or limit %d is unknown", limit);
    *value = limits[limit];
    return CUDA_SUCCESS;
}
