#include "shim/device/redzones/teardown.h"

#include "shim/api/driver.h"
#include "shim/base/clock.h"
#include "shim/base/lock.h"
#include "shim/device/own_waits.h"
#include "shim/device/redzones/sweeps.h"
#include "shim/device/time_share.h"
#include "shim/state/journal.h"

enum {
    RELEASE_PATIENCE_MS = 10,
    TEARDOWN_PATIENCE_MS = 1000
};

/* Only the last release of a primary context ends it, and some libraries make many. */
static TimeShare for_releases = {.parts = 100, .allowance = 20 * MILLISECOND};
static unsigned teardowns;
static bool abandoned; /* a context may have ended, and it is not known which */

bool lanes_are_safe(void) {
    return !teardowns && !abandoned;
}

static bool is_torn_down_by(const Area *area, const Call *call) {
    return call->operation->kind == OP_DETACH_CONTEXT ||
           teardown_aims_at(call, area->lane.context, area->device);
}

/* Drops the lock while it waits. */
static void check_last_time(const Call *call, unsigned patience_ms) {
    const Area *current = area_of(driver_current_context());
    if (current && current->lane.memory && is_torn_down_by(current, call) &&
        journal_has_unfinished()) {
        lock_drop(LOCK_REDZONES);
        own_wait_for_idle(patience_ms);
        lock_take(LOCK_REDZONES);
    }
    for (Area *area = areas_first(); area && lanes_are_safe(); area = area->next)
        if (is_torn_down_by(area, call))
            sweep_all(area);
}

void zones_begin_teardown(const Call *call) {
    OperationKind kind = call->operation->kind;
    uint64_t start = clock_ns();
    lock_take(LOCK_REDZONES);
    if (kind != OP_RELEASE_DEVICE) {
        check_last_time(call, TEARDOWN_PATIENCE_MS);
    } else if (time_share_allows(&for_releases, start)) {
        check_last_time(call, RELEASE_PATIENCE_MS);
        time_share_spend(&for_releases, start, clock_ns());
    }
    teardowns++;
    abandoned |= kind == OP_DETACH_CONTEXT;
    lock_drop(LOCK_REDZONES);
}

void zones_finish_teardown(const Call *call) {
    bool ended = teardown_happened(call);
    lock_take(LOCK_REDZONES);
    for (Area *area = areas_first(), *next; area && ended; area = next) {
        next = area->next;
        if (is_torn_down_by(area, call))
            area_remove(area);
    }
    teardowns--;
    lock_drop(LOCK_REDZONES);
}
