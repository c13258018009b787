#include "shim/device/own_waits.h"

#include "shim/api/driver.h"
#include "shim/base/clock.h"
#include "shim/state/captures.h"
#include "shim/state/handles.h"

#include <stdatomic.h>

enum {
    CAPTURE_PATIENCE_MS = 100
};

static atomic_uint threads_waiting;

bool own_wait_begin(void) {
    threads_waiting++;
    if (!captures_active())
        return true;
    threads_waiting--;
    return false;
}

void own_wait_end(void) {
    threads_waiting--;
}

/* A wait that is still going after this long has reached the driver before the capture. */
void own_waits_yield_to_capture(void) {
    for (int waited = 0; threads_waiting && waited < CAPTURE_PATIENCE_MS; waited++)
        pause_ms(1);
}

static bool stream_is_idle(uint64_t stream) {
    return driver_query_stream(stream) != STATUS_NOT_READY;
}

bool own_wait_for_idle(unsigned patience_ms) {
    uint64_t context = driver_current_context();
    for (unsigned waited = 0; own_wait_begin(); waited++) {
        bool idle = stream_is_idle(STREAM_LEGACY) && streams_all(context, stream_is_idle);
        own_wait_end();
        if (idle || waited >= patience_ms)
            return idle;
        pause_ms(1);
    }
    return false;
}
