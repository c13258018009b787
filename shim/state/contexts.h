/* Which contexts the program made itself, as opposed to a device's primary one, and which have
 * been lost to a fault. */
#ifndef CUDACHECK_SHIM_STATE_CONTEXTS_H
#define CUDACHECK_SHIM_STATE_CONTEXTS_H

#include "shim/api/call.h"

/* The end of one context that the program made or, when `context` is 0, of a device's primary. */
typedef struct {
    uint64_t context;
    int device;
    StackId stack;
} Teardown;

void contexts_add(uint64_t context);
bool teardown_takes(const Teardown *teardown, uint64_t context, int device);

/* Call after the other tables have taken in the teardown. */
void contexts_reset(const Teardown *teardown);

/* Returns whether this is the context's first fault. */
bool context_note_fault(uint64_t context, int device);
bool contexts_have_faulted(void);

#endif
