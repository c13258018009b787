// Begins, ends and describes stream captures.
#include "tests/sim/driver/graph.h"
#include "tests/sim/driver/stream.h"

#undef cuStreamGetCaptureInfo

BOTH_FORMS(cuStreamBeginCapture_v2, _ptsz, (CUstream handle, CUstreamCaptureMode mode),
           (handle, mode)) {
    REQUIRE(mode <= CU_STREAM_CAPTURE_MODE_RELAXED, "Bad capture mode %d", mode);
    CUstream stream;
    TRY(stream_resolve(handle, &stream));
    if (stream->alias == CU_STREAM_LEGACY)
        return fail(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "The legacy stream cannot be captured");
    if (stream->capture)
        return fail(CUDA_ERROR_ILLEGAL_STATE, "The stream is already being captured");
    static cuuint64_t last_id;
    stream->last_node = NULL;
    stream->capture = graph_create();
    *stream->capture = (struct CUgraph_st){
        .origin = stream, .mode = mode, .thread = pthread_self(), .id = ++last_id};
    return CUDA_SUCCESS;
}

BOTH_FORMS(cuStreamEndCapture, _ptsz, (CUstream handle, CUgraph *graph), (handle, graph)) {
    REQUIRE(graph, "phGraph cannot be NULL");
    CUstream stream;
    TRY(stream_resolve(handle, &stream));
    CUgraph capture = stream->capture;
    if (!capture || capture->origin != stream)
        return fail(CUDA_ERROR_ILLEGAL_STATE, "No capture began on this stream");
    EACH_STREAM(each) {
        if (each->capture == capture)
            each->capture = NULL;
    }
    capture->origin = NULL;
    *graph = capture->invalidated ? NULL : capture;
    if (*graph)
        return CUDA_SUCCESS;
    graph_destroy(capture, HANDLE_GRAPH);
    return fail(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, "The capture has been invalidated");
}

static CUresult describe(CUstream handle, CUstreamCaptureStatus *status, cuuint64_t *id,
                         CUgraph *graph, const CUgraphNode **nodes, size_t *count) {
    REQUIRE(status, "captureStatus cannot be NULL");
    CUstream stream;
    TRY(stream_resolve(handle, &stream));
    if (stream_covered_capture(stream))
        return fail(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, "A blocking stream is being captured");
    if (!stream->capture || stream->capture->invalidated) {
        *status =
            stream->capture ? CU_STREAM_CAPTURE_STATUS_INVALIDATED : CU_STREAM_CAPTURE_STATUS_NONE;
        return CUDA_SUCCESS;
    }
    *status = CU_STREAM_CAPTURE_STATUS_ACTIVE;
    if (id)
        *id = stream->capture->id;
    if (graph)
        *graph = stream->capture;
    if (nodes)
        *nodes = &stream->last_node;
    if (count)
        *count = stream->last_node != NULL;
    return CUDA_SUCCESS;
}

BOTH_FORMS(cuStreamIsCapturing, _ptsz, (CUstream stream, CUstreamCaptureStatus *status),
           (stream, status)) {
    return describe(stream, status, NULL, NULL, NULL, NULL);
}

BOTH_FORMS(cuStreamGetCaptureInfo, _ptsz,
           (CUstream stream, CUstreamCaptureStatus *status, cuuint64_t *id), (stream, status, id)) {
    return describe(stream, status, id, NULL, NULL, NULL);
}

BOTH_FORMS(cuStreamGetCaptureInfo_v2, _ptsz,
           (CUstream stream, CUstreamCaptureStatus *status, cuuint64_t *id, CUgraph *graph,
            const CUgraphNode **nodes, size_t *count),
           (stream, status, id, graph, nodes, count)) {
    return describe(stream, status, id, graph, nodes, count);
}

#if CUDA_VERSION >= 12030
BOTH_FORMS(cuStreamGetCaptureInfo_v3, _ptsz,
           (CUstream stream, CUstreamCaptureStatus *status, cuuint64_t *id, CUgraph *graph,
            const CUgraphNode **nodes, const CUgraphEdgeData **edges, size_t *count),
           (stream, status, id, graph, nodes, edges, count)) {
    static const CUgraphEdgeData plain_edge;
    if (edges)
        *edges = &plain_edge;
    return describe(stream, status, id, graph, nodes, count);
}
#endif
