#include "shim/intercept/reentry.h"

#include "shim/api/cuda_abi.h"
#include "shim/api/driver.h"
#include "shim/base/hot.h"
#include "shim/base/lock.h"
#include "shim/base/settings.h"
#include "shim/emit/emit.h"
#include "shim/intercept/forwarding.h"
#include "shim/state/alerts.h"

#include <errno.h>

COLD Arrival reentry_arrival(const Call *outer) {
    int saved_errno = errno;
    Arrival found = outer ? unwind_arrival(outer->return_slot, outer->root->return_address)
                          : unwind_arrival(NULL, 0);
    errno = saved_errno;
    return found;
}

static bool changes_what_exists(OperationKind kind) {
    return kind == OP_ALLOCATE || kind == OP_FREE || kind == OP_RESERVE_ADDRESSES ||
           kind == OP_ENABLE_PEER || kind == OP_DISABLE_PEER ||
           (kind >= OP_CREATE_STREAM && kind <= OP_UNLOAD_CODE);
}

/* A jump out of one of the library's own driver calls leaves its work half done. A handler's own
 * stack may lie above that call too. */
static bool spoils_tables(OperationKind kind, const uint64_t *return_slot, const Call *outer) {
    if (driver_call_is_below(return_slot) && reentry_arrival(NULL) != ARRIVAL_BY_SIGNAL)
        return true;
    return changes_what_exists(kind) && reentry_arrival(outer) == ARRIVAL_BY_SIGNAL;
}

static void say_so(void) {
    static atomic_bool said;
    int saved_errno = errno;
    if (!atomic_exchange(&said, true))
        emit_notice("a signal handler jumped out of a CUDA call, or made or ended something in "
                    "the middle of one; nothing is checked from here on");
    errno = saved_errno;
}

COLD uint64_t reentry_forward(const Binding *binding, const uint64_t *registers,
                              const uint64_t *return_slot, const Call *outer) {
    OperationKind kind = binding->operation->kind;
    if (!alert_is_raised(ALERT_LOST_TRACK)) {
        if (spoils_tables(kind, return_slot, outer))
            alert_raise(ALERT_LOST_TRACK);
    } else if (!outer && !lock_held_here()) {
        say_so();
    }
    lock_pretend(true);
    uint64_t result = forward_bare(binding, registers, return_slot);
    lock_pretend(false);
    /* The driver did not allocate a fenced block. It stays mapped. */
    bool is_fenced = kind == OP_FREE && binding->layer == LAYER_DRIVER &&
                     (uint32_t)result == STATUS_INVALID_VALUE && settings()->mode == MODE_GUARD;
    return is_fenced && alert_is_raised(ALERT_LOST_TRACK) ? STATUS_SUCCESS : result;
}
