#include "shim/device/barriers.h"

#include "shim/api/driver.h"
#include "shim/api/fault_statuses.h"
#include "shim/base/clock.h"
#include "shim/base/map.h"
#include "shim/device/dump_setup.h"
#include "shim/device/own_waits.h"
#include "shim/state/allocations.h"
#include "shim/state/captures.h"
#include "shim/state/dump.h"
#include "shim/state/handles.h"
#include "shim/state/journal.h"

enum {
    REMEMBERED = 8,
    WHOLE_CONTEXT = 0,
    SPIN_MS = 2,
    PASS_PATIENCE_MS = 5000,
};

/* Launches that have returned, and the last of them that the legacy stream may not wait for. */
static _Atomic uint64_t launches, last_apart;

/* How many launches there had been at this thread's last barrier on a stream. */
typedef struct {
    uint64_t key, launches;
} Covered;

static _Thread_local Covered covered[REMEMBERED];

static Covered *covered_for(uint64_t stream) {
    uint64_t key = hash_mix(stream, stream <= STREAM_PER_THREAD ? driver_current_context() : 0);
    Covered *entry = &covered[key % REMEMBERED];
    if (entry->key != key)
        *entry = (Covered){key, 0};
    return entry;
}

/* True once for each stream, after any launch. */
static bool falls_due(uint64_t stream) {
    Covered *entry = covered_for(stream);
    uint64_t before = entry->launches;
    entry->launches = launches;
    return entry->launches != before;
}

static uint64_t context_of(uint64_t stream) {
    uint64_t context = 0;
    if (stream <= STREAM_PER_THREAD)
        return driver_current_context();
    DRIVER_CALL(cuStreamGetCtx, stream, (uint64_t)&context);
    return context;
}

/* An event belongs to a context, which has to be its stream's. */
static uint64_t create_event(uint64_t context) {
    uint64_t event = 0;
    bool is_foreign = context && context != driver_current_context() &&
                      DRIVER_CALL(cuCtxPushCurrent_v2, context) == STATUS_SUCCESS;
    uint32_t status = DRIVER_CALL(cuEventCreate, (uint64_t)&event, 0);
    if (is_foreign)
        DRIVER_CALL(cuCtxPopCurrent_v2, (uint64_t)&context);
    return status == STATUS_SUCCESS ? event : 0;
}

static bool is_off_limits(uint64_t stream) {
    return !dumps_are_on() ||
           (captures_active() && (stream == STREAM_LEGACY || driver_stream_is_capturing(stream)));
}

/* Nobody asks about this event, so all threads can share it. */
void barrier_record(uint64_t stream) {
    if (is_off_limits(stream))
        return;
    uint64_t context = context_of(stream);
    uint64_t kept = context_event(context, 0);
    uint64_t event = kept ? kept : create_event(context);
    if (!event)
        return;
    DRIVER_CALL(cuEventRecord, event, stream);
    if (!kept && context_event(context, event) != event)
        DRIVER_CALL(cuEventDestroy_v2, event);
}

/* Another thread may have put work of any length on the stream meanwhile. */
static uint32_t poll_event(uint64_t event) {
    uint64_t start = clock_ms();
    uint32_t status;
    while ((status = DRIVER_CALL(cuEventQuery, event)) == STATUS_NOT_READY) {
        uint64_t waited = clock_ms() - start;
        if (waited > PASS_PATIENCE_MS && !dump_is_in_progress())
            break;
        if (waited > SPIN_MS)
            pause_ms(1);
    }
    return status;
}

/* For a stream that is idle: the status of a fault that it was about to meet, or success. */
static uint32_t barrier_pass(uint64_t stream) {
    if (is_off_limits(stream))
        return STATUS_SUCCESS;
    int mode = driver_relax_capture();
    uint64_t event = create_event(context_of(stream));
    uint32_t status = event ? DRIVER_CALL(cuEventRecord, event, stream) : driver_context_status();
    if (event && status == STATUS_SUCCESS)
        status = poll_event(event);
    if (event)
        DRIVER_CALL(cuEventDestroy_v2, event);
    driver_restore_capture(mode);
    return status_is_sticky(status) ? dump_native_status(status) : STATUS_SUCCESS;
}

static bool is_timed(const Call *call) {
    Handle event;
    return handle_find(call_get(call, ROLE_HANDLE), API_EVENT, &event) && event.is_timed;
}

static bool tells_of_its_stream(const Call *call) {
    OperationKind kind = call->operation->kind;
    if (kind == OP_RECORD_EVENT)
        return !is_timed(call);
    return kind == OP_WAIT_STREAM || kind == OP_CALLBACK || kind == OP_HOST_FUNCTION ||
           (kind != OP_MEMSET && call_moves_data(call));
}

static bool waits_for_context(const Call *call) {
    Allocation block;
    if (call->operation->kind == OP_FREE)
        return call->operation->memory != MEMORY_POOL && call->freed_serial &&
               allocation_containing(call_get(call, ROLE_POINTER), &block) &&
               (block.kind == MEMORY_DEVICE || block.kind == MEMORY_PITCHED ||
                block.kind == MEMORY_PINNED);
    return call->operation->kind == OP_WAIT_CONTEXT;
}

static bool may_hide_fault(void) {
    return dumps_are_on() && journal_has_unfinished();
}

void barrier_before(const Call *call) {
    OperationKind kind = call->operation->kind;
    if (kind == OP_LAUNCH || kind == OP_LAUNCH_GRAPH || !may_hide_fault())
        return;
    if (waits_for_context(call) && falls_due(STREAM_LEGACY))
        barrier_record(STREAM_LEGACY);
    else if (tells_of_its_stream(call) && falls_due(call_stream(call)))
        barrier_record(call_stream(call));
}

static void count_launch(const Call *call) {
    uint64_t count = ++launches;
    if (launch_stream(call) > STREAM_PER_THREAD)
        last_apart = count;
}

static uint32_t pass_context(void) {
    Covered *entry = covered_for(WHOLE_CONTEXT);
    uint64_t apart = last_apart;
    if (entry->launches >= apart || !own_wait_begin())
        return STATUS_SUCCESS;
    entry->launches = apart;
    uint32_t status = barrier_pass(STREAM_LEGACY);
    own_wait_end();
    return status;
}

/* A barrier ahead of a query would make an idle stream look busy. */
uint32_t barrier_after(const Call *call, uint32_t status) {
    OperationKind kind = call->operation->kind;
    if (status != STATUS_SUCCESS)
        return status;
    if (kind == OP_LAUNCH || kind == OP_LAUNCH_GRAPH)
        count_launch(call);
    else if (kind == OP_QUERY_STREAM && may_hide_fault() && falls_due(call_stream(call)))
        return barrier_pass(call_stream(call));
    else if (may_hide_fault() && waits_for_context(call))
        return pass_context();
    return status;
}
