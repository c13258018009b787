#include "shim/device/redzones/redzones.h"

#include "shim/api/driver.h"
#include "shim/base/clock.h"
#include "shim/base/hot.h"
#include "shim/base/lock.h"
#include "shim/base/settings.h"
#include "shim/device/fences/fences.h"
#include "shim/device/own_waits.h"
#include "shim/device/redzones/paintwork.h"
#include "shim/device/redzones/pool_zones.h"
#include "shim/device/redzones/sweeps.h"
#include "shim/device/redzones/teardown.h"
#include "shim/device/time_share.h"

#include <stdatomic.h>
#include <string.h>

static TimeShare for_waits = {.parts = 40, .allowance = 4 * MILLISECOND};
static TimeShare for_quarantine = {.parts = 64, .allowance = 4 * MILLISECOND};
static atomic_uint frees; /* one that waits for the device may keep others out of the driver */

static void add_allocation(const Call *call, uint32_t padding) {
    uint64_t base = call_output(call, ROLE_OUT);
    Fence fence;
    bool is_fenced = !padding && settings()->mode == MODE_GUARD && fence_containing(base, &fence);
    if (is_fenced && !fence.from_pool) {
        uint64_t slack = fence.start + fence.length - (fence.base + fence.size);
        padding = (uint32_t)(slack < ZONE_SIZE_LIMIT ? slack : ZONE_SIZE_LIMIT);
    }
    Allocation block;
    if (!padding || !allocation_live_at(base, &block))
        return;
    lock_take(LOCK_REDZONES);
    Zone *zone = zone_add(&block, padding);
    if (zone) {
        zone->is_fenced = is_fenced;
        zone_watch(zone);
    }
    lock_drop(LOCK_REDZONES);
}

/* Returns whether any freed blocks are left to paint. */
static bool thin_out_freed(Area *area, bool keeps) {
    bool any = false;
    for (Zone *zone = area->lists[ZONE_UNPAINTED].first, *next; zone; zone = next) {
        next = zone->next;
        if (zone->is_freed && !keeps)
            zone_move(zone, ZONE_RETIRED);
        any |= zone->is_freed && keeps;
    }
    return any;
}

/* Only a kernel writes unseen, so a block that no launch follows is never painted. */
static COLD void paint_before_launch(void) {
    lock_take(LOCK_REDZONES);
    for (Area *area = areas_first(); area && lanes_are_safe(); area = area->next) {
        paintwork_catch_up(area, false);
        if (!area->lists[ZONE_UNPAINTED].first || !lane_has_room(&area->lane))
            continue;
        uint64_t start = clock_ns();
        bool is_charged = thin_out_freed(area, time_share_allows(&for_quarantine, start));
        is_charged &= area->lane.memory != NULL;
        if (area->lists[ZONE_UNPAINTED].first)
            paintwork_apply(area);
        if (is_charged)
            time_share_spend(&for_quarantine, start, clock_ns());
    }
    lock_drop(LOCK_REDZONES);
}

void redzones_check_after_wait(void) {
    static atomic_flag checking = ATOMIC_FLAG_INIT;
    pool_zones_resume();
    if (frees || atomic_flag_test_and_set(&checking))
        return;
    uint64_t start = clock_ns();
    if (time_share_allows(&for_waits, start)) {
        lock_take(LOCK_REDZONES);
        Area *area = lanes_are_safe() ? area_of(driver_current_context()) : NULL;
        if (area && sweep_some(area))
            time_share_spend(&for_waits, start, clock_ns());
        lock_drop(LOCK_REDZONES);
    }
    atomic_flag_clear(&checking);
}

static bool is_in_flight(const Zone *zone) {
    return zone->area->lane.queued && zone->batch == zone->area->lane.batch;
}

/* Drops the lock meanwhile. The free that follows would wait in the same way. */
static bool wait_as_a_free_does(uint64_t context) {
    lock_drop(LOCK_REDZONES);
    bool waits = context == driver_current_context() && own_wait_begin();
    bool ended = waits && driver_synchronize() == STATUS_SUCCESS;
    if (waits)
        own_wait_end();
    lock_take(LOCK_REDZONES);
    return ended;
}

static Zone *zone_freed_by(const Call *call) {
    Zone *zone = zone_at(call_get(call, ROLE_POINTER));
    return zone && zone->serial == call->freed_serial ? zone : NULL;
}

