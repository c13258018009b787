/* The calls that threads are waiting in, for HANG_TIMEOUT. */
#ifndef CUDACHECK_SHIM_STATE_WAITS_H
#define CUDACHECK_SHIM_STATE_WAITS_H

#include "shim/api/call.h"

enum {
    WAIT_LIMIT = 256
};

typedef struct {
    const ApiFunction *function; /* the root call */
    StackId stack;
    uint64_t context;
    uint64_t since_ms;
    bool is_for_gpu; /* it can be waiting for nothing else */
} Wait;

/* A wait or a query, which does nothing else. */
bool call_only_waits(const Call *call);

/* Around each driver call. Queries that keep answering "not ready" count as one wait, until
 * any thread launches a kernel. */
void wait_begin(Call *call);
void wait_end(const Call *call);

/* The longest of those that have lasted this long. */
bool wait_longer_than(uint64_t duration_ms, Wait *found);

#endif
