#include "shim/device/fences/transfers.h"

#include "shim/api/driver.h"
#include "shim/api/transfer.h"
#include "shim/device/fences/peers.h"
#include "shim/device/fences/space.h"
#include "shim/state/allocations.h"

#include <string.h>

static bool fence_of(const Side *side, Fence *fence) {
    return side->present && fence_containing(side->address + side->offset, fence);
}

/* The driver would accept the slack, and may take an unmapped address for the host's and crash. */
static bool strays(const Transfer *transfer, const Side *side) {
    Fence fence;
    if (!fence_of(side, &fence))
        return side->present && space_holds(side->address + side->offset);
    return transfer_reach(transfer, side) > fence.base + fence.size - side->address;
}

static bool device_block_of(const Side *side, Allocation *block) {
    return side->present && allocation_containing(side->address, block) &&
           block->fate == FATE_LIVE && memory_is_device_only(block->kind) && block->device >= 0;
}

/* Plain memory can be copied from any device with no peer access, but a mapping has to be open to
 * the device that does the work. That may be the current one, or the other side's. */
static bool open_side(const Side *side, const Side *other) {
    Fence fence;
    Allocation block;
    if (!fence_of(side, &fence))
        return true;
    bool is_open = peers_open_for_copy(&fence, driver_current_device());
    return (!device_block_of(other, &block) || peers_open_for_copy(&fence, block.device)) &&
           is_open;
}

/* Between devices that cannot reach each other, only a peer copy goes through the host. */
static bool copy_as_peers(const Call *call, const Transfer *transfer, uint32_t *status) {
    Allocation to;
    Allocation from;
    const Side *sides = transfer->sides;
    if (call->operation->kind != OP_COPY || !device_block_of(&sides[0], &to) ||
        !device_block_of(&sides[1], &from) || to.device == from.device)
        return false;
    *status = DRIVER_CALL(cuMemcpyPeerAsync, sides[0].address, to.context, sides[1].address,
                          from.context, transfer->width, call_stream(call));
    return *status == STATUS_SUCCESS;
}

bool fence_transfer(Call *call, uint32_t *status) {
    Transfer transfer;
    for (size_t index = 0; transfer_read(call, index, &transfer); index++) {
        const Side *sides = transfer.sides;
        if (transfer_is_empty(&transfer))
            continue;
        if (strays(&transfer, &sides[0]) || strays(&transfer, &sides[1])) {
            *status = STATUS_INVALID_VALUE;
            return true;
        }
        if (driver_device_count() < 2 || strstr(call->function->name, "Peer"))
            continue;
        bool is_open = open_side(&sides[0], &sides[1]);
        if (!(open_side(&sides[1], &sides[0]) && is_open) && copy_as_peers(call, &transfer, status))
            return true;
    }
    return false;
}

static bool asks_for_wait(const Side *side) {
    Fence fence;
    return fence_of(side, &fence) && fence.sync_memops;
}

void fence_transfer_finish(const Call *call) {
    Transfer transfer;
    if (transfer_read(call, 0, &transfer) &&
        (asks_for_wait(&transfer.sides[0]) || asks_for_wait(&transfer.sides[1])) &&
        !call_is_async(call) && !strstr(call->function->name, "Graph") &&
        !driver_stream_is_capturing(call_stream(call)))
        DRIVER_CALL(cuStreamSynchronize, call_stream(call));
}
