#include "shim/device/fences/queries.h"

#include "shim/api/driver.h"
#include "shim/api/vmm_abi.h"
#include "shim/checks/cite.h"
#include "shim/device/fences/fences.h"
#include "shim/state/stacks.h"

#include <inttypes.h>
#include <string.h>

/* In no allocation. It stands in for slack and gaps, which the driver knows as ours. */
enum {
    NOWHERE = 4096
};

static void store(uint64_t place, uint64_t value) {
    if (place)
        memcpy((void *)place, &value, sizeof value);
}

/* Turns an answer about the stand-in into one about the block. */
static void amend(Call *call, const Fence *fence, uint32_t attribute, uint64_t place) {
    switch (attribute) {
    case VMM_POINTER_DEVICE_POINTER:
        store(place, call_get(call, ROLE_POINTER));
        break;
    case VMM_POINTER_RANGE_START:
        store(place, fence->base);
        break;
    case VMM_POINTER_RANGE_SIZE:
        store(place, fence->size);
        break;
    case VMM_POINTER_MAPPING_BASE:
        store(place, fence->start);
        break;
    case VMM_POINTER_MAPPING_SIZE:
        store(place, fence->length);
        break;
    case VMM_POINTER_BLOCK_ID:
        DRIVER_CALL(cuPointerGetAttribute, place, attribute, fence->base);
        break;
    case VMM_POINTER_LEGACY_IPC_CAPABLE:
        /* A library that asks has another way to move the data, and is told the truth. */
        if (place && call_origin(call) == ORIGIN_LIBRARY)
            *(bool *)place = false;
        break;
    default:
        break;
    }
}

static void set_sync_memops(Fence *fence, uint64_t value) {
    fence->sync_memops = value;
}

static void amend_answers(Call *call, const Fence *fence) {
    const char *name = call->function->name;
    uint64_t first = argument_at(call, 0);
    uint64_t second = argument_at(call, 1);
    if (strcmp(name, "cuPointerGetAttribute") == 0) {
        amend(call, fence, (uint32_t)second, first);
    } else if (strcmp(name, "cuPointerGetAttributes") == 0) {
        const uint64_t *places = (const uint64_t *)argument_at(call, 2);
        for (size_t i = 0; i < first; i++)
            amend(call, fence, ((const uint32_t *)second)[i], places[i]);
    } else if (starts_with(name, "cuMemGetAddressRange")) {
        store(first, fence->base);
        store(second, fence->size);
    } else if (strcmp(name, "cuPointerSetAttribute") == 0 && second == VMM_POINTER_SYNC_MEMOPS) {
        fence_change(fence->base, set_sync_memops, *(const bool *)first);
    }
}

uint32_t fence_query(Call *call, Forward *forward) {
    Fence fence;
    if (!fence_containing(call_get(call, ROLE_POINTER), &fence))
        return forward_with(call, forward, ROLE_POINTER, NOWHERE);
    uint32_t status = forward_with(call, forward, ROLE_POINTER, fence.stand_in);
    if (status == STATUS_SUCCESS)
        amend_answers(call, &fence);
    return status;
}

static Finding *explain_refusal(const Call *call, const Fence *fence) {
    Finding *finding =
        finding_new("fenced-ipc", PROVEN_IF_FAILED,
                    "%s cannot share a buffer of %s, because MODE=guard has fenced it",
                    call_name(call).text, counted(fence->size, "byte").text);
    return finding_hint(finding,
                        "this is a limit of guard, not a bug in the program; set "
                        "CUDACHECK_UNFENCED=%" PRIu64 " (or --unfenced=%" PRIu64
                        ") to leave buffers of this size unfenced",
                        fence->size, fence->size);
}

uint32_t fence_export(Call *call, Forward *forward) {
    Fence fence;
    if (!starts_with(call->function->name, "cuIpc"))
        return forward(call);
    if (!fence_containing(call_get(call, ROLE_POINTER), &fence))
        return forward_with(call, forward, ROLE_POINTER, NOWHERE);
    if (!fence.from_pool)
        call->finding = finding_surer(call->finding, explain_refusal(call, &fence));
    return STATUS_INVALID_VALUE;
}
