#include "shim/state/peers.h"

#include "shim/api/driver.h"
#include "shim/api/launch_abi.h"
#include "shim/base/lock.h"
#include "shim/base/map.h"

#include <stdatomic.h>

typedef struct {
    uint64_t context; /* the one that asked; 0 when several on the device did */
    int device;
    bool is_enabled;
} Access;

/* Entries are never removed. */
static Map enabled = MAP_OF(Access);

bool devices_are_several(void) {
    static atomic_int count;
    if (count <= 0)
        count = driver_device_count();
    return count > 1;
}

static uint64_t key_of(int device, uint64_t peer_context) {
    return hash_mix(device, peer_context) | 1;
}

void peers_set_access(uint64_t peer_context, bool is_enabled) {
    Access asked = {driver_current_context(), driver_current_device(), is_enabled};
    lock_take(LOCK_CONTEXTS);
    Access *access = map_put(&enabled, key_of(asked.device, peer_context));
    if (access && access->is_enabled && access->context != asked.context)
        asked.context = 0;
    if (access)
        *access = asked;
    lock_drop(LOCK_CONTEXTS);
    if (!is_enabled)
        allocations_forget_reach();
}

static bool copy_next(size_t *cursor, uint64_t *key, Access *copy) {
    lock_take(LOCK_CONTEXTS);
    const Access *access = map_next(&enabled, cursor);
    if (access) {
        *key = map_key_of(access);
        *copy = *access;
    }
    lock_drop(LOCK_CONTEXTS);
    return access;
}

/* An entry is judged as a copy, because teardown_takes needs the lock too. */
void peers_reset(const Teardown *teardown) {
    bool any_ended = false;
    uint64_t key;
    Access copy;
    for (size_t cursor = 0; copy_next(&cursor, &key, &copy);) {
        if (!copy.is_enabled || !copy.context ||
            !teardown_takes(teardown, copy.context, copy.device))
            continue;
        lock_take(LOCK_CONTEXTS);
        ((Access *)map_find(&enabled, key))->is_enabled = false;
        lock_drop(LOCK_CONTEXTS);
        any_ended = true;
    }
    if (any_ended)
        allocations_forget_reach();
}

static bool is_enabled(int device, uint64_t peer_context) {
    lock_take(LOCK_CONTEXTS);
    const Access *access = map_find(&enabled, key_of(device, peer_context));
    bool found = access && access->is_enabled;
    lock_drop(LOCK_CONTEXTS);
    return found;
}

static bool ask_attribute(void *answer, int attribute, uint64_t address) {
    return DRIVER_CALL(cuPointerGetAttribute, (uint64_t)answer, attribute, address) ==
           STATUS_SUCCESS;
}

static bool is_closed_to(int device, const Allocation *block, uint64_t address) {
    MemoryLocation place = {LOCATION_DEVICE, device};
    uint64_t flags = 0;
    uint64_t pool = 0;
    if (block->kind == MEMORY_VMM)
        return DRIVER_CALL(cuMemGetAccess, (uint64_t)&flags, (uint64_t)&place, address) ==
                   STATUS_SUCCESS &&
               !flags;
    if (block->kind == MEMORY_POOL)
        return ask_attribute(&pool, POINTER_POOL, address) && pool &&
               DRIVER_CALL(cuMemPoolGetAccess, (uint64_t)&flags, pool, (uint64_t)&place) ==
                   STATUS_SUCCESS &&
               !flags;
    return !is_enabled(device, block->context) &&
           !(ask_attribute(&flags, POINTER_ACCESS_FLAGS, address) && flags);
}

/* A mapping's device is only the one that was current when it was made. */
static bool may_be_foreign(const Allocation *block, int device) {
    bool is_owned =
        block->kind == MEMORY_DEVICE || block->kind == MEMORY_PITCHED || block->kind == MEMORY_POOL;
    return block->kind == MEMORY_VMM || (is_owned && block->device != device);
}

int owner_out_of_reach(const Allocation *block, uint64_t address, uint64_t current_context) {
    static _Thread_local uint64_t known_context;
    static _Thread_local uint64_t known_epoch;
    static _Thread_local int device = -1;
    if (current_context != known_context || known_epoch != allocations_epoch()) {
        known_context = current_context;
        known_epoch = allocations_epoch();
        device = driver_current_device();
    }
    if (device < 0 || device >= REACH_DEVICE_LIMIT || block->reached_by >> device & 1 ||
        !may_be_foreign(block, device))
        return -1;
    int owner = -1;
    if (is_closed_to(device, block, address) && ask_attribute(&owner, POINTER_DEVICE, address) &&
        owner >= 0 && owner != device)
        return owner;
    allocation_mark_reached(address, device);
    return -1;
}
