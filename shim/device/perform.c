#include "shim/device/perform.h"

#include "shim/api/driver.h"
#include "shim/api/fault_statuses.h"
#include "shim/api/transfer.h"
#include "shim/base/hot.h"
#include "shim/base/rewriting.h"
#include "shim/base/settings.h"
#include "shim/checks/finding.h"
#include "shim/device/barriers.h"
#include "shim/device/fences/guard.h"
#include "shim/device/halt.h"
#include "shim/device/own_waits.h"
#include "shim/device/quarantine.h"
#include "shim/device/redzones/padding.h"
#include "shim/device/redzones/padding_queries.h"
#include "shim/device/redzones/redzones.h"
#include "shim/device/swap/swap.h"
#include "shim/device/uncached_calls.h"
#include "shim/device/unwritten/unwritten.h"
#include "shim/state/allocations.h"
#include "shim/state/launched.h"
#include "shim/state/record.h"
#include "shim/state/record_work.h"

enum {
    QUERY_PATIENCE_MS = 10,
    OUT_OF_MEMORY_PATIENCE_MS = 2000
};

/* Freed pinned memory would pass for ordinary host memory. */
static bool is_refused(const Side *side, const Allocation *held) {
    if (held->kind != MEMORY_PINNED || side->claim == CLAIM_DEVICE)
        return true;
    redzones_excuse(side->address);
    return false;
}

/* CUDA refuses memory that it has freed, and does not know that a held block counts as such. */
static bool uses_held_block(const Call *call) {
    Allocation block;
    if (call->operation->kind == OP_FREE)
        return quarantine_holds(call_get(call, ROLE_POINTER), &block);
    Transfer transfer;
    for (size_t index = 0; transfer_read(call, index, &transfer); index++)
        for (const Side *side = transfer.sides; side < transfer.sides + 2; side++)
            if (side->present && quarantine_holds(side->address, &block) &&
                is_refused(side, &block))
                return true;
    return false;
}

/* Now and then the next context has private memory there, which the driver lets a memset overwrite.
 */
static bool clears_block_lost_to_reset(const Call *call) {
    Allocation block;
    return call->operation->kind == OP_MEMSET && call->finding->certainty == PROVEN &&
           allocation_containing(call_get(call, ROLE_DST), &block) && block.fate == FATE_RESET;
}

/* After a fault, the driver does not look at the arguments. */
static uint32_t refusal(void) {
    uint32_t status = driver_context_status();
    return status_is_sticky(status) ? status : STATUS_INVALID_VALUE;
}

/* A quick way out for the most frequent calls. */
static bool may_transfer(OperationKind kind) {
    return kind != OP_ALLOCATE && kind != OP_FREE && kind != OP_RECORD_EVENT &&
           kind != OP_WAIT_CONTEXT && kind != OP_WAIT_STREAM;
}

/* Asking again after memory has been freed is harmless for these. */
static bool can_be_retried(OperationKind kind) {
    return kind == OP_ALLOCATE || kind == OP_LOAD_CODE || kind == OP_OTHER || kind == OP_LAUNCH ||
           kind == OP_LAUNCH_GRAPH || kind == OP_EDIT_GRAPH || kind == OP_RECORD_EVENT ||
           kind == OP_RETAIN_DEVICE || kind == OP_CREATE_MEMORY || kind >= OP_QUERY_KERNEL;
}

static uint32_t forward_or_swap(Call *call, Forward *forward) {
    return rewriting_is_on() ? swap_perform(call, forward) : forward(call);
}

