// What follows when a kernel faults.
#pragma once

#include "tests/sim/driver/node.h"

// From here on the context runs no work, but no call knows of it.
void fault_raise(struct context *context, const struct launch *launch, CUresult status);
// Makes the fault, if any, the context's sticky error, as a wait does, and returns that.
CUresult fault_notice(struct context *context);
