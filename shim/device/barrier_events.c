#include "shim/device/barrier_events.h"

#include "shim/api/driver.h"
#include "shim/api/fault_statuses.h"
#include "shim/api/launch_abi.h"
#include "shim/base/clock.h"
#include "shim/device/dump_setup.h"
#include "shim/state/captures.h"
#include "shim/state/contexts.h"
#include "shim/state/dump.h"

enum {
    SPIN_MS = 2,
    FIRST_PATIENCE_MS = 3000,
    LATER_PATIENCE_MS = 300,
};

uint64_t context_of_stream(uint64_t stream) {
    uint64_t context = 0;
    if (stream <= STREAM_PER_THREAD)
        return driver_current_context();
    DRIVER_CALL(cuStreamGetCtx, stream, (uint64_t)&context);
    return context;
}

static uint64_t create(uint64_t context, Kept which) {
    uint64_t handle = 0;
    bool is_foreign = context && context != driver_current_context() &&
                      DRIVER_CALL(cuCtxPushCurrent_v2, context) == STATUS_SUCCESS;
    uint32_t status = which == KEPT_EVENT
                          ? DRIVER_CALL(cuEventCreate, (uint64_t)&handle, 0)
                          : DRIVER_CALL(cuStreamCreate, (uint64_t)&handle, STREAM_IS_NON_BLOCKING);
    if (is_foreign)
        DRIVER_CALL(cuCtxPopCurrent_v2, (uint64_t)&context);
    return status == STATUS_SUCCESS ? handle : 0;
}

static void destroy(uint64_t handle, Kept which) {
    if (handle)
        driver_call(which == KEPT_EVENT ? "cuEventDestroy_v2" : "cuStreamDestroy_v2",
                    (const uint64_t[DRIVER_WORDS]){handle});
}

/* 0 for a context that has had no work, and so needs no barrier. */
static uint64_t kept_by(uint64_t context, Kept which) {
    uint64_t kept = context_keeps(context, which, 0);
    uint64_t made = kept ? 0 : create(context, which);
    if (made)
        kept = context_keeps(context, which, made);
    if (kept != made)
        destroy(made, which);
    return kept;
}

/* Nobody asks about this event, so all threads can share it. */
bool barrier_record(uint64_t stream) {
    if (!dumps_are_on() ||
        (captures_active() && (stream <= STREAM_LEGACY || driver_stream_is_capturing(stream))))
        return false;
    uint64_t event = kept_by(context_of_stream(stream), KEPT_EVENT);
    return event && driver_record_event(event, stream) == STATUS_SUCCESS;
}

/* Streams share the GPU's queues, so even one of our own can be behind work of any length. */
static uint32_t poll_event(uint64_t event) {
    static atomic_uint patience = FIRST_PATIENCE_MS;
    uint64_t start = clock_ms();
    uint32_t status = STATUS_NOT_READY;
    while (!dump_is_in_progress() &&
           (status = DRIVER_CALL(cuEventQuery, event)) == STATUS_NOT_READY) {
        uint64_t waited = clock_ms() - start;
        if (waited > patience) {
            patience = LATER_PATIENCE_MS;
            break;
        }
        if (waited > SPIN_MS)
            pause_ms(1);
    }
    return status;
}

uint32_t barrier_pass(uint64_t context, uint64_t stream) {
    if (!dumps_are_on())
        return STATUS_SUCCESS;
    int mode = driver_relax_capture();
    stream = stream ? stream : kept_by(context, KEPT_STREAM);
    uint64_t event = stream ? create(context, KEPT_EVENT) : 0;
    uint32_t status = event ? driver_record_event(event, stream) : driver_context_status();
    if (event && status == STATUS_SUCCESS)
        status = poll_event(event);
    if (!dump_is_in_progress())
        destroy(event, KEPT_EVENT);
    driver_restore_capture(mode);
    return status_is_sticky(status) ? status : STATUS_SUCCESS;
}
