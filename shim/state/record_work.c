#include "shim/state/record_work.h"

#include "shim/api/driver.h"
#include "shim/api/fault_statuses.h"
#include "shim/api/transfer.h"
#include "shim/base/hot.h"
#include "shim/base/lock.h"
#include "shim/base/map.h"
#include "shim/state/allocations.h"
#include "shim/state/captures.h"
#include "shim/state/graph_sites.h"
#include "shim/state/graphs.h"
#include "shim/state/journal.h"
#include "shim/state/launch.h"
#include "shim/state/payloads.h"
#include "shim/state/stacks.h"

/* What the call that this thread is forwarding has left to do. */
static _Thread_local struct {
    const Call *call;
    JournalEntry *entry;
    const Work *captured;
    bool moves_data;
    Transfer transfer;
    JournalMark mark; /* what its success shows to have ended, or what its event stands for */
} open;

static Map marks_by_event = MAP_OF(JournalMark);

static uint64_t context_for(uint64_t stream) {
    return stream <= STREAM_PER_THREAD ? driver_current_context() : 0;
}

static HOT void queue_work(Call *call, Work *work, WorkList *graph) {
    work->stack = call_stack(call);
    work->context = call->context ? call->context : context_for(work->stream);
    work->report = call->root->report;
    work->newest_block = allocations_last_serial();
    work->epoch = allocations_epoch();
    open.entry = journal_add(work, graph);
}

static COLD void note_captured(Call *call, Work *work) {
    work->stack = call_stack(call);
    work->context = driver_current_context();
    open.captured = work;
}

static void begin_launch(Call *call) {
    Work *work = launch_take(call);
    if (work && stream_is_captured(work->stream))
        note_captured(call, work);
    else if (work)
        queue_work(call, work, NULL);
}

static void begin_replay(Call *call) {
    Work work = {.stream = call_stream(call),
                 .function = call->root->function,
                 .kernel = "",
                 .replay = call_stack(call),
                 .signature = signature_of(0)};
    if (stream_is_captured(work.stream))
        return;
    WorkList *kernels = graph_kernels(call_get(call, ROLE_HANDLE));
    queue_work(call, &work, kernels);
    work_list_release(kernels);
}

static void mark_stream(uint64_t stream) {
    open.mark = journal_mark(context_for(stream), stream);
}

static bool is_device_memory(const Side *side) {
    Allocation block;
    if (!side->present || side->claim != CLAIM_NONE)
        return side->claim != CLAIM_HOST;
    return allocation_containing(side->address, &block) && block.fate == FATE_LIVE &&
           memory_is_device_only(block.kind);
}

/* Of the copies without a stream, only one from the device to the host is sure to wait. */
static void begin_transfer(Call *call) {
    Transfer transfer;
    if (!call_moves_data(call) || !transfer_read(call, 0, &transfer))
        return;
    const Side *to = &transfer.sides[0];
    const Side *from = &transfer.sides[1];
    uint64_t size = transfer.width * transfer.height * transfer.depth;
    bool is_async = call_is_async(call);
    if (is_async && stream_is_captured(call_stream(call)))
        return;
    open.moves_data = true;
    open.transfer = transfer;
    if (is_async) {
        CopyArguments copy = {to->present ? to->address + to->offset : 0,
                              from->present ? from->address + from->offset : 0, size};
        queue_work(call,
                   &(Work){.stream = call_stream(call),
                           .function = call->root->function,
                           .arguments = (const uint8_t *)&copy,
                           .argument_size = sizeof copy},
                   NULL);
    } else if (size && journal_has_unfinished() && !is_device_memory(to) &&
               is_device_memory(from)) {
        mark_stream(call_stream(call));
    }
}

