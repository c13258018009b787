/* Explains a SIGSEGV. */
#ifndef CUDACHECK_SHIM_CHECKS_CRASHES_H
#define CUDACHECK_SHIM_CHECKS_CRASHES_H

#include "shim/checks/finding.h"

typedef struct {
    uint64_t address;
    uint64_t instruction;
    bool is_write;
    bool is_mapped;
    bool has_handler; /* so the program may have planned it, as a collector or a JIT does */
    const Call *call; /* the root call that it happened in, or NULL */
} Crash;

/* A first test, which needs little stack. */
bool crash_may_concern_cuda(const Crash *crash);

Finding *check_crash(const Crash *crash);

#endif
