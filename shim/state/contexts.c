#include "shim/state/contexts.h"

#include "shim/api/driver.h"
#include "shim/base/hot.h"
#include "shim/base/lock.h"
#include "shim/base/map.h"

#include <stdatomic.h>

enum {
    DEVICE_LIMIT = 64
};

typedef struct {
    bool made_by_program;
    bool used;
    int device;
    uint64_t kept[KEPT_COUNT];
} Context;

static Map contexts = MAP_OF(Context);
static atomic_uint endings;

Teardown teardown_of(const Call *call) {
    OperationKind kind = call->operation->kind;
    uint64_t handle = call_get(call, ROLE_HANDLE);
    bool by_device = kind == OP_RESET_DEVICE || kind == OP_RELEASE_DEVICE;
    return by_device ? (Teardown){.device = (int)handle} : (Teardown){.context = handle};
}

bool teardown_happened(const Call *call) {
    OperationKind kind = call->operation->kind;
    return call->status == STATUS_SUCCESS && kind != OP_DETACH_CONTEXT &&
           (kind != OP_RELEASE_DEVICE || driver_primary_context_is_gone(teardown_of(call).device));
}

void contexts_add(uint64_t context) {
    lock_take(LOCK_CONTEXTS);
    Context *record = map_put(&contexts, context);
    if (record)
        *record = (Context){.made_by_program = true};
    lock_drop(LOCK_CONTEXTS);
}

bool teardown_takes(const Teardown *teardown, uint64_t context, int device) {
    if (teardown->context)
        return context == teardown->context;
    lock_take(LOCK_CONTEXTS);
    const Context *record = map_find(&contexts, context);
    bool primary = !record || !record->made_by_program;
    lock_drop(LOCK_CONTEXTS);
    return primary && device == teardown->device;
}

bool teardown_aims_at(const Call *call, uint64_t context, int device) {
    OperationKind kind = call->operation->kind;
    Teardown teardown = teardown_of(call);
    /* A null handle must not pass for device 0's primary context. */
    if (kind == OP_DESTROY_CONTEXT || kind == OP_DETACH_CONTEXT)
        return context == teardown.context;
    return teardown_takes(&teardown, context, device);
}

bool teardown_is_last_use(const Call *call) {
    return call->operation->kind != OP_RELEASE_DEVICE ||
           contexts_count_retain(teardown_of(call).device, 0) <= 1;
}

void contexts_reset(const Teardown *teardown) {
    lock_take(LOCK_CONTEXTS);
    map_remove(&contexts, teardown->context);
    size_t cursor = 0;
    for (Context *record; !teardown->context && (record = map_next(&contexts, &cursor));)
        if (!record->made_by_program && (record->device == teardown->device || record->device < 0))
            *record = (Context){0};
    endings++;
    lock_drop(LOCK_CONTEXTS);
}

static COLD void mark_used(uint64_t context) {
    int device = driver_current_device();
    lock_take(LOCK_CONTEXTS);
    Context *record = map_put(&contexts, context);
    if (record) {
        record->used = true;
        record->device = device;
    }
    lock_drop(LOCK_CONTEXTS);
}

HOT uint64_t contexts_note_use(void) {
    static _Thread_local uint64_t noted;
    static _Thread_local unsigned noted_endings;
    uint64_t context = driver_current_context();
    if (context == noted && endings == noted_endings)
        return context;
    noted = context;
    noted_endings = endings;
    mark_used(context);
    return context;
}

size_t contexts_in_use(UsedContext *found, size_t capacity) {
    size_t count = 0;
    size_t cursor = 0;
    lock_take(LOCK_CONTEXTS);
    for (const Context *record; count < capacity && (record = map_next(&contexts, &cursor));)
        if (record->used)
            found[count++] = (UsedContext){map_key_of(record), record->device};
    lock_drop(LOCK_CONTEXTS);
    return count;
}

uint64_t context_keeps(uint64_t context, Kept which, uint64_t offered) {
    lock_take(LOCK_CONTEXTS);
    Context *record = map_find(&contexts, context);
    if (record && record->used && !record->kept[which])
        record->kept[which] = offered;
    uint64_t handle = record ? record->kept[which] : 0;
    lock_drop(LOCK_CONTEXTS);
    return handle;
}

int contexts_count_retain(int device, int change) {
    static atomic_int retains[DEVICE_LIMIT];
    return atomic_fetch_add(&retains[(unsigned)device % DEVICE_LIMIT], change) + change;
}

void contexts_forget_uses(void) {
    size_t cursor = 0;
    lock_take(LOCK_CONTEXTS);
    for (Context *record; (record = map_next(&contexts, &cursor));)
        *record = (Context){.made_by_program = record->made_by_program};
    endings++;
    lock_drop(LOCK_CONTEXTS);
}
