// The limits, flags and peers of a context.
#include "tests/sim/driver/context.h"
#include "tests/sim/driver/device.h"
#include "tests/sim/driver/fault.h"

static size_t limits[CU_LIMIT_MAX] = {
    [CU_LIMIT_STACK_SIZE] = 1024,
    [CU_LIMIT_PRINTF_FIFO_SIZE] = 8650752,
    [CU_LIMIT_MALLOC_HEAP_SIZE] = 8 << 20,
};

CUresult cuCtxSetLimit(CUlimit limit, size_t value) {
    ENTER(NEEDS_CONTEXT);
    REQUIRE(limit < CU_LIMIT_MAX, "Unknown limit %d", limit);
    limits[limit] = value;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetLimit(size_t *value, CUlimit limit) {
    ENTER(NEEDS_CONTEXT);
    REQUIRE(value && limit < CU_LIMIT_MAX, "pvalue is NULL or limit %d is unknown", limit);
    TRY(fault_notice(context_current()));
    *value = limits[limit];
    return CUDA_SUCCESS;
}

CUresult cuCtxGetFlags(unsigned *flags) {
    ENTER(NEEDS_INIT);
    REQUIRE(flags, "flags cannot be NULL");
    TRY(context_device(&(CUdevice){0}, NULL));
    *flags = 0;
    return CUDA_SUCCESS;
}

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags) {
    ENTER(NEEDS_CONTEXT);
    CUdevice device;
    REQUIRE(peer && flags == 0, "peerContext cannot be NULL, and flags must be 0");
    TRY(context_device(&device, peer));
    if (device == device_current())
        return fail(CUDA_ERROR_INVALID_DEVICE, "A device is not its own peer");
    if (!devices_are_peers(device, device_current()))
        return fail(CUDA_ERROR_PEER_ACCESS_UNSUPPORTED, "The devices cannot reach each other");
    if (context_current()->peers >> device & 1)
        return fail(CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED, "Peer access is already enabled");
    context_current()->peers |= 1U << device;
    return CUDA_SUCCESS;
}

CUresult cuCtxDisablePeerAccess(CUcontext peer) {
    ENTER(NEEDS_CONTEXT);
    CUdevice device;
    TRY(context_device(&device, peer));
    if (!(context_current()->peers >> device & 1))
        return fail(CUDA_ERROR_PEER_ACCESS_NOT_ENABLED, "Peer access is not enabled");
    context_current()->peers &= ~(1U << device);
    return CUDA_SUCCESS;
}