static bool check_before_free(const Call *call) {
    MemoryKind meant_for = call->operation->memory;
    lock_take(LOCK_REDZONES);
    Zone *zone = zone_freed_by(call);
    bool waits = zone && meant_for == (zone->is_pinned ? MEMORY_PINNED : MEMORY_DEVICE);
    bool ended = false;
    if (waits && (zone_is_due(zone) || zone->state == ZONE_PAINTING || is_in_flight(zone))) {
        ended = wait_as_a_free_does(zone->area->lane.context);
        zone = zone_freed_by(call);
    }
    if (zone && lanes_are_safe())
        sweep_one(zone, ended);
    if (zone)
        zone_move(zone, ZONE_RETIRED);
    bool may_go = !zone || meant_for != MEMORY_POOL || zone->is_pinned || !is_in_flight(zone);
    lock_drop(LOCK_REDZONES);
    return may_go;
}

static void finish_free(const Call *call) {
    lock_take(LOCK_REDZONES);
    Zone *zone = call->status == STATUS_SUCCESS ? zone_freed_by(call) : NULL;
    if (zone && !zone->is_freed)
        zone_remove(zone);
    lock_drop(LOCK_REDZONES);
}

/* Another thread may have released it already, and its address be a new block's. */
static bool is_still_held(const Allocation *block) {
    Allocation now;
    return allocation_containing(block->base, &now) && now.serial == block->serial &&
           now.fate == FATE_QUARANTINED;
}

void redzones_watch_freed(const Allocation *block) {
    if (!settings()->redzones)
        return;
    lock_take(LOCK_REDZONES);
    Zone *zone = NULL;
    if (is_still_held(block))
        zone = zone_of(block) ? zone_of(block) : zone_add(block, 0);
    if (zone) {
        zone->is_freed = true;
        zone_watch(zone);
    }
    lock_drop(LOCK_REDZONES);
}

void redzones_release_freed(const Allocation *block) {
    lock_take(LOCK_REDZONES);
    Zone *zone = zone_of(block);
    if (zone && zone->state != ZONE_UNPAINTED && lanes_are_safe()) {
        uint64_t start = clock_ns();
        sweep_one(zone, false);
        time_share_spend(&for_quarantine, start, clock_ns());
    }
    if (zone)
        zone_remove(zone);
    lock_drop(LOCK_REDZONES);
}

static void retire_block_at(uint64_t address, bool checks_first) {
    Allocation block;
    if (!allocation_containing(address, &block))
        return;
    lock_take(LOCK_REDZONES);
    Zone *zone = zone_of(&block);
    if (zone && checks_first && lanes_are_safe())
        sweep_one(zone, false);
    if (zone)
        zone_move(zone, ZONE_RETIRED);
    lock_drop(LOCK_REDZONES);
}

void redzones_excuse(uint64_t address) {
    retire_block_at(address, false);
}

static bool has_waited(const Call *call) {
    OperationKind kind = call->operation->kind;
    if (kind == OP_COPY || kind == OP_COPY_2D || kind == OP_COPY_3D || kind == OP_COPY_3D_PEER)
        return !call_is_async(call) && !strstr(call->function->name, "Graph");
    return kind == OP_WAIT_CONTEXT || kind == OP_WAIT_STREAM || kind == OP_WAIT_EVENT;
}

void redzones_before_launch(void) {
    if (zones_in_state(ZONE_UNPAINTED) || zones_in_state(ZONE_PAINTING))
        paint_before_launch();
}

HOT bool redzones_before(const Call *call) {
    OperationKind kind = call->operation->kind;
    if (kind == OP_FREE) {
        frees++;
        return !call->freed_serial || check_before_free(call);
    }
    if (kind == OP_LAUNCH || kind == OP_LAUNCH_GRAPH)
        redzones_before_launch();
    else if (kind == OP_EXPORT) /* an importer may be told of the padding, and use it */
        retire_block_at(call_get(call, ROLE_POINTER), true);
    else if (call_ends_context(call))
        zones_begin_teardown(call);
    else
        pool_zones_before(call);
    return true;
}

void redzones_after(const Call *call, uint32_t padding) {
    OperationKind kind = call->operation->kind;
    if (kind == OP_FREE) {
        frees--;
        finish_free(call);
    } else if (call_ends_context(call)) {
        zones_finish_teardown(call);
    } else if (call->status == STATUS_SUCCESS && kind == OP_ALLOCATE) {
        add_allocation(call, padding);
    } else if (call->status == STATUS_SUCCESS &&
               (zones_in_state(ZONE_PAINTED) || zones_in_state(ZONE_PAINTING)) &&
               has_waited(call)) {
        redzones_check_after_wait();
    } else if (zones_in_state(ZONE_WAITING) && (has_waited(call) || kind == OP_MEMSET)) {
        pool_zones_resume();
    }
}

void redzones_check_at_exit(void) {
    if (!zones_were_watched() || lock_held_here())
        return;
    lock_take(LOCK_REDZONES);
    for (Area *area = areas_first(); area && lanes_are_safe(); area = area->next)
        sweep_all(area);
    lock_drop(LOCK_REDZONES);
}
