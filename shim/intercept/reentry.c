#include "shim/intercept/reentry.h"

#include "shim/api/cuda_abi.h"
#include "shim/base/hot.h"
#include "shim/base/lock.h"
#include "shim/base/settings.h"
#include "shim/emit/emit.h"
#include "shim/intercept/forwarding.h"
#include "shim/state/alerts.h"
#include "shim/state/unwind.h"

#include <errno.h>

COLD bool reentry_is_by_signal(const Call *outer) {
    int saved_errno = errno;
    bool found = unwind_meets_signal(outer ? outer->root->return_address : 0);
    errno = saved_errno;
    return found;
}

static bool changes_what_exists(OperationKind kind) {
    return kind == OP_ALLOCATE || kind == OP_FREE || kind == OP_RESERVE_ADDRESSES ||
           kind == OP_ENABLE_PEER || kind == OP_DISABLE_PEER ||
           (kind >= OP_CREATE_STREAM && kind <= OP_UNLOAD_CODE);
}

static void say_so(void) {
    static atomic_bool said;
    int saved_errno = errno;
    if (!atomic_exchange(&said, true))
        emit_notice("a signal handler made or ended something of CUDA's in the middle of another "
                    "call; nothing is checked from here on");
    errno = saved_errno;
}

COLD uint64_t reentry_forward(const Binding *binding, const uint64_t *registers,
                              const uint64_t *return_slot, const Call *outer) {
    OperationKind kind = binding->operation->kind;
    if (!alert_is_raised(ALERT_LOST_TRACK)) {
        if (changes_what_exists(kind) && reentry_is_by_signal(outer))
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
