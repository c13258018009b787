#include "shim/device/dump_effects.h"

#include "shim/api/driver.h"
#include "shim/api/fault_statuses.h"
#include "shim/base/clock.h"
#include "shim/base/heap.h"
#include "shim/state/dump.h"
#include "shim/state/waits.h"

enum {
    SWALLOW_WINDOW_MS = 500
};

typedef void Callback(uint64_t stream, uint32_t status, uint64_t data);

typedef struct {
    Callback *callback;
    uint64_t data;
} Relay;

/* A driver that overlooks the refused write lets waits succeed for some milliseconds. */
static uint32_t status_once_settled(uint64_t ended_at) {
    for (;; pause_ms(1)) {
        uint32_t status = driver_context_status();
        if (status_is_sticky(status))
            return status;
        if (clock_ms() > ended_at + SWALLOW_WINDOW_MS)
            return STATUS_SUCCESS;
    }
}

uint32_t status_without_dump(const Call *call, uint32_t status) {
    uint64_t ended_at = dump_ended_at();
    if (status == STATUS_SUCCESS && ended_at && (call_only_waits(call) || call_moves_data(call)))
        status = status_once_settled(ended_at);
    return dump_native_status(status);
}

static void relay_callback(uint64_t stream, uint32_t status, Relay *relay) {
    Relay target = *relay;
    heap_release(relay, sizeof *relay);
    target.callback(stream, dump_native_status(status), target.data);
}

uint32_t forward_callback(const Call *call, uint32_t (*forward)(const Call *call)) {
    uint64_t *callback = &call->registers[call_parameter(call, ROLE_POINTER)->place];
    uint64_t *data = &call->registers[call_parameter(call, ROLE_PARAMS)->place];
    Relay *relay = *callback ? heap_allocate(sizeof *relay) : NULL;
    if (!relay)
        return forward(call);
    Relay target = *relay = (Relay){(Callback *)*callback, *data};
    *callback = (uint64_t)relay_callback;
    *data = (uint64_t)relay;
    uint32_t status = forward(call);
    *callback = (uint64_t)target.callback;
    *data = target.data;
    if (status != STATUS_SUCCESS)
        heap_release(relay, sizeof *relay);
    return status;
}
