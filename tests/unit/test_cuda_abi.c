/* Holds shim/api/cuda_abi.h to the toolkit's headers. Most mistakes stop it from compiling. */
#include "shim/api/cuda_abi.h"
#include "tests/unit/unit.h"

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stddef.h>

#define SAME(ours, theirs) _Static_assert((long)(ours) == (long)(theirs), #ours " is not " #theirs)
#define BOTH(ours, driver, runtime)                                                                \
    SAME(ours, driver);                                                                            \
    SAME(ours, runtime)

BOTH(STATUS_SUCCESS, CUDA_SUCCESS, cudaSuccess);
BOTH(STATUS_INVALID_VALUE, CUDA_ERROR_INVALID_VALUE, cudaErrorInvalidValue);
BOTH(STATUS_OUT_OF_MEMORY, CUDA_ERROR_OUT_OF_MEMORY, cudaErrorMemoryAllocation);
BOTH(STATUS_NOT_INITIALIZED, CUDA_ERROR_NOT_INITIALIZED, cudaErrorInitializationError);
BOTH(STATUS_DEINITIALIZED, CUDA_ERROR_DEINITIALIZED, cudaErrorCudartUnloading);
SAME(STATUS_INVALID_CONFIGURATION, cudaErrorInvalidConfiguration);
SAME(STATUS_INVALID_PITCH, cudaErrorInvalidPitchValue);
SAME(STATUS_INVALID_SYMBOL, cudaErrorInvalidSymbol);
SAME(STATUS_INVALID_DIRECTION, cudaErrorInvalidMemcpyDirection);
BOTH(STATUS_STUB_LIBRARY, CUDA_ERROR_STUB_LIBRARY, cudaErrorStubLibrary);
SAME(STATUS_INSUFFICIENT_DRIVER, cudaErrorInsufficientDriver);
SAME(STATUS_CALL_REQUIRES_NEWER_DRIVER, cudaErrorCallRequiresNewerDriver);
BOTH(STATUS_DEVICES_UNAVAILABLE, CUDA_ERROR_DEVICE_UNAVAILABLE, cudaErrorDevicesUnavailable);
SAME(STATUS_INVALID_DEVICE_FUNCTION, cudaErrorInvalidDeviceFunction);
BOTH(STATUS_NO_DEVICE, CUDA_ERROR_NO_DEVICE, cudaErrorNoDevice);
BOTH(STATUS_INVALID_DEVICE, CUDA_ERROR_INVALID_DEVICE, cudaErrorInvalidDevice);
BOTH(STATUS_INVALID_CONTEXT, CUDA_ERROR_INVALID_CONTEXT, cudaErrorDeviceUninitialized);
BOTH(STATUS_ALREADY_MAPPED, CUDA_ERROR_ALREADY_MAPPED, cudaErrorAlreadyMapped);
BOTH(STATUS_NO_BINARY_FOR_GPU, CUDA_ERROR_NO_BINARY_FOR_GPU, cudaErrorNoKernelImageForDevice);
BOTH(STATUS_ECC_UNCORRECTABLE, CUDA_ERROR_ECC_UNCORRECTABLE, cudaErrorECCUncorrectable);
BOTH(STATUS_NVLINK_UNCORRECTABLE, CUDA_ERROR_NVLINK_UNCORRECTABLE, cudaErrorNvlinkUncorrectable);
BOTH(STATUS_UNSUPPORTED_PTX_VERSION, CUDA_ERROR_UNSUPPORTED_PTX_VERSION,
     cudaErrorUnsupportedPtxVersion);
BOTH(STATUS_INVALID_HANDLE, CUDA_ERROR_INVALID_HANDLE, cudaErrorInvalidResourceHandle);
BOTH(STATUS_NOT_FOUND, CUDA_ERROR_NOT_FOUND, cudaErrorSymbolNotFound);
BOTH(STATUS_NOT_READY, CUDA_ERROR_NOT_READY, cudaErrorNotReady);
BOTH(STATUS_ILLEGAL_ADDRESS, CUDA_ERROR_ILLEGAL_ADDRESS, cudaErrorIllegalAddress);
BOTH(STATUS_LAUNCH_OUT_OF_RESOURCES, CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES,
     cudaErrorLaunchOutOfResources);
BOTH(STATUS_LAUNCH_TIMEOUT, CUDA_ERROR_LAUNCH_TIMEOUT, cudaErrorLaunchTimeout);
BOTH(STATUS_PEER_ACCESS_ALREADY_ENABLED, CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED,
     cudaErrorPeerAccessAlreadyEnabled);
