#include "tests/sim/driver/stream.h"

#include "tests/sim/driver/fault.h"
#include "tests/sim/driver/graph.h"
#include "tests/sim/driver/work.h"

// Its address also tells threads apart.
static _Thread_local CUstreamCaptureMode thread_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

static CUstream create(void) {
    CUstream stream = handle_create(HANDLE_STREAM, sizeof(struct CUstream_st), context_current());
    static unsigned long long last_id;
    stream->id = ++last_id;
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

CUresult stream_resolve(CUstream handle, CUstream *stream) {
    if (!handle)
        handle = call_is_per_thread() ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY;
    bool is_default = handle == CU_STREAM_LEGACY || handle == CU_STREAM_PER_THREAD;
    *stream = is_default ? default_stream(handle) : handle;
    return handle_check(HANDLE_STREAM, *stream);
}

bool stream_covers(const struct CUstream_st *stream, const struct CUstream_st *other) {
    return stream->id == other->id || (stream->alias == CU_STREAM_LEGACY && !other->non_blocking &&
                                       other->context == stream->context);
}

CUgraph stream_covered_capture(CUstream stream) {
    EACH_STREAM(each) {
        if (each != stream && each->capture && stream_covers(stream, each))
            return each->capture;
    }
    return NULL;
}

static CUresult break_capture(CUgraph capture, CUresult status) {
    capture->invalidated = true;
    return fail(status, "The call is not permitted during a stream capture");
}

CUresult stream_for_work(CUstream handle, CUstream *stream) {
    TRY(stream_resolve(handle, stream));
    if ((*stream)->capture && (*stream)->capture->invalidated)
        return fail(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, "The capture has been invalidated");
    CUgraph covered = stream_covered_capture(*stream);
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

// Returns whether there was work to wait for.
static bool drain(CUstream stream) {
    bool was_busy = false;
    EACH_STREAM(each) {
        if (stream_covers(stream, each)) {
            was_busy |= each->busy_since != 0;
            each->busy_since = 0;
        }
    }
    return was_busy;
}

CUresult stream_finish(CUstream stream) {
    drain(stream);
    struct CUstream_st copy = *stream;
    work_wait((struct selection){copy.context, &copy, 0});
    return fault_notice(copy.context);
}

CUresult streams_finish(struct context *context) {
    EACH_STREAM(each) {
        if (each->context == context)
            each->busy_since = 0;
    }
    work_wait((struct selection){.context = context});
    return fault_notice(context);
}

CUresult streams_wait_for_all(struct context *context) {
    EACH_STREAM(each) {
        if (each->context == context && each->capture)
            return break_capture(each->capture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    }
    return streams_finish(context);
}

CUresult stream_outside_capture(CUstream handle, CUstream *stream) {
    TRY(stream_for_work(handle, stream));
    if ((*stream)->capture)
        return break_capture((*stream)->capture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    return CUDA_SUCCESS;
}

static CUresult resolve_for_wait(CUstream handle, CUstream *stream) {
    TRY(stream_outside_capture(handle, stream));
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
    if (drain(stream) || work_is_pending((struct selection){stream->context, stream, 0}))
        return CUDA_ERROR_NOT_READY;
    return fault_notice(stream->context);
}

BOTH_FORMS(cuStreamGetCtx, _ptsz, (CUstream handle, CUcontext *context), (handle, context)) {
    REQUIRE(context, "pctx cannot be NULL");
    CUstream stream;
    TRY(stream_resolve(handle, &stream));
    *context = (CUcontext)stream->context;
    return CUDA_SUCCESS;
}

BOTH_FORMS(cuStreamGetFlags, _ptsz, (CUstream handle, unsigned *flags), (handle, flags)) {
    REQUIRE(flags, "flags cannot be NULL");
    CUstream stream;
    TRY(stream_resolve(handle, &stream));
    *flags = stream->non_blocking;
    return CUDA_SUCCESS;
}

BOTH_FORMS(cuStreamGetId, _ptsz, (CUstream handle, unsigned long long *id), (handle, id)) {
    REQUIRE(id, "streamId cannot be NULL");
    CUstream stream;
    TRY(stream_resolve(handle, &stream));
    *id = stream->id;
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
