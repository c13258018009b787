// The GPU's side of the streams. Work runs at once, unless it is behind a spinning kernel or a host
// function; then it is queued, and a thread of the driver's goes on with it.
#pragma once

#include "tests/sim/driver/node.h"
#include "tests/sim/driver/stream.h"

// Runs a copy of the node, or adds one to the stream's capture. Returns its ticket.
uint64_t work_submit(const struct node *node, CUstream stream);

// Work is selected by whichever of these are not zero.
struct selection {
    const struct context *context;
    const struct CUstream_st *stream; // with the streams that it waits for
    uint64_t ticket;
};

bool work_is_pending(struct selection selection);
// Releases the lock meanwhile, so what the caller has looked up may be gone afterwards.
void work_wait(struct selection selection);
// Finds a kernel that spins, and its context, or returns NULL.
const struct launch *work_running_kernel(struct context **context);
void work_drop(const struct context *context);
