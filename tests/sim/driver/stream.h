// Streams, waits and the rules of capture. A launch leaves its stream busy until a wait, or until
// one query has answered "not ready".
#pragma once

#include "tests/sim/driver/handle.h"

struct CUstream_st {
    struct context *context;
    unsigned long long id;
    bool non_blocking;
    uint64_t busy_since;   // the ticket of its first launch that nothing has waited for, or 0
    CUgraph capture;       // the graph being captured, or NULL
    CUgraphNode last_node; // of that graph
    // A default stream is found by its special handle and, if it is per thread, by its thread.
    CUstream alias;
    const void *thread;
};

#define EACH_STREAM(each) for (CUstream each = NULL; ((each) = handle_next(HANDLE_STREAM, each));)

// Resolves a handle that work is about to be put on. Fails where a capture forbids that.
CUresult stream_for_work(CUstream handle, CUstream *stream);
// The same for work that cannot be captured.
CUresult stream_outside_capture(CUstream handle, CUstream *stream);
// Checks only the handle.
CUresult stream_resolve(CUstream handle, CUstream *stream);
// Whether a wait for the stream includes the other. The legacy stream covers all blocking ones.
bool stream_covers(const struct CUstream_st *stream, const struct CUstream_st *other);
// The capture of another stream that this one covers, or NULL.
CUgraph stream_covered_capture(CUstream stream);

// These wait with the lock released, and turn a pending fault into the context's sticky error.
CUresult stream_finish(CUstream stream);
CUresult streams_finish(struct context *context);
// The same, as a call of the program's, which any capture forbids.
CUresult streams_wait_for_all(struct context *context);

// Fails, and invalidates the capture, when a capture's mode forbids calls such as cuMemAlloc.
CUresult streams_check_unsafe_call(void);
