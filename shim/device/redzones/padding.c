#include "shim/device/redzones/padding.h"

#include "shim/api/driver.h"
#include "shim/api/transfer.h"
#include "shim/base/heap.h"
#include "shim/base/lock.h"
#include "shim/base/text.h"
#include "shim/device/redzones/padding_size.h"
#include "shim/device/redzones/zones.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

uint32_t padding_allocate(Call *call, Forward *forward, uint32_t *padding) {
    MemoryKind kind = call->operation->memory;
    uint64_t allowance = padding_allowance(zones_block_bytes(), zones_padding_cost());
    uint64_t size = call_get(call, ROLE_SIZE);
    uint64_t extra = 0;
    if (kind == MEMORY_PITCHED)
        extra = padding_allows_row(size, call_get(call, ROLE_HEIGHT), allowance);
    else if (kind == MEMORY_DEVICE || kind == MEMORY_PINNED)
        extra = padding_for(size, kind == MEMORY_PINNED, allowance);
    /* Padding that the tables cannot record would show. */
    if (!extra || heap_ran_out())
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

uint32_t padding_at(uint64_t address, Allocation *block) {
    return block_near(address, block) ? padding_around(block, address) : 0;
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
        if (!transfer_is_empty(&transfer) && (side_reaches_padding(&transfer, &transfer.sides[0]) ||
                                              side_reaches_padding(&transfer, &transfer.sides[1])))
            return true;
    return false;
}

static void replace_number(char *reason, uint64_t found, uint64_t wanted) {
    Phrase digits = phrase("%" PRIu64, found);
    char *place = strstr(reason, digits.text);
    if (!place)
        return;
    Phrase rest = phrase("%" PRIu64 "%s", wanted, place + strlen(digits.text));
    snprintf(place, REASON_SIZE - (size_t)(place - reason), "%s", rest.text);
}

/* Moved on by the padding, the side overruns the driver's block by as much as it does the
 * program's. Returns 0 when that cannot be relied on. */
static uint32_t shift_for(const Call *call, const Transfer *transfer, const Side *side,
                          Allocation *block) {
    uint64_t base;
    uint64_t size;
    if (!side_reaches_padding(transfer, side) || !allocation_containing(side->address, block))
        return 0;
    uint32_t padding = padding_around(block, side->address);
    bool is_sure = padding % call->operation->element_size == 0 &&
                   driver_address_range(block->base, &base, &size) && base == block->base &&
                   size == block->size + padding;
    return is_sure ? padding : 0;
}

bool padding_ask_for_refusal(Call *call, Forward *forward, uint32_t *status) {
    OperationKind kind = call->operation->kind;
    Transfer transfer;
    if ((kind != OP_COPY && kind != OP_MEMSET) || !transfer_read(call, 0, &transfer))
        return false;
    for (const Side *side = transfer.sides; side < transfer.sides + 2; side++) {
        Allocation block;
        uint32_t shift = shift_for(call, &transfer, side, &block);
        if (!shift)
            continue;
        Role role = side->is_destination ? ROLE_DST : ROLE_SRC;
        *status = forward_with(call, forward, role, side->address + shift);
        replace_number(call->reason, block.size + shift, block.size);
        return true;
    }
    return false;
}
