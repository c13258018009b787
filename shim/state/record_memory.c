#include "shim/state/record_memory.h"

#include "shim/api/driver.h"
#include "shim/api/launch_abi.h"
#include "shim/base/names.h"
#include "shim/state/allocations.h"
#include "shim/state/buffers.h"
#include "shim/state/captures.h"
#include "shim/state/pool_blocks.h"
#include "shim/state/reservations.h"
#include "shim/state/stacks.h"

static void add(Call *call, Allocation allocation) {
    allocation.context = driver_current_context();
    allocation.device = (int16_t)driver_current_device();
    allocation.made = call_stack(call);
    pool_blocks_drop(allocation.base, allocation.size);
    allocations_add(&allocation);
}

/* The runtime asks for a symbol's address again and again. */
static bool is_known_symbol(const Allocation *symbol) {
    Allocation known;
    return allocation_live_at(symbol->base, &known) && known.kind == MEMORY_SYMBOL &&
           known.size == symbol->size;
}

static void add_symbol(Call *call, Allocation symbol) {
    symbol.size = call_output(call, ROLE_OUT_SIZE);
    if (!symbol.base || is_known_symbol(&symbol))
        return;
    symbol.name = name_keep((const char *)call_get(call, ROLE_NAME), ALLOCATION_NAME_LIMIT);
    add(call, symbol);
    allocation_set_code(symbol.base, call_get(call, ROLE_CODE));
}

void record_allocation(Call *call) {
    Allocation block = {.kind = call->operation->memory, .size = call_get(call, ROLE_SIZE)};
    block.base =
        call_parameter(call, ROLE_OUT) ? call_output(call, ROLE_OUT) : call_get(call, ROLE_POINTER);
    if (block.kind == MEMORY_SYMBOL) {
        add_symbol(call, block);
        return;
    }
    if (call_get(call, ROLE_FLAGS) & HOST_MEMORY_IS_UNCACHED)
        block.marks = MARK_UNCACHED;
    if (block.kind == MEMORY_PITCHED)
        block.size = call_output(call, ROLE_OUT_PITCH) * call_get(call, ROLE_HEIGHT);
    /* Only the driver knows the size of what another process made. */
    if (!call_parameter(call, ROLE_SIZE))
        driver_address_range(block.base, &block.base, &block.size);
    else if (block.kind == MEMORY_POOL && stream_is_captured(call_stream(call)))
        block.kind = MEMORY_GRAPH;
    if (block.base)
        add(call, block);
}

static bool end_block(Call *call, Allocation *block) {
    pool_blocks_drop(block->base, block->size);
    return allocation_change_fate(block, FATE_FREED, call_stack(call));
}

static void end_block_at(Call *call, uint64_t base) {
    Allocation block;
    if (allocation_live_at(base, &block) && end_block(call, &block))
        call->freed_serial = block.serial;
}

void record_graph_node(Call *call) {
    const void *params = (const void *)call_get(call, ROLE_PARAMS);
    const AllocationNode *node = params;
    if (call->operation->kind == OP_GRAPH_NODE) {
        const GraphNode *any = params;
        if (any->type == GRAPH_NODE_FREE)
            end_block_at(call, any->freed_address);
        if (any->type != GRAPH_NODE_ALLOCATION)
            return;
        node = &any->allocation;
    }
    add(call, (Allocation){.kind = MEMORY_GRAPH, .base = node->address, .size = node->size});
}

void record_reservation(const Call *call) {
    uint64_t start = call_output(call, ROLE_OUT);
    uint64_t wanted = call_get(call, ROLE_POINTER);
    if (start)
        reservations_add(start, call_get(call, ROLE_SIZE), start == wanted);
    else
        reservations_remove(wanted);
}

void record_freeing(Call *call) {
    if (call->operation->memory != MEMORY_VMM)
        end_block_at(call, call_get(call, ROLE_POINTER));
}

/* The range stays reserved, so no other thread can be given it. */
static void end_mappings(Call *call, uint64_t start) {
    uint64_t size = call_get(call, ROLE_SIZE);
    Allocation block;
    for (uint64_t at = start; allocation_from(at, &block) && block.base - start < size;
         at = block.base + 1)
        if (block.kind == MEMORY_VMM && block.fate == FATE_LIVE)
            end_block(call, &block);
}

bool status_keeps_object(uint32_t status) {
    return status != STATUS_SUCCESS && status != STATUS_DEINITIALIZED;
}

void record_freed(Call *call) {
    uint64_t base = call_get(call, ROLE_POINTER);
    Allocation block;
    if (call->status == STATUS_SUCCESS && call->operation->memory == MEMORY_VMM)
        end_mappings(call, base);
    if (!call->freed_serial || !status_keeps_object(call->status))
        return;
    if (allocation_containing(base, &block) && block.serial == call->freed_serial)
        allocation_change_fate(&block, FATE_LIVE, 0);
    buffers_renew();
}
