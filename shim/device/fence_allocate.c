#include "shim/device/fence_allocate.h"

#include "shim/api/driver.h"
#include "shim/base/settings.h"
#include "shim/checks/pending.h"
#include "shim/device/fence_budget.h"
#include "shim/device/fence_peers.h"
#include "shim/device/fence_release.h"
#include "shim/device/fence_space.h"
#include "shim/device/stand_in.h"
#include "shim/device/vmm.h"
#include "shim/state/captures.h"
#include "shim/state/stacks.h"

#include <string.h>

enum {
    /* The driver's own, for blocks and for rows. It is twice what the manuals promise, but a
     * texture cannot be bound to less. */
    NATIVE_ALIGNMENT = 512,
    WIDEST_ACCESS = 16,
    WIDEST_ROW = 1 << 30,
};

/* Beyond any device, and far from overflow. */
static const uint64_t LARGEST_BLOCK = UINT64_C(1) << 40;

/* An array of any type ends flush with its size. An odd size is as likely to be wider values
 * with a byte or a string after them. */
static uint64_t tight_alignment(uint64_t size) {
    uint64_t alignment = 1;
    while (size % 2 && alignment < WIDEST_ACCESS && alignment * 2 <= size)
        alignment *= 2;
    return alignment;
}

static uint64_t offset_in_mapping(const Fence *fence) {
    int place = settings()->fence;
    if (place == FENCE_BEFORE)
        return 0;
    uint64_t alignment = place == FENCE_TIGHT ? tight_alignment(fence->size) : NATIVE_ALIGNMENT;
    return fence->length - round_up_to(fence->size, alignment);
}

/* The driver packs small blocks together, and gives large ones whole granules. */
static uint64_t waste_of(const Fence *fence, uint64_t granule) {
    return fence->from_pool || fence->size <= granule / 2 ? fence->length : 0;
}

static void announce_refusal(const char *reason) {
    static atomic_bool said;
    if (!atomic_exchange(&said, true))
        pending_notice(phrase("MODE=guard leaves allocations without a fence: %s", reason).text);
}

typedef enum {
    MAPPED,
    OVER_BUDGET,
    NO_SUPPORT,
    NO_ADDRESSES,
    NO_MEMORY
} Outcome;

/* Fills in and maps a block whose size is set. */
static Outcome map(Fence *fence) {
    uint64_t granule = vmm_granule(fence->device);
    if (!granule)
        return NO_SUPPORT;
    fence->length = round_up_to(fence->size, granule);
    fence->waste = waste_of(fence, granule);
    if (!budget_charge(fence))
        return OVER_BUDGET;
    uint32_t status = STATUS_OUT_OF_MEMORY;
    fence->start = space_take(fence->length, granule);
    if (fence->start)
        status = vmm_map(fence->start, fence->length, fence->device);
    fence->base = fence->start + offset_in_mapping(fence);
    if (status == STATUS_SUCCESS)
        return MAPPED;
    budget_refund(fence);
    if (!fence->start)
        return NO_ADDRESSES;
    space_return(fence->start);
    return status == STATUS_OUT_OF_MEMORY ? NO_MEMORY : NO_SUPPORT;
}

static void announce(Outcome outcome, uint64_t size) {
    if (outcome == NO_MEMORY)
        budget_announce_shortage(size);
    else if (outcome == NO_ADDRESSES)
        announce_refusal("no more addresses can be reserved");
    else if (outcome == NO_SUPPORT)
        announce_refusal("the device or its driver does not offer virtual memory management");
}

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
    Outcome outcome = map(fence);
    if (outcome == OVER_BUDGET)
        return false;
    if (outcome != MAPPED) {
        *status = forward(call);
        if (*status == STATUS_SUCCESS)
            announce(outcome, fence->size);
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
    Outcome outcome = map(fence);
    announce(outcome, fence->size);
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
        (captures_active() && driver_stream_is_capturing(call_stream(call))))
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
