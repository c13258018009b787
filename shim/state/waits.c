#include "shim/state/waits.h"

#include "shim/api/driver.h"
#include "shim/base/clock.h"
#include "shim/base/hot.h"
#include "shim/base/lock.h"
#include "shim/state/journal.h"
#include "shim/state/stacks.h"

enum {
    POLL_GAP_MS = 2000
};

typedef struct {
    const void *thread; /* NULL when free */
    Wait wait;
    uint64_t last_launch;
    uint64_t polled_ms; /* 0 while the thread is inside the call */
} Slot;

static Slot slots[WAIT_LIMIT];
static _Thread_local Slot *own;

static bool is_current(const Slot *slot, uint64_t now) {
    return slot->thread && (!slot->polled_ms || now < slot->polled_ms + POLL_GAP_MS);
}

static bool is_query(const Call *call) {
    return call->operation->kind == OP_QUERY_STREAM || call->operation->kind == OP_QUERY_EVENT;
}

bool call_only_waits(const Call *call) {
    OperationKind kind = call->operation->kind;
    return kind == OP_WAIT_CONTEXT || kind == OP_WAIT_STREAM || kind == OP_WAIT_EVENT ||
           is_query(call);
}

static bool may_wait(const Call *call) {
    OperationKind kind = call->operation->kind;
    return call_only_waits(call) || call_moves_data(call) || kind == OP_FREE || kind == OP_LAUNCH ||
           kind == OP_LAUNCH_GRAPH || kind == OP_GET_KERNEL || kind == OP_GET_FUNCTION ||
           kind == OP_RESET_DEVICE;
}

static void take_slot(const Wait *wait) {
    own = NULL;
    for (Slot *slot = slots; slot < slots + WAIT_LIMIT && !own; slot++)
        if (!is_current(slot, wait->since_ms))
            own = slot;
    if (own)
        *own = (Slot){&own, *wait, journal_last_launch()};
}

COLD void wait_begin(Call *call) {
    if (!may_wait(call))
        return;
    Wait wait = {call->root->function, call_stack(call), driver_current_context(), clock_ms(),
                 call_only_waits(call)};
    lock_take(LOCK_WATCH);
    bool has_slot = own && own->thread == &own;
    if (has_slot && is_current(own, wait.since_ms) && is_query(call) &&
        own->last_launch == journal_last_launch())
        own->polled_ms = 0;
    else if (has_slot)
        *own = (Slot){&own, wait, journal_last_launch()};
    else
        take_slot(&wait);
    lock_drop(LOCK_WATCH);
}

COLD void wait_end(const Call *call) {
    if (!own || !may_wait(call))
        return;
    lock_take(LOCK_WATCH);
    if (own->thread == &own && call->status == STATUS_NOT_READY)
        own->polled_ms = clock_ms();
    else if (own->thread == &own)
        own->thread = NULL;
    lock_drop(LOCK_WATCH);
}

/* One who polls must still be at it when the time is up. */
bool wait_longer_than(uint64_t duration_ms, Wait *found) {
    bool any = false;
    lock_take(LOCK_WATCH);
    uint64_t now = clock_ms();
    for (const Slot *slot = slots; slot < slots + WAIT_LIMIT; slot++) {
        uint64_t last_seen = slot->polled_ms ? slot->polled_ms : now;
        if (is_current(slot, now) && last_seen - slot->wait.since_ms >= duration_ms &&
            (!any || slot->wait.since_ms < found->since_ms)) {
            *found = slot->wait;
            any = true;
        }
    }
    lock_drop(LOCK_WATCH);
    return any;
}
