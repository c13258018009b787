#include "tests/sim/driver/context.h"

#include "tests/sim/driver/block.h"
#include "tests/sim/driver/device.h"
#include "tests/sim/driver/handle.h"
#include "tests/sim/driver/log.h"
#include "tests/sim/driver/trigger.h"
#include "tests/sim/driver/work.h"

// The runtime uses the first forms, which cuda.h hides.
#undef cuDevicePrimaryCtxRelease
#undef cuDevicePrimaryCtxReset
CUresult cuDevicePrimaryCtxRelease(CUdevice device);
CUresult cuDevicePrimaryCtxReset(CUdevice device);
CUresult cuCtxCreate_v2(CUcontext *context, unsigned flags, CUdevice device);

static struct context primaries[MAX_DEVICES];
static int primary_users[MAX_DEVICES];
static CUresult lost[MAX_DEVICES]; // a fault takes the device from the process for good

static bool is_primary(CUcontext handle) {
    return (uintptr_t)handle - (uintptr_t)primaries < sizeof primaries;
}

static CUresult check_handle(CUcontext handle) {
    if (!is_primary(handle) && handle_check(HANDLE_CONTEXT, handle))
        return fail(CUDA_ERROR_INVALID_CONTEXT, "Context %p is not valid", (void *)handle);
    return CUDA_SUCCESS;
}

static void activate(struct context *context, CUdevice device) {
    context->device = device;
    context->active = true;
    context->dumps = *dump_settings_global();
    trigger_start(context);
    // The real driver also logs during calls that succeed.
    log_warning("Kernels do not execute on the simulated device");
}

static CUresult check_usable(CUdevice device) {
    TRY(device_check(device));
    return lost[device] ? fail(lost[device], "A kernel has faulted on this device") : CUDA_SUCCESS;
}

static void wipe(struct context *context) {
    work_drop(context);
    lost[context->device] = lost[context->device] ?: context->doomed;
    blocks_remove_owned_by(context);
    handles_destroy_owned_by(context);
    *context = (struct context){.device = context->device};
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
    ENTER(NEEDS_INIT);
    REQUIRE(context, "pctx cannot be NULL");
    TRY(check_usable(device));
    if (!primaries[device].active)
        activate(&primaries[device], device);
    primary_users[device]++;
    *context = (CUcontext)&primaries[device];
    return CUDA_SUCCESS;
}

static CUresult release_primary(CUdevice device) {
    TRY(device_check(device));
    if (primary_users[device] == 0)
        return fail(CUDA_ERROR_INVALID_CONTEXT, "The primary context is not retained");
    if (--primary_users[device] == 0)
        wipe(&primaries[device]);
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
    wipe(&primaries[device]);
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxReset(CUdevice device) {
    ENTER(NEEDS_INIT);
    TRY(reset_primary(device));
    primary_users[device] = 0;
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
    *active = primaries[device].active;
    return CUDA_SUCCESS;
}

static CUresult create(CUcontext *handle, CUdevice device) {
    REQUIRE(handle, "pctx cannot be NULL");
    TRY(check_usable(device));
    TRY(primaries[device].sticky);
    struct context *context = handle_create(HANDLE_CONTEXT, sizeof *context, NULL);
    activate(context, device);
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
    if (is_primary(handle) || !context->active)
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

CUresult context_device(CUdevice *device, CUcontext context) {
    REQUIRE(device, "device cannot be NULL");
    context = context ?: (CUcontext)context_current();
    TRY(check_handle(context));
    *device = ((struct context *)context)->device;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device) {
    ENTER(NEEDS_INIT);
    return context_device(device, NULL);
}

CUresult cuCtxGetDevice_v2(CUdevice *device, CUcontext context) {
    ENTER(NEEDS_INIT);
    return context_device(device, context);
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
