// Allocates and frees. The caller's result pointers go straight to the driver.
#include "tests/sim/runtime/call.h"

#include <string.h>

// The driver refuses a size of 0, for which the runtime gives a null pointer.
static int allocate_nothing(void **pointer) {
    REQUIRE(pointer, "The result pointer cannot be NULL");
    *pointer = NULL;
    return cudaSuccess;
}

#define ALLOCATE(pointer, size, call)                                                              \
    ((pointer) && (size) ? (int)(call) : allocate_nothing(pointer))

static int allocate_pitched(const struct driver *cu, void **pointer, size_t *pitch, size_t width,
                            size_t height) {
    REQUIRE(pitch, "pitch cannot be NULL");
    *pitch = 0;
    return ALLOCATE(pointer, width && height,
                    cu->cuMemAllocPitch((CUdeviceptr *)pointer, pitch, width, height, 4));
}

static int allocate_3d(const struct driver *cu, struct cudaPitchedPtr *result,
                       struct cudaExtent extent) {
    REQUIRE(result, "pitchedDevPtr cannot be NULL");
    result->xsize = extent.width;
    result->ysize = extent.height;
    return allocate_pitched(cu, &result->ptr, &result->pitch, extent.width,
                            extent.height * extent.depth);
}

static int describe(const struct driver *cu, struct cudaPointerAttributes *result,
                    const void *pointer) {
    REQUIRE(result, "attributes cannot be NULL");
    unsigned type;
    unsigned managed;
    CUpointer_attribute attributes[] = {
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
        CU_POINTER_ATTRIBUTE_HOST_POINTER};
    void *data[] = {&type, &managed, &result->device, &result->devicePointer, &result->hostPointer};
    TRY(cu->cuPointerGetAttributes(sizeof data / sizeof *data, attributes, data,
                                   (CUdeviceptr)pointer));
    result->type = managed ? cudaMemoryTypeManaged : (enum cudaMemoryType)type;
    return cudaSuccess;
}

static CUipcMemHandle driver_handle(cudaIpcMemHandle_t handle) {
    CUipcMemHandle same;
    memcpy(&same, &handle, sizeof same);
    return same;
}

// clang-format off
DEFINE(cudaMalloc, NEEDS_CONTEXT, (void **pointer, size_t size),
       ALLOCATE(pointer, size, cu->cuMemAlloc((CUdeviceptr *)pointer, size)))
DEFINE(cudaMallocManaged, NEEDS_CONTEXT, (void **pointer, size_t size, unsigned flags),
       ALLOCATE(pointer, size, cu->cuMemAllocManaged((CUdeviceptr *)pointer, size, flags)))
DEFINE(cudaMallocPitch, NEEDS_CONTEXT, (void **pointer, size_t *pitch, size_t width, size_t height),
       allocate_pitched(cu, pointer, pitch, width, height))
DEFINE(cudaMalloc3D, NEEDS_CONTEXT, (struct cudaPitchedPtr *result, struct cudaExtent extent),
       allocate_3d(cu, result, extent))
DEFINE(cudaFree, NEEDS_CONTEXT, (void *pointer),
       pointer ? cu->cuMemFree((CUdeviceptr)pointer) : CUDA_SUCCESS)

DEFINE(cudaMallocHost, NEEDS_CONTEXT, (void **pointer, size_t size),
       ALLOCATE(pointer, size, cu->cuMemHostAlloc(pointer, size, 0)))
DEFINE(cudaHostAlloc, NEEDS_CONTEXT, (void **pointer, size_t size, unsigned flags),
       ALLOCATE(pointer, size, cu->cuMemHostAlloc(pointer, size, flags)))
DEFINE(cudaFreeHost, NEEDS_CONTEXT, (void *pointer),
       pointer ? cu->cuMemFreeHost(pointer) : CUDA_SUCCESS)
DEFINE(cudaHostRegister, NEEDS_CONTEXT, (void *pointer, size_t size, unsigned flags),
       cu->cuMemHostRegister(pointer, size, flags))
DEFINE(cudaHostUnregister, NEEDS_CONTEXT, (void *pointer), cu->cuMemHostUnregister(pointer))
DEFINE(cudaHostGetDevicePointer, NEEDS_CONTEXT, (void **result, void *pointer, unsigned flags),
       cu->cuMemHostGetDevicePointer((CUdeviceptr *)result, pointer, flags))

DEFINE_BOTH(cudaMallocAsync, _ptsz, (void **pointer, size_t size, cudaStream_t stream),
            cu->cuMemAllocAsync((CUdeviceptr *)pointer, size, stream))
DEFINE_BOTH(cudaMallocFromPoolAsync, _ptsz,
            (void **pointer, size_t size, cudaMemPool_t pool, cudaStream_t stream),
            cu->cuMemAllocFromPoolAsync((CUdeviceptr *)pointer, size, pool, stream))
DEFINE_BOTH(cudaFreeAsync, _ptsz, (void *pointer, cudaStream_t stream),
            cu->cuMemFreeAsync((CUdeviceptr)pointer, stream))
DEFINE(cudaMemPoolCreate, NEEDS_CONTEXT,
       (cudaMemPool_t *pool, const struct cudaMemPoolProps *properties),
       cu->cuMemPoolCreate(pool, (const CUmemPoolProps *)properties))
DEFINE(cudaMemPoolDestroy, NEEDS_CONTEXT, (cudaMemPool_t pool), cu->cuMemPoolDestroy(pool))
DEFINE(cudaMemPoolSetAccess, NEEDS_CONTEXT,
       (cudaMemPool_t pool, const struct cudaMemAccessDesc *access, size_t count),
       cu->cuMemPoolSetAccess(pool, (const CUmemAccessDesc *)access, count))
DEFINE(cudaDeviceGetDefaultMemPool, NEEDS_CONTEXT, (cudaMemPool_t *pool, int device),
       cu->cuDeviceGetDefaultMemPool(pool, device))

DEFINE(cudaIpcGetMemHandle, NEEDS_CONTEXT, (cudaIpcMemHandle_t *handle, void *pointer),
       cu->cuIpcGetMemHandle((CUipcMemHandle *)handle, (CUdeviceptr)pointer))
DEFINE(cudaIpcOpenMemHandle, NEEDS_CONTEXT,
       (void **pointer, cudaIpcMemHandle_t handle, unsigned flags),
       cu->cuIpcOpenMemHandle((CUdeviceptr *)pointer, driver_handle(handle), flags))
DEFINE(cudaIpcCloseMemHandle, NEEDS_CONTEXT, (void *pointer),
       cu->cuIpcCloseMemHandle((CUdeviceptr)pointer))

DEFINE(cudaMemGetInfo, NEEDS_CONTEXT, (size_t *free_memory, size_t *total),
       cu->cuMemGetInfo(free_memory, total))
DEFINE(cudaPointerGetAttributes, NEEDS_CONTEXT,
       (struct cudaPointerAttributes *result, const void *pointer), describe(cu, result, pointer))
// clang-format on
