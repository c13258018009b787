#include "shim/device/perform.h"

#include "shim/api/transfer.h"
#include "shim/base/settings.h"
#include "shim/device/guard.h"
#include "shim/device/quarantine.h"
#include "shim/state/allocations.h"
#include "shim/state/record.h"

enum {
    QUERY_PATIENCE_MS = 10,
    OUT_OF_MEMORY_PATIENCE_MS = 2000
};

/* CUDA refuses memory that it has freed, and does not know that a held block counts as such. Freed
 * pinned memory would pass for ordinary host memory. */
static bool uses_held_block(const Call *call) {
    Allocation block;
    if (call->operation->kind == OP_FREE)
        return quarantine_holds(call_get(call, ROLE_POINTER), &block);
    Transfer transfer;
    for (size_t index = 0; transfer_read(call, index, &transfer); index++)
        for (const Side *side = transfer.sides; side < transfer.sides + 2; side++)
            if (side->present && quarantine_holds(side->address, &block) &&
                (block.kind != MEMORY_PINNED || side->claim == CLAIM_DEVICE))
                return true;
    return false;
}

/* Asking again after memory has been freed is harmless for these. */
static bool can_be_retried(OperationKind kind) {
    return kind == OP_ALLOCATE || kind == OP_LOAD_CODE || kind == OP_OTHER || kind == OP_LAUNCH ||
           kind == OP_LAUNCH_GRAPH;
}

static uint32_t perform_in_driver(Call *call, Forward *forward) {
    OperationKind kind = call->operation->kind;
    if (call->finding && uses_held_block(call))
        return STATUS_INVALID_VALUE;
    uint32_t status;
    if (settings()->mode == MODE_GUARD && guard_perform(call, forward, &status))
        return status;
    if (kind == OP_FREE && quarantine_take(call))
        return STATUS_SUCCESS;
    if (kind == OP_QUERY_POINTER || kind == OP_EXPORT)
        quarantine_release(call_get(call, ROLE_POINTER));
    else if (kind == OP_QUERY_FREE_MEMORY)
        quarantine_drain(QUERY_PATIENCE_MS);
    else if (kind == OP_BEGIN_CAPTURE)
        quarantine_yield_to_capture();
    else if (kind == OP_DESTROY_CONTEXT && call_get(call, ROLE_HANDLE))
        quarantine_abandon(call_get(call, ROLE_HANDLE));
    else if (kind == OP_DETACH_CONTEXT)
        quarantine_abandon(0);
    return forward(call);
}

void perform_finish(Call *call, Forward *forward) {
    if (call->status == STATUS_OUT_OF_MEMORY && call->function->layer == LAYER_DRIVER &&
        can_be_retried(call->operation->kind) && quarantine_drain(OUT_OF_MEMORY_PATIENCE_MS))
        call->status = forward(call);
    call->returned = true;
}

void perform(Call *call, Forward *forward) {
    /* The table needs a symbol's size, which the caller may not have asked for. */
    const ApiMember *out_size =
        call->operation->kind == OP_ALLOCATE ? call_parameter(call, ROLE_OUT_SIZE) : NULL;
    bool lends_size = out_size && !call_value(call, out_size) && call_get(call, ROLE_OUT);
    uint64_t size = 0;
    if (lends_size)
        call->registers[out_size->place] = (uint64_t)&size;

    record_before(call);
    bool in_driver = call->function->layer == LAYER_DRIVER;
    call->status = in_driver ? perform_in_driver(call, forward) : forward(call);
    perform_finish(call, forward);
    record_after(call);

    if (lends_size)
        call->registers[out_size->place] = 0;
}
