/* The streams and events that exist, and the last HANDLE_HISTORY that were destroyed. */
#ifndef CUDACHECK_SHIM_STATE_HANDLES_H
#define CUDACHECK_SHIM_STATE_HANDLES_H

#include "shim/state/allocations.h"

enum {
    HANDLE_HISTORY = 16384
};

typedef struct {
    uint64_t context;
    StackId made, ended;
    int16_t device;
    uint8_t kind; /* API_STREAM or API_EVENT */
    uint8_t fate;
    bool is_blocking; /* a stream that the legacy stream is known to wait for */
    bool is_timed;    /* an event that is known to be */
    uint32_t ending;  /* counts the destructions, to tell reuses of one value apart */
} Handle;

void handles_add(uint64_t value, const Handle *handle);
bool handle_find(uint64_t value, ApiKind kind, Handle *found);

/* A quick way out for programs that have destroyed nothing. */
bool handles_any_ended(void);

/* Returns whether the handle was live. */
bool handle_end(uint64_t value, StackId stack);

/* Undoes handle_end when the driver refused. */
void handle_revive(uint64_t value);

void handles_reset(const Teardown *teardown);

/* Whether `test` holds for each live stream of the context, none of which can be destroyed
 * meanwhile. */
bool streams_all(uint64_t context, bool (*test)(uint64_t stream));

#endif
