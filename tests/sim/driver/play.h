// Stands in for the few kernels whose names say what they do.
#pragma once

#include "tests/sim/driver/call.h"

enum role {
    ROLE_NONE,
    ROLE_FAULT,
    ROLE_STORE,
    ROLE_LOAD,
    ROLE_MISALIGNED,
    ROLE_ASSERT,
    ROLE_SPIN,
    ROLE_COUNT
};

struct launch;

enum role role_of(const char *kernel_name);

// Returns the kernel's fault, or CUDA_ERROR_NOT_READY while it spins.
CUresult play(const struct launch *launch, const struct context *context);
