#include "shim/device/unwritten/lifetimes.h"

#include "shim/api/driver.h"
#include "shim/api/launch_abi.h"
#include "shim/device/unwritten/reach.h"
#include "shim/device/unwritten/shadows.h"
#include "shim/device/unwritten/watched.h"
#include "shim/device/unwritten/writes.h"
#include "shim/state/buffers.h"
#include "shim/state/journal.h"

enum {
    POINTER_IS_MANAGED = 8
};

static bool pools_are_shared;

void lifetime_share_pools(void) {
    Allocation block;
    for (uint64_t at = 0; !pools_are_shared && allocation_from(at, &block); at = block.base + 1)
        if (block.kind == MEMORY_POOL && block.fate == FATE_LIVE)
            watched_retire(range_of(&block), SHADOW_LANE);
    pools_are_shared = true;
}

static int pointer_attribute(uint64_t address, int attribute) {
    int value = 0;
    DRIVER_CALL(cuPointerGetAttribute, (uint64_t)&value, attribute, address);
    return value;
}

/* A pool may hold host or managed memory, or another device's. */
static bool is_on_this_device(const Allocation *block) {
    return pointer_attribute(block->base, POINTER_MEMORY_TYPE) == MEMORY_TYPE_DEVICE &&
           !pointer_attribute(block->base, POINTER_IS_MANAGED) &&
           pointer_attribute(block->base, POINTER_DEVICE) == block->device;
}

static void begin_in_pool(const Call *call, const Allocation *block, bool is_librarys) {
    uint64_t stream = stream_for_marks(call);
    if (!is_on_this_device(block)) {
        reach_everything();
        return;
    }
    if (is_librarys || pools_are_shared || stream == SHADOW_LANE ||
        !call_parameter(call, ROLE_SIZE))
        return;
    Shadow *shadow = shadows_open(block->context);
    if (shadow && !journal_has_unfinished())
        shadow_forget_edges(shadow, range_of(block));
    if (shadow)
        watched_add(shadow, block, stream);
}

/* What lay there may have been freed by a thread that has yet to say so. */
void lifetime_begin(const Call *call, bool is_librarys) {
    Allocation block;
    uint64_t base =
        call_parameter(call, ROLE_OUT) ? call_output(call, ROLE_OUT) : call_get(call, ROLE_POINTER);
    if (!allocation_live_at(base, &block))
        return;
    watched_retire(range_of(&block), SHADOW_LANE);
    if (!memory_is_device_only(block.kind) || driver_device_attribute(DEVICE_READS_PAGEABLE_MEMORY))
        reach_everything();
    if (block.kind == MEMORY_POOL)
        begin_in_pool(call, &block, is_librarys);
    if (is_librarys || (block.kind != MEMORY_DEVICE && block.kind != MEMORY_PITCHED))
        return;
    Shadow *shadow = shadows_open(block.context);
    if (shadow)
        watched_add(shadow, &block, SHADOW_LANE);
}

/* The next owner's work is ordered only after what comes before the free. */
void lifetime_before_free(const Call *call) {
    Allocation block;
    if (call->operation->memory == MEMORY_POOL &&
        allocation_live_at(call_get(call, ROLE_POINTER), &block))
        watched_retire(range_of(&block), stream_for_marks(call));
}

/* The free has waited for the kernels that were queued, unless it was of a pool's memory. */
void lifetime_after_free(const Call *call) {
    Allocation block;
    if (call->operation->memory != MEMORY_DEVICE ||
        !allocation_containing(call_get(call, ROLE_POINTER), &block) ||
        block.serial != call->freed_serial)
        return;
    watched_retire(range_of(&block), SHADOW_LANE);
    Shadow *shadow = shadows_find(block.context);
    if (block.kind == MEMORY_POOL || block.size < UNWRITTEN_GRANULE_SIZE || !shadow ||
        !shadow_enter(shadow))
        return;
    shadow_uncover(shadow, range_of(&block));
    shadow_leave(shadow);
}
