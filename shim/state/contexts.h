/* Which contexts the program made itself, as opposed to a device's primary one, and which have been
 * given memory or work. */
#ifndef CUDACHECK_SHIM_STATE_CONTEXTS_H
#define CUDACHECK_SHIM_STATE_CONTEXTS_H

#include "shim/api/call.h"

/* The end of one context that the program made or, when `context` is 0, of a device's primary. */
typedef struct {
    uint64_t context;
    int device;
    StackId stack;
} Teardown;

/* What a call that ends a context is aimed at; and, once it has returned, whether that has gone. A
 * detach does not say. */
Teardown teardown_of(const Call *call);
bool teardown_happened(const Call *call);
bool teardown_aims_at(const Call *call, uint64_t context, int device);

/* Only the last release of a primary context ends it, and some libraries make many. */
bool teardown_is_last_use(const Call *call);

void contexts_add(uint64_t context);
bool teardown_takes(const Teardown *teardown, uint64_t context, int device);

/* Call after the other tables have taken in the teardown. */
void contexts_reset(const Teardown *teardown);

typedef struct {
    uint64_t handle;
    int device;
} UsedContext;

/* Notes the calling thread's context, and returns it. */
uint64_t contexts_note_use(void);

/* Returns how many it wrote. */
size_t contexts_in_use(UsedContext *found, size_t capacity);

typedef enum {
    KEPT_EVENT,
    KEPT_STREAM,
    KEPT_COUNT
} Kept;

/* A handle of the library's own, which a context in use keeps until its end; or 0. One that has
 * none takes `offered`. */
uint64_t context_keeps(uint64_t context, Kept which, uint64_t offered);

/* Returns how many references to the device's primary context that leaves. */
int contexts_count_retain(int device, int change);

/* For when a context has gone, and it is not known which. */
void contexts_forget_uses(void);

#endif
