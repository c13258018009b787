// Makes, switches and destroys contexts.
#pragma once

#include "tests/sim/driver/call.h"

// Checks the handle, for which NULL means the current context.
CUresult context_device(CUdevice *device, CUcontext context);
