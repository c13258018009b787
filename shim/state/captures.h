/* The stream captures in progress. */
#ifndef CUDACHECK_SHIM_STATE_CAPTURES_H
#define CUDACHECK_SHIM_STATE_CAPTURES_H

#include "shim/api/call.h"

typedef struct {
    uint64_t serial;
    const void *thread;
    StackId began;
    StackId suspect; /* the first call that it refused, if that was not reported */
    const ApiFunction *suspect_function;
} Capture;

/* A capture counts from before its call is forwarded; captures_begun says how that went. */
void captures_beginning(void);
void captures_begun(uint64_t stream, StackId stack, bool succeeded);
void captures_end(uint64_t stream, bool succeeded);
bool captures_active(void);

/* Asks the driver only while there is a capture. */
bool stream_is_captured(uint64_t stream);

/* The capture that most likely refused a call on `stream`: that stream's, the one that this call
 * has just ended, this thread's newest, or the newest of all. */
bool capture_behind(uint64_t stream, bool just_ended, Capture *found);

/* This thread's last capture, if it ended without a graph. */
bool capture_that_failed(Capture *found);

/* Stores a changed copy. */
void capture_update(const Capture *capture);

#endif
