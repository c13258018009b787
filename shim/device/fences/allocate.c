#include "shim/device/fences/allocate.h"

#include "shim/api/driver.h"
#include "shim/base/rounding.h"
#include "shim/base/settings.h"
#include "shim/device/fences/peers.h"
#include "shim/device/fences/place.h"
#include "shim/device/fences/release.h"
#include "shim/state/captures.h"
#include "shim/state/stacks.h"

#include <string.h>

enum {
    WIDEST_ROW = 1 << 30,
};

/* Beyond any device, and far from overflow. */
static const uint64_t LARGEST_BLOCK = UINT64_C(1) << 40;

/* The call has written the stand-in's address, which the block's replaces. */
static bool hand_out(const Call *call, Fence *fence) {
    fence->stand_in = call_output(call, ROLE_OUT);
    if (!fences_add(fence))
        return false;
    peers_open(fence->base);
    memcpy((void *)call_get(call, ROLE_OUT), &fence->base, sizeof fence->base);
    return true;
}

/* Two rows of one byte show the unit of the driver's pitch. */
static uint32_t allocate_stand_in(Call *call, Forward *forward) {
    const ApiMember *height = call_parameter(call, ROLE_HEIGHT);
    if (!height)
        return forward_with(call, forward, ROLE_SIZE, 1);
    uint64_t rows = call->registers[height->place];
    call->registers[height->place] = 2;
    uint32_t status = forward_with(call, forward, ROLE_SIZE, 1);
    call->registers[height->place] = rows;
    return status;
}

static bool settle_pitch(const Call *call, const Fence *fence) {
    if (call->operation->memory != MEMORY_PITCHED)
        return true;
    if (call_output(call, ROLE_OUT_PITCH) != NATIVE_ALIGNMENT)
        return false;
    uint64_t pitch = fence->size / call_get(call, ROLE_HEIGHT);
    memcpy((void *)call_get(call, ROLE_OUT_PITCH), &pitch, sizeof pitch);
    return true;
}

/* The mapping comes first, because taking the stand-in back would wait for the device. */
static bool allocate_plain(Call *call, Forward *forward, Fence *fence, uint32_t *status) {
    Outcome outcome = fence_place(fence);
    if (outcome == NO_MEMORY && fence->waste) {
        fence_announce(outcome, fence->size);
        return false;
    }
    /* A large block may not fit with no fence either, and then gets the driver's error instead. */
    if (outcome != MAPPED) {
        *status = forward(call);
        if (*status == STATUS_SUCCESS)
            fence_announce(outcome, fence->size);
        return true;
    }
    *status = allocate_stand_in(call, forward);
    if (*status == STATUS_SUCCESS && settle_pitch(call, fence) && hand_out(call, fence))
        return true;
    fence_unmap(fence);
    if (*status != STATUS_SUCCESS)
        return *status != STATUS_OUT_OF_MEMORY;
    driver_free(call_output(call, ROLE_OUT), false);
    return false;
}

/* The stand-in has the full size, so that the pool's counts and limits stay as they are. */
static bool allocate_from_pool(Call *call, Forward *forward, Fence *fence, uint32_t *status) {
    *status = forward(call);
    if (*status != STATUS_SUCCESS)
        return true;
    Outcome outcome = fence_place(fence);
    fence_announce(outcome, fence->size);
    if (outcome == MAPPED && !hand_out(call, fence))
        fence_unmap(fence);
    return true;
}

/* Other pools may be shared, or lie on the host. With several devices, a pool has its own rules of
 * access, which a mapping would not follow. A capture makes graph memory. */
static bool is_from_default_pool(const Call *call, int device) {
    uint64_t pool = 0;
    uint64_t default_pool = 0;
    if (!call_parameter(call, ROLE_SIZE) || driver_device_count() != 1 ||
        stream_is_captured(call_stream(call)))
        return false;
    if (strstr(call->function->name, "FromPool"))
        pool = argument_at(call, 2);
    else
        DRIVER_CALL(cuDeviceGetMemPool, (uint64_t)&pool, device);
    DRIVER_CALL(cuDeviceGetDefaultMemPool, (uint64_t)&default_pool, device);
    return pool && pool == default_pool;
}

/* 0 for what the driver had better judge. */
static uint64_t requested_size(const Call *call) {
    uint64_t size = call_get(call, ROLE_SIZE);
    if (call->operation->memory == MEMORY_PITCHED) {
        uint64_t rows = call_get(call, ROLE_HEIGHT);
        bool is_sane = size <= WIDEST_ROW && rows <= UINT32_MAX && call_get(call, ROLE_OUT_PITCH);
        size = is_sane ? round_up_to(size, NATIVE_ALIGNMENT) * rows : 0;
    }
    return size <= LARGEST_BLOCK && call_get(call, ROLE_OUT) ? size : 0;
}

/* NCCL, UCX and MPI share their own blocks through legacy IPC, which a mapping does not allow. */
static bool is_a_librarys_own(Call *call) {
    Origin origin = call_origin(call);
    return origin == ORIGIN_LIBRARY || origin == ORIGIN_DRIVER;
}

bool fence_allocate(Call *call, Forward *forward, uint32_t *status) {
    MemoryKind kind = call->operation->memory;
    if (kind != MEMORY_DEVICE && kind != MEMORY_PITCHED && kind != MEMORY_POOL)
        return false;
    Fence fence = {.size = requested_size(call),
                   .context = driver_current_context(),
                   .device = driver_current_device(),
                   .from_pool = kind == MEMORY_POOL};
    if (!fence.size || fence.device < 0 || sizes_hold(&settings()->unfenced, fence.size) ||
        is_a_librarys_own(call))
        return false;
    if (!fence.from_pool)
        return allocate_plain(call, forward, &fence, status);
    return is_from_default_pool(call, fence.device) &&
           allocate_from_pool(call, forward, &fence, status);
}
