// What follows when a kernel faults.
#pragma once

#include "tests/sim/driver/node.h"

// Stops the context's work. A thread of the driver's prints an assert or writes a dump, and waits
// block meanwhile. The dump of a stray store begins late, and until then the context coasts.
void fault_raise(struct context *context, const struct launch *launch, CUresult status);
// The launch is that of the running kernel, or NULL.
void fault_request_dump(struct context *context, const struct launch *launch);
// Makes the fault, if any, the context's sticky error, as a wait does, and returns that.
CUresult fault_notice(struct context *context);
