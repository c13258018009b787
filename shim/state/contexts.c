#include "shim/state/contexts.h"

#include "shim/base/lock.h"
#include "shim/base/map.h"

#include <stdatomic.h>

typedef struct {
    bool made_by_program;
    bool faulted;
    int device;
} Context;

static Map contexts = MAP_OF(Context);
static atomic_bool any_fault;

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

void contexts_reset(const Teardown *teardown) {
    lock_take(LOCK_CONTEXTS);
    map_remove(&contexts, teardown->context);
    size_t cursor = 0;
    for (Context *record; !teardown->context && (record = map_next(&contexts, &cursor));)
        if (!record->made_by_program && (record->device == teardown->device || record->device < 0))
            record->faulted = false;
    lock_drop(LOCK_CONTEXTS);
}

bool context_note_fault(uint64_t context, int device) {
    lock_take(LOCK_CONTEXTS);
    Context *record = map_put(&contexts, context);
    bool first = record ? !record->faulted : !any_fault;
    if (record) {
        record->faulted = true;
        record->device = device;
    }
    any_fault = true;
    lock_drop(LOCK_CONTEXTS);
    return first;
}

bool contexts_have_faulted(void) {
    return any_fault;
}
