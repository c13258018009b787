#include "tests/sim/runtime/device.h"

#include "tests/sim/runtime/call.h"

#include <string.h>

int device_check(int device) {
    int count;
    TRY(driver_functions(false)->cuDeviceGetCount(&count));
    if (device < 0 || device >= count)
        return refuse(cudaErrorInvalidDevice, "The device ordinal is out of range");
    return cudaSuccess;
}

static int store(int *result, int value) {
    REQUIRE(result, "The result pointer cannot be NULL");
    *result = value;
    return cudaSuccess;
}

static int count_devices(const struct driver *cu, int *count) {
    TRY(store(count, 0));
    TRY(call_begin(NEEDS_DRIVER));
    return (int)cu->cuDeviceGetCount(count);
}

static int context_of(int device, CUcontext *context) {
    TRY(device_check(device));
    return primary_context(device, context);
}

static int set_device(const struct driver *cu, int device) {
    CUcontext context;
    TRY(context_of(device, &context));
    return (int)cu->cuCtxSetCurrent(context);
}

static int get_properties(const struct driver *cu, struct cudaDeviceProp *properties, int device) {
    REQUIRE(properties, "prop cannot be NULL");
    TRY(device_check(device));
    memset(properties, 0, sizeof *properties);
    int shared_memory = 0;
    int shared_memory_optin = 0;
    const struct {
        int *value;
        CUdevice_attribute attribute;
    } rows[] = {
        {&properties->major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR},
        {&properties->minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR},
        {&properties->warpSize, CU_DEVICE_ATTRIBUTE_WARP_SIZE},
        {&properties->maxThreadsPerBlock, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK},
        {&properties->multiProcessorCount, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT},
        {&properties->pageableMemoryAccess, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS},
        {&properties->pciBusID, CU_DEVICE_ATTRIBUTE_PCI_BUS_ID},
        {&shared_memory, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK},
        {&shared_memory_optin, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN},
    };
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        TRY(cu->cuDeviceGetAttribute(rows[i].value, rows[i].attribute, device));
    for (int axis = 0; axis < 3; axis++) {
        TRY(cu->cuDeviceGetAttribute(&properties->maxThreadsDim[axis],
                                     CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X + axis, device));
        TRY(cu->cuDeviceGetAttribute(&properties->maxGridSize[axis],
                                     CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X + axis, device));
    }
    properties->sharedMemPerBlock = shared_memory;
    properties->sharedMemPerBlockOptin = shared_memory_optin;
    TRY(cu->get_uuid(&properties->uuid, device));
    TRY(cu->cuDeviceTotalMem(&properties->totalGlobalMem, device));
    return (int)cu->cuDeviceGetName(properties->name, sizeof properties->name, device);
}

static int enable_peer(const struct driver *cu, int peer, unsigned flags) {
    CUcontext context;
    TRY(context_of(peer, &context));
    return (int)cu->cuCtxEnablePeerAccess(context, flags);
}

static int disable_peer(const struct driver *cu, int peer) {
    CUcontext context;
    TRY(context_of(peer, &context));
    return (int)cu->cuCtxDisablePeerAccess(context);
}

// clang-format off
DEFINE(cudaRuntimeGetVersion, NEEDS_NOTHING, (int *version), store(version, CUDART_VERSION))
DEFINE(cudaDriverGetVersion, NEEDS_NOTHING, (int *version),
       driver_is_loaded() ? (int)cu->cuDriverGetVersion(version) : store(version, 0))
DEFINE(cudaGetDriverEntryPointByVersion, NEEDS_DRIVER,
       (const char *name, void **function, unsigned version, unsigned long long flags,
        enum cudaDriverEntryPointQueryResult *result),
       cu->get_proc_address(name, function, version, flags, (void *)result))

DEFINE(cudaGetDeviceCount, NEEDS_NOTHING, (int *count), count_devices(cu, count))
DEFINE(cudaGetDevice, NEEDS_DRIVER, (int *device), store(device, current_device()))
DEFINE(cudaSetDevice, NEEDS_DRIVER, (int device), set_device(cu, device))
DEFINE(cudaGetDeviceProperties, NEEDS_DRIVER, (struct cudaDeviceProp *properties, int device),
       get_properties(cu, properties, device))
DEFINE(cudaDeviceGetAttribute, NEEDS_DRIVER, (int *value, enum cudaDeviceAttr attribute, int device),
       cu->cuDeviceGetAttribute(value, (CUdevice_attribute)attribute, device))
DEFINE(cudaDeviceSetLimit, NEEDS_CONTEXT, (enum cudaLimit limit, size_t value),
       cu->cuCtxSetLimit((CUlimit)limit, value))
DEFINE(cudaDeviceGetLimit, NEEDS_CONTEXT, (size_t *value, enum cudaLimit limit),
       cu->cuCtxGetLimit(value, (CUlimit)limit))
DEFINE(cudaDeviceSynchronize, NEEDS_CONTEXT, (void), cu->synchronize_context(NULL))
DEFINE(cudaDeviceReset, NEEDS_DRIVER, (void), cu->reset_primary_context(current_device()))

DEFINE(cudaDeviceCanAccessPeer, NEEDS_DRIVER, (int *can, int device, int peer),
       cu->cuDeviceCanAccessPeer(can, device, peer))
DEFINE(cudaDeviceEnablePeerAccess, NEEDS_CONTEXT, (int peer, unsigned flags),
       enable_peer(cu, peer, flags))
DEFINE(cudaDeviceDisablePeerAccess, NEEDS_CONTEXT, (int peer), disable_peer(cu, peer))
DEFINE(cudaDeviceGetPCIBusId, NEEDS_DRIVER, (char *id, int size, int device),
       cu->cuDeviceGetPCIBusId(id, size, device))
// clang-format on
