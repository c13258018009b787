// What every runtime call shares: the driver's functions, the primary context and the last error.
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdbool.h>

// clang-format off
#define DRIVER_FUNCTIONS(X)                                                                        \
    X(cuInit) X(cuDriverGetVersion) X(cuGetExportTable) X(cuDeviceGetCount) X(cuDeviceGetName)     \
    X(cuDeviceGetAttribute) X(cuDeviceTotalMem) X(cuDeviceGetDefaultMemPool)                       \
    X(cuDevicePrimaryCtxRetain) X(cuDevicePrimaryCtxGetState) X(cuCtxGetCurrent)                   \
    X(cuCtxSetCurrent) X(cuCtxSetLimit) X(cuCtxGetLimit)                                           \
    X(cuMemAlloc) X(cuMemAllocPitch) X(cuMemAllocManaged) X(cuMemFree) X(cuMemHostAlloc)           \
    X(cuMemFreeHost) X(cuMemHostRegister) X(cuMemHostUnregister) X(cuMemHostGetDevicePointer)      \
    X(cuMemGetInfo) X(cuPointerGetAttributes) X(cuMemAllocAsync) X(cuMemAllocFromPoolAsync)        \
    X(cuMemFreeAsync) X(cuMemPoolCreate) X(cuMemPoolDestroy) X(cuMemPoolSetAccess)                 \
    X(cuIpcGetMemHandle) X(cuIpcOpenMemHandle) X(cuIpcCloseMemHandle)                              \
    X(cuMemcpy) X(cuMemcpyAsync) X(cuMemcpyHtoD) X(cuMemcpyHtoDAsync) X(cuMemcpyDtoH)              \
    X(cuMemcpyDtoHAsync) X(cuMemcpyDtoD) X(cuMemcpyDtoDAsync) X(cuMemcpyPeer) X(cuMemcpyPeerAsync) \
    X(cuMemcpy2DUnaligned) X(cuMemcpy2DAsync) X(cuMemcpy3D) X(cuMemcpy3DAsync)                     \
    X(cuMemsetD8) X(cuMemsetD8Async) X(cuMemsetD2D8) X(cuMemsetD2D8Async)                          \
    X(cuStreamCreate) X(cuStreamCreateWithPriority) X(cuStreamDestroy) X(cuStreamSynchronize)      \
    X(cuStreamQuery) X(cuStreamWaitEvent) X(cuStreamBeginCapture) X(cuStreamEndCapture)            \
    X(cuStreamIsCapturing) X(cuThreadExchangeStreamCaptureMode)                                    \
    X(cuEventCreate) X(cuEventDestroy) X(cuEventRecord) X(cuEventSynchronize) X(cuEventQuery)      \
    X(cuEventElapsedTime)                                                                          \
    X(cuGraphCreate) X(cuGraphDestroy) X(cuGraphGetNodes) X(cuGraphAddMemAllocNode)                \
    X(cuGraphAddMemFreeNode) X(cuGraphInstantiateWithFlags) X(cuGraphLaunch) X(cuGraphExecDestroy) \
    X(cuGraphAddKernelNode) X(cuGraphAddChildGraphNode) X(cuGraphAddEmptyNode) X(cuGraphClone)     \
    X(cuGraphDestroyNode) X(cuGraphNodeGetType) X(cuGraphKernelNodeGetParams) X(cuGraphUpload)     \
    X(cuGraphKernelNodeSetParams) X(cuGraphChildGraphNodeGetGraph) X(cuGraphNodeFindInClone)       \
    X(cuGraphInstantiateWithParams) X(cuGraphExecUpdate) X(cuGraphExecKernelNodeSetParams)         \
    X(cuGraphExecChildGraphNodeSetParams) X(cuGraphNodeSetEnabled)                                 \
    X(cuLibraryLoadData) X(cuLibraryUnload) X(cuLibraryGetKernel) X(cuLibraryGetGlobal)            \
    X(cuLibraryGetManaged) X(cuKernelGetAttribute) X(cuFuncSetAttribute) X(cuLaunchKernel)         \
    X(cuLaunchCooperativeKernel) X(cuLaunchHostFunc) X(cuStreamAddCallback) X(cuKernelGetFunction) \
    X(cuCtxEnablePeerAccess) X(cuCtxDisablePeerAccess) X(cuDeviceCanAccessPeer)                    \
    X(cuDeviceGetPCIBusId) X(cuStreamGetFlags)                                                     \
    X(cuLaunchKernelEx) X(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags)
// clang-format on

struct driver {
#define MEMBER(name) __typeof__(name) *(name);
    DRIVER_FUNCTIONS(MEMBER)
#undef MEMBER
    // These are fetched in another version than the one that cuda.h declares.
    CUresult (*synchronize_context)(CUcontext);
    CUresult (*get_context_device)(CUdevice *);
    CUresult (*get_capture_info)(CUstream, CUstreamCaptureStatus *, unsigned long long *, CUgraph *,
                                 const CUgraphNode **, size_t *);
    CUresult (*get_uuid)(CUuuid *, CUdevice);
    CUresult (*reset_primary_context)(CUdevice);
    CUresult (*release_primary_context)(CUdevice);
    __typeof__(cuGetProcAddress) *get_proc_address;
};

// Each level includes those before it.
enum needs {
    NEEDS_NOTHING,
    NEEDS_DRIVER,
    NEEDS_CONTEXT,
};

// Loads what the call needs. A status here is the driver's or the runtime's: the numbers agree.
int call_begin(enum needs needs);
// Keeps a failure as the thread's last error.
cudaError_t call_end(int status);
const struct driver *driver_functions(bool per_thread);
bool driver_is_loaded(void);
// Retains the device's primary context, unless it is active already.
int primary_context(int device, CUcontext *context);
// That of the current context, or 0.
int current_device(void);

// Gives the driver's log the reason for an error that the runtime found, and evaluates to it.
#define refuse(status, reason) (call_explain(reason), (status))
void call_explain(const char *reason);

#define TRY(expression)                                                                            \
    do {                                                                                           \
        int tried = (expression);                                                                  \
        if (tried != cudaSuccess)                                                                  \
            return tried;                                                                          \
    } while (0)

#define REQUIRE(condition, reason)                                                                 \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return refuse(cudaErrorInvalidValue, reason);                                          \
    } while (0)

// Like the real ones, entry points are 16-byte aligned and never call one another.
#define ENTRY_POINT __attribute__((aligned(16)))

#define UNPACK(...) __VA_ARGS__
#define FORM(name, needs, per_thread, parameters, call)                                            \
    cudaError_t name parameters;                                                                   \
    ENTRY_POINT cudaError_t name parameters {                                                      \
        __attribute__((unused)) const struct driver *cu = driver_functions(per_thread);            \
        int status = call_begin(needs);                                                            \
        return call_end(status ? status : (int)(call));                                            \
    }

// These define an entry point as one expression, in which `cu` is the driver's functions.
#define DEFINE(name, needs, parameters, call) FORM(name, needs, false, parameters, call)
// With its _ptds or _ptsz form.
#define DEFINE_BOTH(name, suffix, parameters, call)                                                \
    FORM(name, NEEDS_CONTEXT, false, parameters, call)                                             \
    FORM(name##suffix, NEEDS_CONTEXT, true, parameters, call)
