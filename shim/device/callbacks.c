#include "shim/device/callbacks.h"

#include "shim/api/driver.h"
#include "shim/base/heap.h"
#include "shim/base/hot.h"
#include "shim/base/lock.h"
#include "shim/state/dump.h"

#include <stdatomic.h>

typedef void Callback(uint64_t stream, uint32_t status, uint64_t data);

typedef struct Relay {
    struct Relay *older, *newer; /* NULL once it has been run */
    Callback *callback;
    uint64_t data, stream, context;
} Relay;

static Relay pending = {.older = &pending, .newer = &pending};
static atomic_size_t count;

static void unlink_relay(Relay *relay) {
    relay->older->newer = relay->newer;
    relay->newer->older = relay->older;
    relay->older = relay->newer = NULL;
    count--;
}

/* Ends the relay. Returns whether its callback has yet to run. */
static bool retire(Relay *relay) {
    lock_take(LOCK_PENDING);
    bool is_due = relay->older;
    if (is_due)
        unlink_relay(relay);
    lock_drop(LOCK_PENDING);
    heap_release(relay, sizeof *relay);
    return is_due;
}

static void run(uint64_t stream, uint32_t status, Relay *relay) {
    Callback *callback = relay->callback;
    uint64_t data = relay->data;
    if (retire(relay))
        callback(stream, dump_native_status(status), data);
}

static void enlist(Relay *relay) {
    lock_take(LOCK_PENDING);
    relay->newer = &pending;
    relay->older = pending.older;
    pending.older->newer = relay;
    pending.older = relay;
    count++;
    lock_drop(LOCK_PENDING);
}

COLD uint32_t callback_forward(const Call *call, uint32_t (*forward)(const Call *call)) {
    uint64_t *callback = &call->registers[call_parameter(call, ROLE_POINTER)->place];
    uint64_t *data = &call->registers[call_parameter(call, ROLE_PARAMS)->place];
    Relay *relay = *callback && !dump_ended_at() ? heap_allocate(sizeof *relay) : NULL;
    if (!relay)
        return forward(call);
    Relay own = {.callback = (Callback *)*callback, .data = *data, .stream = call->registers[0]};
    DRIVER_CALL(cuStreamGetCtx, call_stream(call), (uint64_t)&own.context);
    *relay = own;
    enlist(relay);
    *callback = (uint64_t)run;
    *data = (uint64_t)relay;
    uint32_t status = forward(call);
    *callback = (uint64_t)own.callback;
    *data = own.data;
    /* A callback that has been run must count as added. */
    return status == STATUS_SUCCESS || !retire(relay) ? STATUS_SUCCESS : status;
}

bool callbacks_are_pending(void) {
    return count;
}

/* The relay stays allocated, in case a driver runs it after all. */
static bool take_oldest(uint64_t context, Relay *copy) {
    lock_take(LOCK_PENDING);
    Relay *relay = pending.newer;
    while (relay != &pending && relay->context != context)
        relay = relay->newer;
    bool found = relay != &pending;
    if (found) {
        *copy = *relay;
        unlink_relay(relay);
    }
    lock_drop(LOCK_PENDING);
    return found;
}

void callbacks_fail(uint64_t context, uint32_t status) {
    for (Relay relay; take_oldest(context, &relay);)
        relay.callback(relay.stream, status, relay.data);
}
