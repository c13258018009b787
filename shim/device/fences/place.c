#include "shim/device/fences/place.h"

#include "shim/base/rounding.h"
#include "shim/base/settings.h"
#include "shim/checks/pending.h"
#include "shim/device/fences/budget.h"
#include "shim/device/fences/space.h"
#include "shim/device/fences/vmm.h"

#include <stdatomic.h>

enum {
    WIDEST_ACCESS = 16
};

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

static Outcome outcome_of(uint32_t status) {
    if (status == STATUS_SUCCESS)
        return MAPPED;
    return status == STATUS_OUT_OF_MEMORY ? NO_MEMORY : NO_SUPPORT;
}

/* The memory comes first, so that a program that probes for what fits uses up no addresses. */
static Outcome map_new_memory(Fence *fence, uint64_t granule) {
    uint64_t memory;
    uint32_t status = vmm_create(&memory, fence->length, fence->device);
    if (status != STATUS_SUCCESS)
        return outcome_of(status);
    Outcome outcome = NO_ADDRESSES;
    fence->start = space_take(fence->length, granule);
    if (fence->start)
        outcome = outcome_of(vmm_map(memory, fence->start, fence->length, fence->device));
    if (fence->start && outcome != MAPPED)
        space_return(fence->start);
    vmm_release(memory);
    return outcome;
}

Outcome fence_place(Fence *fence) {
    uint64_t granule = vmm_granule(fence->device);
    if (!granule)
        return NO_SUPPORT;
    fence->length = round_up_to(fence->size, granule);
    fence->waste = waste_of(fence, granule);
    uint32_t status = budget_charge(fence);
    if (status != STATUS_SUCCESS)
        return outcome_of(status);
    Outcome outcome = map_new_memory(fence, granule);
    if (outcome != MAPPED)
        budget_refund(fence);
    fence->base = fence->start + offset_in_mapping(fence);
    return outcome;
}

void fence_announce(Outcome outcome, uint64_t size) {
    if (outcome == NO_MEMORY)
        budget_announce_shortage(size);
    else if (outcome == NO_ADDRESSES)
        announce_refusal("no more addresses can be reserved");
    else if (outcome == NO_SUPPORT)
        announce_refusal("the device or its driver does not offer virtual memory management");
}
