#include "shim/device/padding.h"

#include "shim/api/pointer_abi.h"
#include "shim/api/transfer.h"
#include "shim/base/lock.h"
#include "shim/device/padding_size.h"
#include "shim/device/zones.h"

#include <string.h>

/* Below any address that can be mapped. */
enum {
    UNKNOWN_ADDRESS = 512
};

static uint32_t forward_with(Call *call, Forward *forward, Role role, uint64_t value) {
    uint64_t *word = &call->registers[call_parameter(call, role)->place];
    uint64_t original = *word;
    *word = value;
    uint32_t status = forward(call);
    *word = original;
    return status;
}

uint32_t padding_allocate(Call *call, Forward *forward, uint32_t *padding) {
    MemoryKind kind = call->operation->memory;
    uint64_t allowance = padding_allowance(zones_block_bytes(), zones_padding_cost());
    uint64_t size = call_get(call, ROLE_SIZE);
    uint64_t extra = 0;
    if (kind == MEMORY_PITCHED)
        extra = padding_allows_row(size, call_get(call, ROLE_HEIGHT), allowance);
    else if (kind == MEMORY_DEVICE || kind == MEMORY_PINNED)
        extra = padding_for(size, allowance);
    if (!extra)
        return forward(call);
    Role role = kind == MEMORY_PITCHED ? ROLE_HEIGHT : ROLE_SIZE;
    uint32_t status = forward_with(call, forward, role, call_get(call, role) + extra);
    if (status == STATUS_SUCCESS)
        *padding = (uint32_t)(role == ROLE_HEIGHT ? call_output(call, ROLE_OUT_PITCH) : extra);
    if (status != STATUS_OUT_OF_MEMORY)
        return status;
    call->reason[0] = '\0';
    return forward(call);
}

/* The block that the driver holds at or just before `address`. Records of older blocks may lie in
 * its padding. */
static bool block_near(uint64_t address, Allocation *block) {
    for (uint64_t at = address; allocation_up_to(at, block); at = block->base - 1) {
        if (block->fate < FATE_FREED)
            return address - block->base < block->size + PADDING_LIMIT;
        if (address - block->base >= PADDING_LIMIT)
            break;
    }
    return false;
}

/* 0 unless the address is in the block or in its padding. */
static uint32_t padding_around(const Allocation *block, uint64_t address) {
    lock_take(LOCK_REDZONES);
    const Zone *zone = zone_of(block);
    uint32_t padding = zone && !zone->is_fenced ? zone->padding : 0;
    lock_drop(LOCK_REDZONES);
    return address - block->base < block->size + padding ? padding : 0;
}

/* What starts after a pinned block passes for ordinary host memory. */
static bool side_reaches_padding(const Transfer *transfer, const Side *side) {
    Allocation block;
    if (!side->present || !block_near(side->address, &block))
        return false;
    uint64_t start = side->address - block.base;
    bool strays = start < block.size ? transfer_reach(transfer, side) > block.size - start
                                     : block.kind != MEMORY_PINNED || side->claim == CLAIM_DEVICE;
    return strays && padding_around(&block, side->address);
}

bool padding_is_reached(const Call *call) {
    Transfer transfer;
    for (size_t index = 0; transfer_read(call, index, &transfer); index++)
        if (transfer.width && transfer.height && transfer.depth &&
            (side_reaches_padding(&transfer, &transfer.sides[0]) ||
             side_reaches_padding(&transfer, &transfer.sides[1])))
            return true;
    return false;
}

static void replace(void *place, uint64_t found, uint64_t wanted) {
    if (place && memcmp(place, &found, sizeof found) == 0)
        memcpy(place, &wanted, sizeof wanted);
}

static bool is_named(const Call *call, const char *name) {
    return strcmp(call->function->name, name) == 0;
}

static void replace_attribute(const Call *call, uint32_t attribute, uint64_t found,
                              uint64_t wanted) {
    const uint64_t *words = call->registers;
    if (is_named(call, "cuPointerGetAttribute") && (uint32_t)words[1] == attribute)
        replace((void *)words[0], found, wanted);
    if (!is_named(call, "cuPointerGetAttributes"))
        return;
    for (uint32_t i = 0; i < (uint32_t)words[0]; i++)
        if (((const uint32_t *)words[1])[i] == attribute)
            replace(((void **)words[2])[i], found, wanted);
}

/* An importer takes the size from the handle, whose layout is not public. A word is taken for the
 * size only if no other is like it, and it cannot be that of the granules around the block. */
static void unpad_handle(char *handle, uint64_t padded, uint64_t size) {
    char *place = NULL;
    size_t matches = 0;
    for (size_t i = 0; i < IPC_HANDLE_WORDS; i++)
        if (memcmp(handle + i * sizeof padded, &padded, sizeof padded) == 0) {
            place = handle + i * sizeof padded;
            matches++;
        }
    if (matches == 1 && padded % PACKING_GRANULE)
        replace(place, padded, size);
}

static void unpad_answer(const Call *call, uint64_t padded, uint64_t size) {
    if (is_named(call, "cuMemGetAddressRange_v2"))
        replace((void *)call->registers[1], padded, size);
    else if (is_named(call, "cuIpcGetMemHandle"))
        unpad_handle((char *)call->registers[0], padded, size);
    else
        replace_attribute(call, ATTRIBUTE_RANGE_SIZE, padded, size);
}

static uint32_t query_unknown(Call *call, Forward *forward, uint64_t address) {
    uint32_t status = forward_with(call, forward, ROLE_POINTER, UNKNOWN_ADDRESS);
    if (status == STATUS_SUCCESS) {
        replace_attribute(call, ATTRIBUTE_DEVICE_POINTER, UNKNOWN_ADDRESS, address);
        replace_attribute(call, ATTRIBUTE_HOST_POINTER, UNKNOWN_ADDRESS, address);
    }
    return status;
}

uint32_t padding_query(Call *call, Forward *forward) {
    uint64_t address = call_get(call, ROLE_POINTER);
    Allocation block;
    uint32_t padding = block_near(address, &block) ? padding_around(&block, address) : 0;
    if (padding && address - block.base >= block.size)
        return query_unknown(call, forward, address);
    uint32_t status = forward(call);
    if (padding && status == STATUS_SUCCESS)
        unpad_answer(call, block.size + padding, block.size);
    return status;
}