BOTH(STATUS_PEER_ACCESS_NOT_ENABLED, CUDA_ERROR_PEER_ACCESS_NOT_ENABLED,
     cudaErrorPeerAccessNotEnabled);
BOTH(STATUS_PRIMARY_CONTEXT_ACTIVE, CUDA_ERROR_PRIMARY_CONTEXT_ACTIVE, cudaErrorSetOnActiveProcess);
BOTH(STATUS_CONTEXT_IS_DESTROYED, CUDA_ERROR_CONTEXT_IS_DESTROYED, cudaErrorContextIsDestroyed);
BOTH(STATUS_ASSERT, CUDA_ERROR_ASSERT, cudaErrorAssert);
BOTH(STATUS_ALREADY_REGISTERED, CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED,
     cudaErrorHostMemoryAlreadyRegistered);
BOTH(STATUS_HARDWARE_STACK_ERROR, CUDA_ERROR_HARDWARE_STACK_ERROR, cudaErrorHardwareStackError);
BOTH(STATUS_ILLEGAL_INSTRUCTION, CUDA_ERROR_ILLEGAL_INSTRUCTION, cudaErrorIllegalInstruction);
BOTH(STATUS_MISALIGNED_ADDRESS, CUDA_ERROR_MISALIGNED_ADDRESS, cudaErrorMisalignedAddress);
BOTH(STATUS_INVALID_ADDRESS_SPACE, CUDA_ERROR_INVALID_ADDRESS_SPACE, cudaErrorInvalidAddressSpace);
BOTH(STATUS_INVALID_PC, CUDA_ERROR_INVALID_PC, cudaErrorInvalidPc);
BOTH(STATUS_LAUNCH_FAILED, CUDA_ERROR_LAUNCH_FAILED, cudaErrorLaunchFailure);
BOTH(STATUS_COOPERATIVE_LAUNCH_TOO_LARGE, CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE,
     cudaErrorCooperativeLaunchTooLarge);
BOTH(STATUS_NOT_PERMITTED, CUDA_ERROR_NOT_PERMITTED, cudaErrorNotPermitted);
BOTH(STATUS_NOT_SUPPORTED, CUDA_ERROR_NOT_SUPPORTED, cudaErrorNotSupported);
BOTH(STATUS_SYSTEM_NOT_READY, CUDA_ERROR_SYSTEM_NOT_READY, cudaErrorSystemNotReady);
BOTH(STATUS_SYSTEM_DRIVER_MISMATCH, CUDA_ERROR_SYSTEM_DRIVER_MISMATCH,
     cudaErrorSystemDriverMismatch);
BOTH(STATUS_COMPAT_NOT_SUPPORTED, CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE,
     cudaErrorCompatNotSupportedOnDevice);
BOTH(STATUS_CAPTURE_UNSUPPORTED, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
     cudaErrorStreamCaptureUnsupported);
BOTH(STATUS_CAPTURE_INVALIDATED, CUDA_ERROR_STREAM_CAPTURE_INVALIDATED,
     cudaErrorStreamCaptureInvalidated);
BOTH(STATUS_CAPTURE_UNJOINED, CUDA_ERROR_STREAM_CAPTURE_UNJOINED, cudaErrorStreamCaptureUnjoined);
BOTH(STATUS_CAPTURE_IMPLICIT, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, cudaErrorStreamCaptureImplicit);
BOTH(STATUS_CAPTURE_WRONG_THREAD, CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD,
     cudaErrorStreamCaptureWrongThread);
BOTH(STATUS_GRAPH_UPDATE_FAILURE, CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE,
     cudaErrorGraphExecUpdateFailure);
#if CUDA_VERSION >= 12080
BOTH(STATUS_CONTAINED, CUDA_ERROR_CONTAINED, cudaErrorContained);
BOTH(STATUS_TENSOR_MEMORY_LEAK, CUDA_ERROR_TENSOR_MEMORY_LEAK, cudaErrorTensorMemoryLeak);
#endif

SAME(COPY_HOST_TO_HOST, cudaMemcpyHostToHost);
SAME(COPY_HOST_TO_DEVICE, cudaMemcpyHostToDevice);
SAME(COPY_DEVICE_TO_HOST, cudaMemcpyDeviceToHost);
SAME(COPY_DEVICE_TO_DEVICE, cudaMemcpyDeviceToDevice);
SAME(MEMORY_TYPE_HOST, CU_MEMORYTYPE_HOST);
SAME(MEMORY_TYPE_DEVICE, CU_MEMORYTYPE_DEVICE);
SAME(MEMORY_TYPE_ARRAY, CU_MEMORYTYPE_ARRAY);
SAME(MEMORY_TYPE_UNIFIED, CU_MEMORYTYPE_UNIFIED);
SAME(POINTER_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_MEMORY_TYPE);
SAME(GRAPH_NODE_ALLOCATION, CU_GRAPH_NODE_TYPE_MEM_ALLOC);
SAME(GRAPH_NODE_FREE, CU_GRAPH_NODE_TYPE_MEM_FREE);

