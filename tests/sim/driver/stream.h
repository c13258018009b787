// Streams, waits and the rules of capture. A launch leaves its stream busy until a wait, or until
// one query has answered "not ready".
#pragma once

#include "tests/sim/driver/call.h"

struct CUstream_st {
    struct context *context;
    bool non_blocking;
    bool busy;
    CUgraph capture; // the graph being captured, or NULL
    // A default stream is found by its special handle and, if it is per thread, by its thread.
    CUstream alias;
    const void *thread;
};

// Resolves a handle that work is about to be put on. Fails where a capture forbids that.
CUresult stream_for_work(CUstream handle, CUstream *stream);

// These wait, and turn a pending fault into the context's sticky error.
CUresult stream_finish(CUstream stream);
CUresult streams_finish(struct context *context);
// The same, as a call of the program's, which any capture forbids.
CUresult streams_wait_for_all(struct context *context);

// Fails, and invalidates the capture, when a capture's mode forbids calls such as cuMemAlloc.
CUresult streams_check_unsafe_call(void);
