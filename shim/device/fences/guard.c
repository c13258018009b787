#include "shim/device/fences/guard.h"

#include "shim/device/fences/allocate.h"
#include "shim/device/fences/budget.h"
#include "shim/device/fences/peers.h"
#include "shim/device/fences/queries.h"
#include "shim/device/fences/release.h"
#include "shim/device/fences/space.h"
#include "shim/device/fences/transfers.h"
#include "shim/state/allocations.h"

static _Thread_local bool tearing_down;

static bool perform_on_pointer(uint32_t (*perform_it)(Call *, Forward *), Call *call,
                               Forward *forward, uint32_t *status) {
    if (!space_holds(call_get(call, ROLE_POINTER)))
        return false;
    *status = perform_it(call, forward);
    return true;
}

bool guard_perform(Call *call, Forward *forward, uint32_t *status) {
    if (space_is_inherited())
        return false;
    switch (call->operation->kind) {
    case OP_ALLOCATE:
        fences_collect();
        return fence_allocate(call, forward, status);
    case OP_QUERY_FREE_MEMORY:
        fences_collect();
        return false;
    case OP_FREE:
        return perform_on_pointer(fence_free, call, forward, status);
    case OP_QUERY_POINTER:
        return perform_on_pointer(fence_query, call, forward, status);
    case OP_EXPORT:
        return perform_on_pointer(fence_export, call, forward, status);
    case OP_DESTROY_CONTEXT:
    case OP_DETACH_CONTEXT:
    case OP_RESET_DEVICE:
    case OP_RELEASE_DEVICE:
        tearing_down = true;
        fences_teardown_begin();
        return false;
    default:
        return fence_transfer(call, status);
    }
}

static void finish_teardown(const Call *call) {
    Teardown teardown = teardown_of(call);
    bool ended = teardown_happened(call);
    tearing_down = false;
    if (call->operation->kind == OP_DETACH_CONTEXT)
        fences_drop_events();
    fences_teardown_end(ended ? &teardown : NULL);
    if (ended)
        peers_teardown(&teardown);
}

void guard_finish(const Call *call) {
    OperationKind kind = call->operation->kind;
    if (tearing_down)
        finish_teardown(call);
    else if (call->status == STATUS_OUT_OF_MEMORY && kind == OP_ALLOCATE &&
             memory_is_device_only(call->operation->memory))
        budget_explain_failure(call_get(call, ROLE_SIZE));
    else if (call->status != STATUS_SUCCESS || space_is_inherited())
        return;
    else if (kind == OP_WAIT_CONTEXT || kind == OP_WAIT_STREAM || kind == OP_WAIT_EVENT)
        fences_collect();
    else if (kind == OP_ENABLE_PEER)
        peers_enable(call_get(call, ROLE_HANDLE));
    else if (kind == OP_DISABLE_PEER)
        peers_disable(call_get(call, ROLE_HANDLE));
    else if (call_moves_data(call))
        fence_transfer_finish(call);
}
