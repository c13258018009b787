// Events, which also bring other streams into a capture.
#include "tests/sim/driver/fault.h"
#include "tests/sim/driver/graph.h"
#include "tests/sim/driver/work.h"

#include <time.h>

struct CUevent_st {
    bool untimed;
    bool recorded;
    uint64_t busy_since; // as its stream was
    double milliseconds;
    struct context *context;
    uint64_t ticket; // of a mark in the stream, or 0
    CUgraphNode last_node;
    CUgraph capture; // where it was last recorded; that capture may be over
};

static CUgraph open_capture(CUevent event) {
    for (CUstream each = NULL; event->capture && (each = handle_next(HANDLE_STREAM, each));) {
        if (each->capture == event->capture)
            return event->capture;
    }
    return NULL;
}

static CUresult check_wait(CUevent event) {
    TRY(handle_check(HANDLE_EVENT, event));
    if (!open_capture(event))
        return streams_check_unsafe_call();
    event->capture->invalidated = true;
    return fail(CUDA_ERROR_CAPTURED_EVENT, "The event was recorded in a capture");
}

CUresult cuEventCreate(CUevent *event, unsigned flags) {
    ENTER(NEEDS_CONTEXT);
    REQUIRE(event, "phEvent cannot be NULL");
    *event = handle_create(HANDLE_EVENT, sizeof(struct CUevent_st), context_current());
    (*event)->context = context_current();
    (*event)->untimed = flags & CU_EVENT_DISABLE_TIMING;
    return CUDA_SUCCESS;
}

CUresult cuEventDestroy_v2(CUevent event) {
    ENTER(NEEDS_CONTEXT);
    TRY(handle_check(HANDLE_EVENT, event));
    handle_destroy(HANDLE_EVENT, event);
    return CUDA_SUCCESS;
}

BOTH_FORMS(cuEventRecord, _ptsz, (CUevent event, CUstream handle), (event, handle)) {
    TRY(handle_check(HANDLE_EVENT, event));
    CUstream stream;
    TRY(stream_for_work(handle, &stream));
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    event->milliseconds = (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
    event->recorded = true;
    event->busy_since = stream->busy_since;
    event->capture = stream->capture;
    event->last_node = stream->last_node;
    struct node mark = {.type = event->untimed ? NODE_EMPTY : NODE_TIMESTAMP};
    event->ticket = stream->capture ? 0 : work_submit(&mark, stream);
    return CUDA_SUCCESS;
}

BOTH_FORMS(cuStreamWaitEvent, _ptsz, (CUstream handle, CUevent event, unsigned flags),
           (handle, event, flags)) {
    TRY(handle_check(HANDLE_EVENT, event));
    CUstream stream;
    TRY(stream_for_work(handle, &stream));
    if (stream->capture)
        return CUDA_SUCCESS;
    stream->capture = open_capture(event);
    stream->last_node = event->last_node;
    if (!stream->capture && event->ticket)
        work_submit(&(struct node){.type = NODE_WAIT, .ticket = event->ticket}, stream);
    return CUDA_SUCCESS;
}

static struct selection work_before(CUevent event) {
    return (struct selection){event->context, NULL, event->ticket ?: UINT64_MAX};
}

// Returns whether the event's stream had launches that nothing had waited for.
static bool drain(CUevent event) {
    EACH_STREAM(each) {
        if (event->busy_since && each->busy_since == event->busy_since) {
            each->busy_since = 0;
            return true;
        }
    }
    return false;
}

CUresult cuEventSynchronize(CUevent event) {
    ENTER(NEEDS_CONTEXT);
    TRY(check_wait(event));
    drain(event);
    struct context *context = event->context;
    work_wait(work_before(event));
    return fault_notice(context);
}

CUresult cuEventQuery(CUevent event) {
    ENTER(NEEDS_CONTEXT);
    TRY(check_wait(event));
    if (drain(event) || work_is_pending(work_before(event)))
        return CUDA_ERROR_NOT_READY;
    return fault_notice(event->context);
}

CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end) {
    ENTER(NEEDS_CONTEXT);
    REQUIRE(milliseconds, "pMilliseconds cannot be NULL");
    TRY(handle_check(HANDLE_EVENT, start));
    TRY(handle_check(HANDLE_EVENT, end));
    if (!start->recorded || !end->recorded || start->untimed || end->untimed)
        return fail(CUDA_ERROR_INVALID_HANDLE, "Both events must be timed and recorded");
    *milliseconds = (float)(end->milliseconds - start->milliseconds);
    return CUDA_SUCCESS;
}
