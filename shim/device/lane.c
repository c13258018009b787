#include "shim/device/lane.h"

#include "shim/api/cuda_abi.h"
#include "shim/api/driver.h"
#include "shim/api/pointer_abi.h"
#include "shim/base/clock.h"
#include "shim/checks/pending.h"
#include "shim/device/own_pinned.h"
#include "shim/device/own_waits.h"
#include "shim/state/alerts.h"

#include <sched.h>
#include <string.h>
#include <sys/mman.h>

enum {
    QUEUE_LIMIT = 256, /* a copy blocks when too many are ahead of it */
    PAINT_SIZE = 64 << 10,
    MEMORY_SIZE = LANE_READ_LIMIT + PAINT_SIZE,
};

#define USUAL_WAIT (100 * MICROSECOND)
#define LONG_WAIT (250 * MILLISECOND)
#define LONGEST_WAIT (3 * SECOND)

static bool open_lane(Lane *lane) {
    static bool complained;
    uint32_t status = DRIVER_CALL(cuStreamCreate, (uint64_t)&lane->stream, LANE_STREAM_FLAGS);
    lane->memory = status == STATUS_SUCCESS ? own_pinned_new(MEMORY_SIZE, 0) : NULL;
    lane->is_registered = lane->memory != NULL;
    if (status == STATUS_SUCCESS && !lane->memory)
        status = DRIVER_CALL(cuMemHostAlloc, (uint64_t)&lane->memory, MEMORY_SIZE, 0);
    if (status == STATUS_OUT_OF_MEMORY && !lane->is_quiet && !complained) {
        pending_notice("there is no memory to check redzones with; writes past buffers go unseen");
        complained = true;
    }
    if (status != STATUS_SUCCESS)
        return false;
    lane->batch = 1;
    lane->stalls = (TimeShare){.parts = 100, .allowance = LONG_WAIT};
    lane->in_vain = (TimeShare){.parts = 100, .allowance = LONGEST_WAIT};
    memset(lane->memory + LANE_READ_LIMIT, PAINT, PAINT_SIZE);
    return true;
}

/* Returns whether the copies have ended, well or not. A driver that hides a fault may crash in any
 * call. */
static bool drain(Lane *lane, uint64_t patience) {
    uint64_t start = clock_ns();
    while (lane->queued && !alert_is_raised(ALERT_FAULT)) {
        uint32_t status = driver_query_stream(lane->stream);
        uint64_t waited = clock_ns() - start;
        if (status != STATUS_NOT_READY) {
            lane->queued = 0;
            lane->broken = status != STATUS_SUCCESS;
            lane->batch++;
        } else if (waited >= patience) {
            break;
        } else if (waited > 2 * MILLISECOND) {
            pause_ms(1);
        } else if (patience > USUAL_WAIT) {
            sched_yield();
        }
    }
    return !lane->queued;
}

/* While the program has no work running, only other processes can hold the copies up, and those
 * take turns. Its own work may be waiting for this very thread. */
static void outwait_delay(Lane *lane, bool insists) {
    bool is_patient =
        time_share_allows(&lane->in_vain, clock_ns()) && (insists || own_wait_for_idle(0));
    uint64_t start = clock_ns();
    if (is_patient) {
        if (!drain(lane, LONGEST_WAIT))
            time_share_spend(&lane->in_vain, start, clock_ns());
    } else if (time_share_allows(&lane->stalls, start)) {
        drain(lane, LONG_WAIT);
        time_share_spend(&lane->stalls, start, clock_ns());
    }
}

bool lane_wait(Lane *lane, bool insists) {
    if (!drain(lane, USUAL_WAIT) && !alert_is_raised(ALERT_FAULT))
        outwait_delay(lane, insists);
    return !lane->queued && !lane->broken;
}

bool lane_enter(Lane *lane) {
    if (lane->broken || alert_is_raised(ALERT_FAULT))
        return false;
    lane->broken = !context_enter(lane->context, &lane->entry);
    if (lane->broken)
        return false;
    lane->broken = !lane->memory && !open_lane(lane);
    if (!lane->broken)
        drain(lane, 0);
    if (lane->broken)
        lane_leave(lane);
    return !lane->broken;
}

void lane_leave(Lane *lane) {
    context_leave(&lane->entry);
}

bool lane_has_room(const Lane *lane) {
    return lane->queued < QUEUE_LIMIT;
}

static bool copy_in(Lane *lane, uint64_t address, const uint8_t *from, uint64_t size) {
    lane->queued++;
    return DRIVER_CALL(cuMemcpyHtoDAsync_v2, address, (uint64_t)from, size, lane->stream) == 0;
}

static bool copy_out(Lane *lane, uint8_t *to, uint64_t address, uint64_t size) {
    lane->queued++;
    return DRIVER_CALL(cuMemcpyDtoHAsync_v2, (uint64_t)to, address, size, lane->stream) == 0;
}

bool lane_paint(Lane *lane, uint64_t address, uint64_t size) {
    for (uint64_t done = 0; done < size; done += PAINT_SIZE) {
        uint64_t part = size - done < PAINT_SIZE ? size - done : PAINT_SIZE;
        if (!copy_in(lane, address + done, lane->memory + LANE_READ_LIMIT, part))
            return false;
    }
    return true;
}

/* A copy that a hidden fault has swallowed then shows no damage. */
const uint8_t *lane_read(Lane *lane, uint64_t address, uint64_t size, uint64_t offset) {
    uint8_t *place = memset(lane->memory + offset, PAINT, size);
    return copy_out(lane, place, address, size) ? place : NULL;
}

bool lane_send(Lane *lane, uint64_t address, uint64_t size) {
    return copy_in(lane, address, lane->memory, size);
}

bool lane_fetch(Lane *lane, uint64_t address, uint64_t size) {
    return copy_out(lane, lane->memory, address, size);
}

bool lane_set(Lane *lane, uint64_t address, uint8_t value, uint64_t size) {
    lane->queued++;
    return DRIVER_CALL(cuMemsetD8Async, address, value, size, lane->stream) == STATUS_SUCCESS;
}

void lane_release(Lane *lane) {
    if (lane->is_registered)
        munmap(lane->memory, MEMORY_SIZE);
}