static uint32_t perform_in_driver(Call *call, Forward *forward, uint32_t *padding) {
    OperationKind kind = call->operation->kind;
    bool pads = settings()->redzones;
    if (pads && !redzones_before(call))
        return STATUS_SUCCESS;
    if (call->finding && (uses_held_block(call) || clears_block_lost_to_reset(call)))
        return refusal();
    uint32_t status;
    if (pads && may_transfer(kind) && padding_is_reached(call))
        return padding_ask_for_refusal(call, forward, &status) ? status : refusal();
    if (settings()->mode == MODE_GUARD && guard_perform(call, forward, &status))
        return status;
    if (kind == OP_FREE && quarantine_take(call))
        return STATUS_SUCCESS;
    if (kind == OP_ALLOCATE && pads)
        return padding_allocate(call, forward, padding);
    if (kind == OP_QUERY_POINTER || kind == OP_EXPORT) {
        quarantine_release(call_get(call, ROLE_POINTER));
        return padding_query(call, forward);
    }
    if (kind == OP_QUERY_FREE_MEMORY)
        quarantine_drain(QUERY_PATIENCE_MS);
    else if (kind == OP_BEGIN_CAPTURE)
        own_waits_yield_to_capture();
    else if (kind == OP_DESTROY_CONTEXT && call_get(call, ROLE_HANDLE))
        quarantine_abandon(call_get(call, ROLE_HANDLE));
    else if (kind == OP_DETACH_CONTEXT)
        quarantine_abandon(0);
    return forward_or_swap(call, forward);
}

static COLD void retry_with_more_memory(Call *call, Forward *forward) {
    if (call->function->layer != LAYER_DRIVER || !can_be_retried(call->operation->kind))
        return;
    if (quarantine_drain(OUT_OF_MEMORY_PATIENCE_MS))
        call->status = forward_or_swap(call, forward);
    if (call->status == STATUS_OUT_OF_MEMORY &&
        unwritten_give_back(call, OUT_OF_MEMORY_PATIENCE_MS))
        call->status = forward_or_swap(call, forward);
}

HOT void perform_finish(Call *call, Forward *forward) {
    if (call->status == STATUS_OUT_OF_MEMORY)
        retry_with_more_memory(call, forward);
    call->returned = true;
}

/* The part of the rest that concerns a launch, which is the call whose cost matters most. */
static void perform_launch(Call *call, Forward *forward) {
    record_launch_before(call);
    if (settings()->redzones)
        redzones_before_launch();
    call->status = forward(call);
    perform_finish(call, forward);
    if (call->status == STATUS_SUCCESS)
        barrier_note_launch();
    record_work_after(call);
    if (rewriting_is_on())
        launched_record(call);
}

static void perform_any(Call *call, Forward *forward) {
    /* The table needs a symbol's size, which the caller may not have asked for. */
    const ApiMember *out_size =
        call->operation->kind == OP_ALLOCATE ? call_parameter(call, ROLE_OUT_SIZE) : NULL;
    bool lends_size = out_size && !call_value(call, out_size) && call_get(call, ROLE_OUT);
    uint64_t size = 0;
    if (lends_size)
        call->registers[out_size->place] = (uint64_t)&size;

    record_before(call);
    bool alters = call->function->layer == LAYER_DRIVER && !halt_covers(call);
    uint32_t padding = 0;
    if (alters)
        barrier_before(call);
    call->status =
        alters ? barrier_after(call, perform_in_driver(call, forward, &padding)) : forward(call);
    perform_finish(call, forward);
    if (alters && settings()->mode == MODE_GUARD)
        guard_finish(call);
    record_after(call);
    if (alters && rewriting_is_on())
        launched_record(call);
    if (alters && settings()->redzones)
        redzones_after(call, padding);

    if (lends_size)
        call->registers[out_size->place] = 0;
}

static OUT_OF_LINE void perform_other(Call *call, Forward *forward) {
    if (!settings()->uncached || !uncached_perform(call, forward, perform_any))
        perform_any(call, forward);
}

void perform(Call *call, Forward *forward) {
    if (call->operation->kind == OP_LAUNCH && call->function->layer == LAYER_DRIVER &&
        !halt_covers(call))
        perform_launch(call, forward);
    else
        perform_other(call, forward);
}