SAME(DEVICE_MAX_THREADS_PER_BLOCK, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
SAME(DEVICE_MAX_BLOCK_X, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X);
SAME(DEVICE_MAX_BLOCK_X + 1, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y);
SAME(DEVICE_MAX_BLOCK_X + 2, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z);
SAME(DEVICE_MAX_GRID_X, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X);
SAME(DEVICE_MAX_GRID_X + 1, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y);
SAME(DEVICE_MAX_GRID_X + 2, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z);
SAME(DEVICE_CAPABILITY_MAJOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
SAME(DEVICE_CAPABILITY_MINOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
SAME(DEVICE_MAX_SHARED_OPT_IN, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
SAME(KERNEL_MAX_THREADS_PER_BLOCK, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
SAME(KERNEL_STATIC_SHARED, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
SAME(KERNEL_REGISTERS, CU_FUNC_ATTRIBUTE_NUM_REGS);
SAME(KERNEL_MAX_DYNAMIC_SHARED, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);

/* The arguments are names of types and fields, and some of the fields are pointers. */
/* NOLINTBEGIN(bugprone-macro-parentheses,bugprone-sizeof-expression) */
#define SIZE_OF(Type, field) sizeof(((Type *)0)->field)
#define FIELD(Ours, ours, Theirs, theirs)                                                          \
    SAME(offsetof(Ours, ours), offsetof(Theirs, theirs));                                          \
    SAME(SIZE_OF(Ours, ours), SIZE_OF(Theirs, theirs))

#define DRIVER_SIDE(Ours, side, Theirs, prefix)                                                    \
    FIELD(Ours, side.x, Theirs, prefix##XInBytes);                                                 \
    FIELD(Ours, side.y, Theirs, prefix##Y);                                                        \
    FIELD(Ours, side.memory_type, Theirs, prefix##MemoryType);                                     \
    FIELD(Ours, side.host, Theirs, prefix##Host);                                                  \
    FIELD(Ours, side.device, Theirs, prefix##Device);                                              \
    FIELD(Ours, side.array, Theirs, prefix##Array);                                                \
    FIELD(Ours, side.pitch, Theirs, prefix##Pitch)
#define DRIVER_COPY(Ours, Theirs)                                                                  \
    SAME(sizeof(Ours), sizeof(Theirs));                                                            \
    DRIVER_SIDE(Ours, source, Theirs, src);                                                        \
    DRIVER_SIDE(Ours, destination, Theirs, dst);                                                   \
    FIELD(Ours, width, Theirs, WidthInBytes);                                                      \
    FIELD(Ours, height, Theirs, Height)
#define DRIVER_SIDE_3D(side, Theirs, prefix)                                                       \
    FIELD(Copy3D, side.z, Theirs, prefix##Z);                                                      \
    FIELD(Copy3D, side.level, Theirs, prefix##LOD);                                                \
    FIELD(Copy3D, side.height, Theirs, prefix##Height)
#define DRIVER_COPY_3D(Theirs)                                                                     \
    DRIVER_COPY(Copy3D, Theirs);                                                                   \
    DRIVER_SIDE_3D(source, Theirs, src);                                                           \
    DRIVER_SIDE_3D(destination, Theirs, dst);                                                      \
    FIELD(Copy3D, depth, Theirs, Depth)

DRIVER_COPY(Copy2D, CUDA_MEMCPY2D);
DRIVER_COPY_3D(CUDA_MEMCPY3D);
DRIVER_COPY_3D(CUDA_MEMCPY3D_PEER);
FIELD(Copy3D, source.context, CUDA_MEMCPY3D_PEER, srcContext);
FIELD(Copy3D, destination.context, CUDA_MEMCPY3D_PEER, dstContext);

FIELD(PitchedPointer, address, struct cudaPitchedPtr, ptr);
FIELD(PitchedPointer, pitch, struct cudaPitchedPtr, pitch);
FIELD(PitchedPointer, width, struct cudaPitchedPtr, xsize);
FIELD(PitchedPointer, height, struct cudaPitchedPtr, ysize);
FIELD(Extent, width, struct cudaExtent, width);
FIELD(Extent, height, struct cudaExtent, height);
FIELD(Extent, depth, struct cudaExtent, depth);

#define RUNTIME_SIDE(Ours, side, Theirs, prefix)                                                   \
    FIELD(Ours, side.array, Theirs, prefix##Array);                                                \
    FIELD(Ours, side.x, Theirs, prefix##Pos.x);                                                    \
    FIELD(Ours, side.y, Theirs, prefix##Pos.y);                                                    \
    FIELD(Ours, side.z, Theirs, prefix##Pos.z);                                                    \
    FIELD(Ours, side.pointer, Theirs, prefix##Ptr)
#define RUNTIME_COPY(Ours, Theirs)                                                                 \
    SAME(sizeof(Ours), sizeof(Theirs));                                                            \
    RUNTIME_SIDE(Ours, source, Theirs, src);                                                       \
    RUNTIME_SIDE(Ours, destination, Theirs, dst);                                                  \
    FIELD(Ours, extent, Theirs, extent)

RUNTIME_COPY(RuntimeCopy3D, struct cudaMemcpy3DParms);
FIELD(RuntimeCopy3D, kind, struct cudaMemcpy3DParms, kind);
RUNTIME_COPY(RuntimePeerCopy3D, struct cudaMemcpy3DPeerParms);
FIELD(RuntimePeerCopy3D, source_device, struct cudaMemcpy3DPeerParms, srcDevice);
FIELD(RuntimePeerCopy3D, destination_device, struct cudaMemcpy3DPeerParms, dstDevice);

FIELD(MemsetNode, address, CUDA_MEMSET_NODE_PARAMS, dst);
FIELD(MemsetNode, pitch, CUDA_MEMSET_NODE_PARAMS, pitch);
FIELD(MemsetNode, value, CUDA_MEMSET_NODE_PARAMS, value);
FIELD(MemsetNode, element_size, CUDA_MEMSET_NODE_PARAMS, elementSize);
FIELD(MemsetNode, width, CUDA_MEMSET_NODE_PARAMS, width);
FIELD(MemsetNode, height, CUDA_MEMSET_NODE_PARAMS, height);

FIELD(AllocationNode, pool_properties, CUDA_MEM_ALLOC_NODE_PARAMS, poolProps);
FIELD(AllocationNode, access, CUDA_MEM_ALLOC_NODE_PARAMS, accessDescs);
FIELD(AllocationNode, access_count, CUDA_MEM_ALLOC_NODE_PARAMS, accessDescCount);
FIELD(AllocationNode, size, CUDA_MEM_ALLOC_NODE_PARAMS, bytesize);
FIELD(AllocationNode, address, CUDA_MEM_ALLOC_NODE_PARAMS, dptr);

#if CUDA_VERSION >= 12020
FIELD(GraphNode, type, CUgraphNodeParams, type);
FIELD(GraphNode, allocation.size, CUgraphNodeParams, alloc.bytesize);
FIELD(GraphNode, allocation.address, CUgraphNodeParams, alloc.dptr);
FIELD(GraphNode, freed_address, CUgraphNodeParams, free.dptr);
#endif

FIELD(LaunchConfig, grid[0], CUlaunchConfig, gridDimX);
FIELD(LaunchConfig, grid[1], CUlaunchConfig, gridDimY);
FIELD(LaunchConfig, grid[2], CUlaunchConfig, gridDimZ);
FIELD(LaunchConfig, block[0], CUlaunchConfig, blockDimX);
FIELD(LaunchConfig, block[1], CUlaunchConfig, blockDimY);
FIELD(LaunchConfig, block[2], CUlaunchConfig, blockDimZ);
FIELD(LaunchConfig, shared, CUlaunchConfig, sharedMemBytes);
FIELD(LaunchConfig, stream, CUlaunchConfig, hStream);
FIELD(LaunchConfig, grid, cudaLaunchConfig_t, gridDim);
FIELD(LaunchConfig, block, cudaLaunchConfig_t, blockDim);
SAME(offsetof(LaunchConfig, shared), offsetof(cudaLaunchConfig_t, dynamicSmemBytes));
FIELD(LaunchConfig, stream, cudaLaunchConfig_t, stream);
/* NOLINTEND(bugprone-macro-parentheses,bugprone-sizeof-expression) */

int main(void) {
    /* These are pointers, which C cannot compare while it compiles. */
    CHECK(STREAM_LEGACY == (uint64_t)CU_STREAM_LEGACY);
    CHECK(STREAM_LEGACY == (uint64_t)cudaStreamLegacy);
    CHECK(STREAM_PER_THREAD == (uint64_t)CU_STREAM_PER_THREAD);
    CHECK(STREAM_PER_THREAD == (uint64_t)cudaStreamPerThread);
    return 0;
}
