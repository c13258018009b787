/* Waits for a helper that is slow, and not for one that is stuck. */
#ifndef CUDACHECK_SHIM_HELPER_PATIENCE_H
#define CUDACHECK_SHIM_HELPER_PATIENCE_H

#include <stdint.h>
#include <sys/types.h>

/* For one request. Set the first two, and leave the others 0. */
typedef struct {
    pid_t helper;
    uint64_t limit_ms;
    uint64_t waited_ms, idle_ms;
    uint64_t work_ns; /* the helper's CPU time at the last look */
} Patience;

/* Waits a while for `event`, as poll does. Returns 0 for the caller to try again, or ETIMEDOUT. */
int patience_wait(Patience *patience, int file, short event);

#endif