/* Only a free of the driver's plain memory waits, and then for the context that owns it. */
static void begin_free(const Call *call) {
    Allocation block;
    if (journal_has_unfinished() && call->operation->memory == MEMORY_DEVICE &&
        call->freed_serial && allocation_containing(call_get(call, ROLE_POINTER), &block) &&
        (block.kind == MEMORY_DEVICE || block.kind == MEMORY_PITCHED) &&
        block.context == driver_current_context())
        open.mark = journal_mark(block.context, 0);
}

static void begin_wait(const Call *call, OperationKind kind) {
    if (!journal_has_unfinished())
        return;
    uint64_t handle = call_get(call, ROLE_HANDLE);
    if (kind == OP_WAIT_CONTEXT) {
        open.mark = journal_mark(handle ? handle : driver_current_context(), 0);
    } else if (kind == OP_WAIT_STREAM || kind == OP_QUERY_STREAM) {
        mark_stream(call_stream(call));
    } else {
        lock_take(LOCK_JOURNAL);
        const JournalMark *mark = map_find(&marks_by_event, handle);
        if (mark)
            open.mark = *mark;
        lock_drop(LOCK_JOURNAL);
    }
}

static void set_event(uint64_t event, const JournalMark *mark) {
    lock_take(LOCK_JOURNAL);
    JournalMark *kept = mark && mark->clock ? map_put(&marks_by_event, event) : NULL;
    if (kept)
        *kept = *mark;
    else
        map_remove(&marks_by_event, event);
    lock_drop(LOCK_JOURNAL);
}

static void open_for(const Call *call) {
    /* A tool's callback may call the driver from inside another call. */
    if (open.entry)
        journal_accept(open.entry, false);
    open.entry = NULL;
    open.captured = NULL;
    open.moves_data = false;
    open.mark.clock = 0;
    open.call = call;
}

void record_launch_before(Call *call) {
    open_for(call);
    begin_launch(call);
}

HOT void record_work_before(Call *call) {
    OperationKind kind = call->operation->kind;
    open_for(call);
    switch (kind) {
    case OP_LAUNCH:
        begin_launch(call);
        break;
    case OP_LAUNCH_GRAPH:
        begin_replay(call);
        break;
    case OP_COPY:
    case OP_COPY_BATCH:
    case OP_COPY_2D:
    case OP_COPY_3D:
    case OP_COPY_3D_PEER:
    case OP_MEMSET:
        begin_transfer(call);
        break;
    case OP_FREE:
        begin_free(call);
        break;
    case OP_WAIT_CONTEXT:
    case OP_WAIT_STREAM:
    case OP_WAIT_EVENT:
    case OP_QUERY_STREAM:
    case OP_QUERY_EVENT:
        begin_wait(call, kind);
        break;
    case OP_RECORD_EVENT:
        if (call->function->parameters[1].kind == API_STREAM &&
            !stream_is_captured(call_stream(call)))
            mark_stream(call_stream(call));
        break;
    case OP_DESTROY_HANDLE:
        journal_close_stream(call_get(call, ROLE_HANDLE));
        set_event(call_get(call, ROLE_HANDLE), NULL);
        break;
    default:
        break;
    }
}

static OUT_OF_LINE void record_outcome(Call *call) {
    if (open.captured)
        sites_add_captured(open.captured);
    if (open.moves_data)
        payloads_record(call, &open.transfer);
    if (call->operation->kind == OP_RECORD_EVENT)
        set_event(call_get(call, ROLE_HANDLE), &open.mark);
    else if (open.mark.clock)
        journal_finish(&open.mark);
}

HOT void record_work_after(Call *call) {
    bool succeeded = call->status == STATUS_SUCCESS;
    if (open.call != call)
        return;
    if (succeeded || status_is_sticky(call->status))
        journal_accept(open.entry, !succeeded);
    else
        journal_withdraw(open.entry);
    open.entry = NULL;
    open.call = NULL;
    if (!succeeded)
        return;
    if (open.captured || open.moves_data || open.mark.clock ||
        call->operation->kind == OP_RECORD_EVENT)
        record_outcome(call);
}
