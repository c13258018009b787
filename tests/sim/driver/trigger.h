// The pipe through which a user asks for a core dump.
#pragma once

#include "tests/sim/driver/call.h"

// Makes the pipe, once, if the settings of a new context ask for it.
void trigger_start(struct context *context);
