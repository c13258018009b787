// Loaded code. One object stands behind CUmodule and CUlibrary, and one behind CUfunction and
// CUkernel.
#pragma once

#include "tests/sim/driver/image.h"

struct kernel {
    const struct module *module;
    struct kernel_limits limits;
    int max_dynamic_shared_memory;
    char name[];
};
