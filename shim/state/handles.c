#include "shim/state/handles.h"

#include "shim/base/lock.h"
#include "shim/base/map.h"

#include <stdatomic.h>

static Map handles = MAP_OF(Handle);
static uint64_t history[HANDLE_HISTORY];
static uint32_t endings;
static atomic_bool any_ended;

void handles_add(uint64_t value, const Handle *handle) {
    lock_take(LOCK_HANDLES);
    Handle *record = map_put(&handles, value);
    if (record)
        *record = *handle;
    lock_drop(LOCK_HANDLES);
}

bool handle_find(uint64_t value, ApiKind kind, Handle *found) {
    lock_take(LOCK_HANDLES);
    const Handle *record = map_find(&handles, value);
    bool known = record && record->kind == kind;
    if (known)
        *found = *record;
    lock_drop(LOCK_HANDLES);
    return known;
}

bool handles_any_ended(void) {
    return any_ended;
}

static void remember_ending(uint64_t value, Handle *record) {
    uint32_t ending = endings++;
    uint64_t oldest = history[ending % HANDLE_HISTORY];
    history[ending % HANDLE_HISTORY] = value;
    record->ending = ending;
    const Handle *old = map_find(&handles, oldest);
    if (old && old->fate == FATE_FREED && old->ending == ending - HANDLE_HISTORY)
        map_remove(&handles, oldest);
}

bool handle_end(uint64_t value, StackId stack) {
    lock_take(LOCK_HANDLES);
    Handle *record = map_find(&handles, value);
    bool live = record && record->fate == FATE_LIVE;
    if (live) {
        record->fate = FATE_FREED;
        record->ended = stack;
        remember_ending(value, record);
        any_ended = true;
    }
    lock_drop(LOCK_HANDLES);
    return live;
}

void handle_revive(uint64_t value) {
    lock_take(LOCK_HANDLES);
    Handle *record = map_find(&handles, value);
    if (record)
        record->fate = FATE_LIVE;
    lock_drop(LOCK_HANDLES);
}

void handles_reset(const Teardown *teardown) {
    lock_take(LOCK_HANDLES);
    size_t cursor = 0;
    for (Handle *record; (record = map_next(&handles, &cursor));) {
        if (record->fate == FATE_LIVE &&
            teardown_takes(teardown, record->context, record->device)) {
            record->fate = FATE_RESET;
            record->ended = teardown->stack;
            any_ended = true;
        }
    }
    lock_drop(LOCK_HANDLES);
}

bool streams_all(uint64_t context, bool (*test)(uint64_t stream)) {
    bool holds = true;
    lock_take(LOCK_HANDLES);
    size_t cursor = 0;
    for (const Handle *record; holds && (record = map_next(&handles, &cursor));)
        if (record->kind == API_STREAM && record->fate == FATE_LIVE && record->context == context)
            holds = test(map_key_of(record));
    lock_drop(LOCK_HANDLES);
    return holds;
}
