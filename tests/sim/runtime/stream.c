// Streams and events, whose handles are the driver's own.
#include "tests/sim/runtime/call.h"

// clang-format off
DEFINE(cudaStreamCreate, NEEDS_CONTEXT, (cudaStream_t *stream), cu->cuStreamCreate(stream, 0))
DEFINE(cudaStreamCreateWithFlags, NEEDS_CONTEXT, (cudaStream_t *stream, unsigned flags),
       cu->cuStreamCreate(stream, flags))
DEFINE(cudaStreamCreateWithPriority, NEEDS_CONTEXT,
       (cudaStream_t *stream, unsigned flags, int priority),
       cu->cuStreamCreateWithPriority(stream, flags, priority))
DEFINE(cudaStreamDestroy, NEEDS_CONTEXT, (cudaStream_t stream), cu->cuStreamDestroy(stream))
DEFINE_BOTH(cudaStreamSynchronize, _ptsz, (cudaStream_t stream), cu->cuStreamSynchronize(stream))
DEFINE_BOTH(cudaStreamQuery, _ptsz, (cudaStream_t stream), cu->cuStreamQuery(stream))
DEFINE_BOTH(cudaStreamWaitEvent, _ptsz, (cudaStream_t stream, cudaEvent_t event, unsigned flags),
            cu->cuStreamWaitEvent(stream, event, flags))
DEFINE_BOTH(cudaStreamGetFlags, _ptsz, (cudaStream_t stream, unsigned *flags),
            cu->cuStreamGetFlags(stream, flags))
DEFINE_BOTH(cudaLaunchHostFunc, _ptsz, (cudaStream_t stream, cudaHostFn_t function, void *data),
            cu->cuLaunchHostFunc(stream, function, data))
DEFINE_BOTH(cudaStreamAddCallback, _ptsz,
            (cudaStream_t stream, cudaStreamCallback_t callback, void *data, unsigned flags),
            cu->cuStreamAddCallback(stream, (CUstreamCallback)(void *)callback, data, flags))

DEFINE(cudaEventCreate, NEEDS_CONTEXT, (cudaEvent_t *event), cu->cuEventCreate(event, 0))
DEFINE(cudaEventCreateWithFlags, NEEDS_CONTEXT, (cudaEvent_t *event, unsigned flags),
       cu->cuEventCreate(event, flags))
DEFINE(cudaEventDestroy, NEEDS_CONTEXT, (cudaEvent_t event), cu->cuEventDestroy(event))
DEFINE_BOTH(cudaEventRecord, _ptsz, (cudaEvent_t event, cudaStream_t stream),
            cu->cuEventRecord(event, stream))
DEFINE(cudaEventSynchronize, NEEDS_CONTEXT, (cudaEvent_t event), cu->cuEventSynchronize(event))
DEFINE(cudaEventQuery, NEEDS_CONTEXT, (cudaEvent_t event), cu->cuEventQuery(event))
DEFINE(cudaEventElapsedTime, NEEDS_CONTEXT, (float *elapsed, cudaEvent_t start, cudaEvent_t end),
       cu->cuEventElapsedTime(elapsed, start, end))

DEFINE_BOTH(cudaStreamBeginCapture, _ptsz, (cudaStream_t stream, enum cudaStreamCaptureMode mode),
            cu->cuStreamBeginCapture(stream, (CUstreamCaptureMode)mode))
DEFINE_BOTH(cudaStreamEndCapture, _ptsz, (cudaStream_t stream, cudaGraph_t *graph),
            cu->cuStreamEndCapture(stream, graph))
DEFINE_BOTH(cudaStreamIsCapturing, _ptsz,
            (cudaStream_t stream, enum cudaStreamCaptureStatus *result),
            cu->cuStreamIsCapturing(stream, (CUstreamCaptureStatus *)result))
DEFINE(cudaThreadExchangeStreamCaptureMode, NEEDS_DRIVER, (enum cudaStreamCaptureMode *mode),
       cu->cuThreadExchangeStreamCaptureMode((CUstreamCaptureMode *)mode))
#if CUDART_VERSION >= 13000
DEFINE_BOTH(cudaStreamGetCaptureInfo, _ptsz,
            (cudaStream_t stream, enum cudaStreamCaptureStatus *result, unsigned long long *id,
             cudaGraph_t *graph, const cudaGraphNode_t **nodes, const cudaGraphEdgeData **edges,
             size_t *count),
            edges ? cudaErrorNotSupported
                  : (int)cu->get_capture_info(stream, (void *)result, id, graph, nodes, count))
#endif
DEFINE_BOTH(cudaStreamGetCaptureInfo_v2, _ptsz,
            (cudaStream_t stream, enum cudaStreamCaptureStatus *result, unsigned long long *id,
             cudaGraph_t *graph, const cudaGraphNode_t **nodes, size_t *count),
            cu->get_capture_info(stream, (void *)result, id, graph, nodes, count))
// clang-format on
