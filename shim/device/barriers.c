#include "shim/device/barriers.h"

#include "shim/api/driver.h"
#include "shim/base/hot.h"
#include "shim/base/map.h"
#include "shim/device/barrier_events.h"
#include "shim/device/dump_effects.h"
#include "shim/device/dump_setup.h"
#include "shim/state/allocations.h"
#include "shim/state/captures.h"
#include "shim/state/handles.h"
#include "shim/state/journal.h"

enum {
    REMEMBERED = 8,
    WHOLE_CONTEXT = 0
};

typedef enum {
    TELLS_NOTHING,
    TELLS_LATER, /* it is queued, with all the ties to other streams that a barrier would have */
    TELLS_OF_STREAM,
    TELLS_OF_CONTEXT,
} Telling;

/* The era of this thread's last barrier for a stream. */
typedef struct {
    uint64_t key, era;
} Covered;

/* Odd once a launch has returned since anyone asked for it. So launches in a row only read it. */
static _Atomic uint64_t era;
static atomic_bool has_bare_events; /* recorded where no barrier could go ahead of them */
static _Thread_local Covered covered[REMEMBERED];

/* The barrier that this thread's call still needs, should it succeed. */
static _Thread_local struct {
    const Call *call;
    uint64_t stream, era;
} owed;

void barrier_note_launch(void) {
    if (!(era & 1))
        era |= 1;
}

static uint64_t end_era(void) {
    uint64_t seen = era;
    if (seen & 1)
        atomic_compare_exchange_strong(&era, &(uint64_t){seen}, seen + 1);
    return seen + (seen & 1);
}

static Covered *covered_for(uint64_t stream) {
    uint64_t key = hash_mix(stream, stream <= STREAM_PER_THREAD ? driver_current_context() : 0);
    Covered *entry = &covered[key % REMEMBERED];
    if (entry->key != key)
        *entry = (Covered){key, 0};
    return entry;
}

static bool is_timed(const Call *call) {
    Handle event;
    return handle_find(call_get(call, ROLE_HANDLE), API_EVENT, &event) && event.is_timed;
}

static bool free_waits(const Call *call) {
    Allocation block;
    return call->operation->memory != MEMORY_POOL && call->freed_serial &&
           allocation_containing(call_get(call, ROLE_POINTER), &block) &&
           (block.kind == MEMORY_DEVICE || block.kind == MEMORY_PITCHED ||
            block.kind == MEMORY_PINNED);
}

static Telling telling_of(const Call *call) {
    switch (call->operation->kind) {
    case OP_WAIT_CONTEXT:
        return TELLS_OF_CONTEXT;
    case OP_FREE:
        return free_waits(call) ? TELLS_OF_CONTEXT : TELLS_NOTHING;
    case OP_WAIT_EVENT:
    case OP_QUERY_EVENT:
        return has_bare_events ? TELLS_OF_CONTEXT : TELLS_NOTHING;
    case OP_WAIT_STREAM:
    case OP_QUERY_STREAM:
        return TELLS_OF_STREAM;
    case OP_RECORD_EVENT:
        return is_timed(call) ? TELLS_NOTHING : TELLS_LATER;
    case OP_CALLBACK:
    case OP_HOST_FUNCTION:
        return TELLS_LATER;
    case OP_MEMSET:
        return TELLS_NOTHING;
    default:
        return call_moves_data(call) ? TELLS_LATER : TELLS_NOTHING;
    }
}

/* An event on the legacy stream takes turns with the blocking streams, and one on those with it.
 * That could make the program's work wait for what it does not wait for natively. */
static bool would_tie_streams(uint64_t stream) {
    Handle handle = {.is_blocking = stream <= STREAM_PER_THREAD};
    if (stream > STREAM_PER_THREAD)
        handle_find(stream, API_STREAM, &handle);
    if (!handle.is_blocking)
        return false;
    unsigned busy = journal_busy_besides(context_of_stream(stream), stream);
    return captures_active() || (busy & (stream == STREAM_LEGACY ? BUSY_BLOCKING : BUSY_LEGACY));
}

/* Ahead of a query, a barrier would make an idle stream look busy. */
static bool record_ahead(const Call *call, Telling telling, uint64_t stream) {
    OperationKind kind = call->operation->kind;
    if (telling == TELLS_LATER)
        return barrier_record(stream);
    if (kind == OP_WAIT_STREAM)
        return !would_tie_streams(stream) && barrier_record(stream);
    return (kind == OP_WAIT_CONTEXT || kind == OP_FREE) &&
           !journal_busy_besides(driver_current_context(), STREAM_LEGACY) &&
           barrier_record(STREAM_LEGACY);
}

static bool is_blocking_copy(const Call *call) {
    return call_moves_data(call) && !call_is_async(call);
}

void barrier_before(const Call *call) {
    owed.call = NULL;
    Telling telling = dumps_are_on() && journal_has_unfinished() ? telling_of(call) : TELLS_NOTHING;
    if (telling == TELLS_NOTHING)
        return;
    uint64_t stream = telling == TELLS_OF_CONTEXT ? WHOLE_CONTEXT : call_stream(call);
    uint64_t now = end_era();
    Covered *entry = covered_for(stream);
    if (entry->era == now)
        return;
    if (record_ahead(call, telling, stream)) {
        entry->era = now;
    } else if (telling != TELLS_LATER || is_blocking_copy(call)) {
        owed.call = call;
        owed.stream = stream;
        owed.era = now;
    } else if (call->operation->kind == OP_RECORD_EVENT && stream == STREAM_LEGACY) {
        has_bare_events = true;
    }
}

static uint32_t pay(const Call *call) {
    uint64_t stream = owed.stream;
    bool uses_own = stream == WHOLE_CONTEXT || would_tie_streams(stream);
    owed.call = NULL;
    /* An event's end says nothing of the other work in its context. */
    if (call->operation->kind != OP_WAIT_EVENT && call->operation->kind != OP_QUERY_EVENT)
        covered_for(stream)->era = owed.era;
    uint32_t status = barrier_pass(context_of_stream(stream), uses_own ? 0 : stream);
    return status_after_dump(status);
}

HOT uint32_t barrier_after(const Call *call, uint32_t status) {
    OperationKind kind = call->operation->kind;
    if (status != STATUS_SUCCESS)
        return status;
    if (kind != OP_LAUNCH && kind != OP_LAUNCH_GRAPH)
        return owed.call == call ? pay(call) : status;
    barrier_note_launch();
    return status;
}
