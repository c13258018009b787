#include "tests/sim/driver/stream.h"

#include "tests/sim/driver/graph.h"
#include "tests/sim/driver/handle.h"

#define EACH_STREAM(each) for (CUstream each = NULL; ((each) = handle_next(HANDLE_STREAM, each));)

// Its address also tells threads apart.
static _Thread_local CUstreamCaptureMode thread_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

static CUstream create(void) {
    CUstream stream = handle_create(HANDLE_STREAM, sizeof(struct CUstream_st), context_current());
    stream->context = context_current();
    return stream;
}

static CUstream default_stream(CUstream alias) {
    const void *thread = alias == CU_STREAM_PER_THREAD ? &thread_mode : NULL;
    EACH_STREAM(each) {
        if (each->alias == alias && each->thread == thread && each->context == context_current())
            return each;
    }
    CUstream stream = create();
    stream->alias = alias;
    stream->thread = thread;
    return stream;
}

static CUresult resolve(CUstream handle, CUstream *stream) {
    if (!handle)
        handle = call_is_per_thread() ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY;
    bool is_default = handle == CU_STREAM_LEGACY || handle == CU_STREAM_PER_THREAD;
    *stream = is_default ? default_stream(handle) : handle;
    return handle_check(HANDLE_STREAM, *stream);
}

// The legacy stream waits for all blocking streams of its context.
static bool covers(CUstream stream, CUstream other) {
    return stream == other || (stream->alias == CU_STREAM_LEGACY && !other->non_blocking &&
                               other->context == stream->context);
}

static CUgraph capture_covered_by(CUstream stream) {
    EACH_STREAM(each) {
        if (each != stream && each->capture && covers(stream, each))
            return each->capture;
    }
    return NULL;
}

static CUresult break_capture(CUgraph capture, CUresult status) {
    capture->invalidated = true;
    return fail(status, "The call is not permitted during a stream capture");
}

CUresult stream_for_work(CUstream handle, CUstream *stream) {
    TRY(resolve(handle, stream));
    if ((*stream)->capture && (*stream)->capture->invalidated)
        return fail(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, "The capture has been invalidated");
    CUgraph covered = capture_covered_by(*stream);
    return covered ? break_capture(covered, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT) : CUDA_SUCCESS;
}

static bool forbids_unsafe_calls(CUgraph capture) {
    if (thread_mode == CU_STREAM_CAPTURE_MODE_RELAXED)
        return false;
    if (pthread_equal(capture->thread, pthread_self()))
        return capture->mode != CU_STREAM_CAPTURE_MODE_RELAXED;
    return capture->mode == CU_STREAM_CAPTURE_MODE_GLOBAL && thread_mode == capture->mode;
}

CUresult streams_check_unsafe_call(void) {
    EACH_STREAM(each) {
        if (each->capture && forbids_unsafe_calls(each->capture))
            return break_capture(each->capture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    }
    return CUDA_SUCCESS;
}

static CUresult notice_fault(struct context *context) {
    if (context->fault_pending)
        context->sticky = fail(CUDA_ERROR_ILLEGAL_ADDRESS, "A kernel accessed an illegal address");
    return context->sticky;
}

// Returns whether there was work to wait for.
static bool drain(CUstream stream) {
    bool was_busy = false;
    EACH_STREAM(each) {
        if (covers(stream, each)) {
            was_busy |= each->busy;
            each->busy = false;
        }
    }
    return was_busy;
}

CUresult stream_finish(CUstream stream) {
    drain(stream);
    return notice_fault(stream->context);
}

CUresult streams_finish(struct context *context) {
    EACH_STREAM(each) {
        if (each->context == context)
            each->busy = false;
    }
    return notice_fault(context);
}

CUresult streams_wait_for_all(struct context *context) {
    EACH_STREAM(each) {
        if (each->context == context && each->capture)
            return break_capture(each->capture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    }
    return streams_finish(context);
}

static CUresult resolve_for_wait(CUstream handle, CUstream *stream) {
    TRY(stream_for_work(handle, stream));
    if ((*stream)->capture)
        return break_capture((*stream)->capture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    return streams_check_unsafe_call();
}

static CUresult create_with_flags(CUstream *stream, unsigned flags) {
    REQUIRE(stream, "phStream cannot be NULL");
    REQUIRE(flags <= CU_STREAM_NON_BLOCKING, "Bad flags %u", flags);
    *stream = create();
    (*stream)->non_blocking = flags == CU_STREAM_NON_BLOCKING;
    return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
    ENTER(NEEDS_CONTEXT);
    return create_with_flags(stream, flags);
}

CUresult cuStreamCreateWithPriority(CUstream *stream, unsigned flags, int priority) {
    ENTER(NEEDS_CONTEXT);
    return create_with_flags(stream, flags);
}

CUresult cuStreamDestroy_v2(CUstream stream) {
    ENTER(NEEDS_CONTEXT);
    TRY(handle_check(HANDLE_STREAM, stream));
    handle_destroy(HANDLE_STREAM, stream);
    return CUDA_SUCCESS;
}

BOTH_FORMS(cuStreamSynchronize, _ptsz, (CUstream handle), (handle)) {
    CUstream stream;
    TRY(resolve_for_wait(handle, &stream));
    return stream_finish(stream);
}

BOTH_FORMS(cuStreamQuery, _ptsz, (CUstream handle), (handle)) {
    CUstream stream;
    TRY(resolve_for_wait(handle, &stream));
    return drain(stream) ? CUDA_ERROR_NOT_READY : notice_fault(stream->context);
}

BOTH_FORMS(cuStreamBeginCapture_v2, _ptsz, (CUstream handle, CUstreamCaptureMode mode),
           (handle, mode)) {
    REQUIRE(mode <= CU_STREAM_CAPTURE_MODE_RELAXED, "Bad capture mode %d", mode);
    CUstream stream;
    TRY(resolve(handle, &stream));
    if (stream->alias == CU_STREAM_LEGACY)
        return fail(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "The legacy stream cannot be captured");
    if (stream->capture)
        return fail(CUDA_ERROR_ILLEGAL_STATE, "The stream is already being captured");
    stream->capture = graph_create();
    *stream->capture =
        (struct CUgraph_st){.origin = stream, .mode = mode, .thread = pthread_self()};
    return CUDA_SUCCESS;
}

BOTH_FORMS(cuStreamEndCapture, _ptsz, (CUstream handle, CUgraph *graph), (handle, graph)) {
    REQUIRE(graph, "phGraph cannot be NULL");
    CUstream stream;
    TRY(resolve(handle, &stream));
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
    graph_destroy(capture);
    return fail(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, "The capture has been invalidated");
}

BOTH_FORMS(cuStreamIsCapturing, _ptsz, (CUstream handle, CUstreamCaptureStatus *status),
           (handle, status)) {
    REQUIRE(status, "captureStatus cannot be NULL");
    CUstream stream;
    TRY(resolve(handle, &stream));
    if (capture_covered_by(stream))
        return fail(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, "A blocking stream is being captured");
    *status = CU_STREAM_CAPTURE_STATUS_NONE;
    if (stream->capture)
        *status = stream->capture->invalidated ? CU_STREAM_CAPTURE_STATUS_INVALIDATED
                                               : CU_STREAM_CAPTURE_STATUS_ACTIVE;
    return CUDA_SUCCESS;
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
    ENTER(NEEDS_INIT);
    REQUIRE(mode, "mode cannot be NULL");
    CUstreamCaptureMode previous = thread_mode;
    thread_mode = *mode;
    *mode = previous;
    return CUDA_SUCCESS;
}
