#include "shim/device/fences/peers.h"

#include "shim/api/driver.h"
#include "shim/base/lock.h"
#include "shim/base/map.h"
#include "shim/device/fences/vmm.h"

/* `context` may use the memory of `owner`. */
typedef struct {
    uint64_t context, owner;
    int device, owner_device;
} Grant;

static Map grants = MAP_OF(Grant);

static uint64_t key_of(uint64_t context, uint64_t owner) {
    return hash_mix(hash_mix(0, context), owner) | 1;
}

static uint64_t devices_granted(int owner_device) {
    uint64_t devices = 0;
    size_t cursor = 0;
    for (const Grant *grant; (grant = map_next(&grants, &cursor));)
        if (grant->owner_device == owner_device)
            devices |= device_bit(grant->device);
    return devices;
}

static void update_access(Fence *fence, uint64_t new_copy_peers) {
    fence->copy_peers |= new_copy_peers;
    uint64_t wanted =
        (devices_granted(fence->device) | fence->copy_peers) & ~device_bit(fence->device);
    for (uint64_t changes = wanted ^ fence->peers; changes; changes &= changes - 1) {
        int device = __builtin_ctzll(changes);
        if (vmm_set_access(fence->start, fence->length, device, wanted & device_bit(device)))
            fence->peers ^= device_bit(device);
    }
}

void peers_open(uint64_t base) {
    fence_change(base, update_access, 0);
}

static void update_all(void) {
    Fence fence;
    for (uint64_t at = 0; fence_from(at, &fence); at = fence.base + 1)
        peers_open(fence.base);
}

static int device_of(uint64_t context) {
    if (DRIVER_CALL(cuCtxPushCurrent_v2, context) != STATUS_SUCCESS)
        return -1;
    int device = driver_current_device();
    DRIVER_CALL(cuCtxPopCurrent_v2, (uint64_t)&context);
    return device;
}

void peers_enable(uint64_t peer) {
    Grant grant = {driver_current_context(), peer, driver_current_device(), device_of(peer)};
    lock_take(LOCK_FENCES);
    Grant *record = map_put(&grants, key_of(grant.context, peer));
    if (record)
        *record = grant;
    lock_drop(LOCK_FENCES);
    update_all();
}

void peers_disable(uint64_t peer) {
    uint64_t key = key_of(driver_current_context(), peer);
    lock_take(LOCK_FENCES);
    map_remove(&grants, key);
    lock_drop(LOCK_FENCES);
    update_all();
}

/* A primary context keeps its handle through a reset, so its peers may keep their access. */
static bool remove_one_grant(const Teardown *teardown) {
    size_t cursor = 0;
    for (const Grant *grant; (grant = map_next(&grants, &cursor));) {
        if (teardown_takes(teardown, grant->context, grant->device) ||
            teardown->context == grant->owner) {
            map_remove(&grants, map_key_of(grant));
            return true;
        }
    }
    return false;
}

void peers_teardown(const Teardown *teardown) {
    bool changed = false;
    lock_take(LOCK_FENCES);
    while (remove_one_grant(teardown))
        changed = true;
    lock_drop(LOCK_FENCES);
    if (changed)
        update_all();
}

bool peers_open_for_copy(const Fence *fence, int device) {
    if (device == fence->device || fence->peers & device_bit(device))
        return true;
    int can_reach = 0;
    DRIVER_CALL(cuDeviceCanAccessPeer, (uint64_t)&can_reach, device, fence->device);
    if (!can_reach)
        return false;
    Fence opened;
    fence_change(fence->base, update_access, device_bit(device));
    return fence_containing(fence->base, &opened) && opened.peers & device_bit(device);
}
