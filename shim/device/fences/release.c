#include "shim/device/fences/release.h"

#include "shim/api/driver.h"
#include "shim/api/vmm_abi.h"
#include "shim/base/heap.h"
#include "shim/base/lock.h"
#include "shim/device/fences/budget.h"
#include "shim/device/fences/space.h"
#include "shim/device/fences/vmm.h"

#include <sched.h>

/* A block that is freed but still mapped. */
typedef struct Leaving {
    struct Leaving *next;
    Fence fence; /* with the context of the stream that frees it */
    bool in_use;
    uint64_t stream;
    uint64_t event; /* marks the end of that use; if 0, the end of the context does */
} Leaving;

static Leaving *_Atomic leaving;
/* A thread that has taken the list uses its events, which a teardown destroys. */
static atomic_bool list_is_taken;
static atomic_uint teardowns;
static _Thread_local uint64_t serial_before_teardown;

static void put(Leaving *entry) {
    lock_take(LOCK_FENCES);
    entry->next = leaving;
    leaving = entry;
    lock_drop(LOCK_FENCES);
}

static Leaving *take_all_oldest_first(void) {
    lock_take(LOCK_FENCES);
    Leaving *entry = atomic_exchange(&leaving, NULL);
    lock_drop(LOCK_FENCES);
    Leaving *oldest = NULL;
    for (Leaving *older; entry; oldest = entry, entry = older) {
        older = entry->next;
        entry->next = oldest;
    }
    return oldest;
}

/* `stream` is 0 for a block that nothing uses. */
static void defer(const Fence *fence, uint64_t stream, uint64_t event) {
    Leaving *entry = heap_allocate(sizeof *entry);
    if (!entry)
        return;
    *entry = (Leaving){.fence = *fence, .in_use = stream != 0, .stream = stream, .event = event};
    put(entry);
}

static bool try_to_unmap(const Fence *fence) {
    if (!vmm_unmap(fence->start, fence->length))
        return false;
    space_return(fence->start);
    budget_refund(fence);
    return true;
}

/* The driver may refuse while the thread's context is lost or gone. */
void fence_unmap(const Fence *fence) {
    if (!try_to_unmap(fence))
        defer(fence, 0, 0);
}

/* An event has to be of its stream's context. */
static void unmap_in_stream_order(Fence *fence, uint64_t stream) {
    uint64_t event = 0;
    uint64_t popped;
    DRIVER_CALL(cuStreamGetCtx, stream, (uint64_t)&fence->context);
    if (DRIVER_CALL(cuCtxPushCurrent_v2, fence->context) == STATUS_SUCCESS) {
        DRIVER_CALL(cuEventCreate, (uint64_t)&event, VMM_EVENT_DISABLE_TIMING);
        if (event && DRIVER_CALL(cuEventRecord, event, stream) != STATUS_SUCCESS) {
            DRIVER_CALL(cuEventDestroy_v2, event);
            event = 0;
        }
        DRIVER_CALL(cuCtxPopCurrent_v2, (uint64_t)&popped);
    }
    defer(fence, stream, event);
}

uint32_t fence_free(Call *call, Forward *forward) {
    uint64_t address = call_get(call, ROLE_POINTER);
    MemoryKind kind = call->operation->memory;
    Fence fence;
    if (kind != MEMORY_DEVICE && kind != MEMORY_POOL)
        return kind == MEMORY_REGISTERED && fence_containing(address, &fence)
                   ? forward_with(call, forward, ROLE_POINTER, fence.stand_in)
                   : STATUS_INVALID_VALUE;
    if (!fences_remove(address, &fence))
        return STATUS_INVALID_VALUE;
    uint32_t status = forward_with(call, forward, ROLE_POINTER, fence.stand_in);
    if (status != STATUS_SUCCESS)
        fences_add(&fence);
    else if (kind == MEMORY_POOL)
        unmap_in_stream_order(&fence, call_stream(call));
    else
        fence_unmap(&fence);
    return status;
}

static bool has_left(Leaving *entry) {
    if (entry->event && DRIVER_CALL(cuEventQuery, entry->event) == STATUS_SUCCESS) {
        DRIVER_CALL(cuEventDestroy_v2, entry->event);
        entry->event = 0;
        entry->in_use = false;
    }
    return !entry->in_use && try_to_unmap(&entry->fence);
}

/* In any mode but the relaxed one, a query of an event breaks a capture. */
static void unmap_what_has_left(void) {
    int mode = driver_relax_capture();
    uint64_t busy_stream = 0;
    for (Leaving *entry = take_all_oldest_first(), *next; entry; entry = next) {
        next = entry->next;
        if (!(entry->event && entry->stream == busy_stream) && has_left(entry)) {
            heap_release(entry, sizeof *entry);
            continue;
        }
        if (entry->event)
            busy_stream = entry->stream;
        put(entry);
    }
    driver_restore_capture(mode);
}

void fences_collect(void) {
    if (!leaving || atomic_exchange(&list_is_taken, true))
        return;
    if (!teardowns)
        unmap_what_has_left();
    list_is_taken = false;
}

void fences_teardown_begin(void) {
    teardowns++;
    while (list_is_taken)
        sched_yield();
    serial_before_teardown = fences_last_serial();
}

static void forget_events(const Teardown *teardown) {
    lock_take(LOCK_FENCES);
    for (Leaving *entry = leaving; entry; entry = entry->next) {
        if (teardown_takes(teardown, entry->fence.context, entry->fence.device)) {
            entry->event = 0;
            entry->in_use = false;
        }
    }
    lock_drop(LOCK_FENCES);
}

void fences_drop_events(void) {
    lock_take(LOCK_FENCES);
    for (Leaving *entry = leaving; entry; entry = entry->next)
        entry->event = 0;
    lock_drop(LOCK_FENCES);
}

/* Pool memory outlives contexts. Another thread may already be using the primary context anew. */
static void end_blocks(const Teardown *teardown) {
    Fence fence;
    for (uint64_t at = 0; fence_from(at, &fence); at = fence.base + 1)
        if (!fence.from_pool && fence.serial <= serial_before_teardown &&
            teardown_takes(teardown, fence.context, fence.device) &&
            fences_remove(fence.base, &fence))
            fence_unmap(&fence);
}

void fences_teardown_end(const Teardown *teardown) {
    if (teardown) {
        forget_events(teardown);
        end_blocks(teardown);
    }
    teardowns--;
    fences_collect();
}
