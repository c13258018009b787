#include "shim/device/lane.h"

#include "shim/api/cuda_abi.h"
#include "shim/api/driver.h"
#include "shim/api/pointer_abi.h"
#include "shim/checks/pending.h"
#include "shim/device/time_share.h"
#include "shim/state/alerts.h"

#include <sched.h>
#include <string.h>
#include <sys/mman.h>

enum {
    PAINT_SIZE = 64 << 10,
    MEMORY_SIZE = LANE_READ_LIMIT + PAINT_SIZE,
    USUAL_WAIT = 100 * MICROSECOND,
    LONG_WAIT = 50 * MILLISECOND,
    LONGEST_WAIT = 250 * MILLISECOND,
};

/* Waits beyond the usual, as when other processes or long copies have the GPU. */
static TimeShare stalls = {.parts = 100, .allowance = LONG_WAIT};

/* Registered memory stays readable whatever becomes of the context, and takes none of the addresses
 * that the program's pinned buffers would get. It is shared so that a fork does not move it. */
static uint8_t *register_memory(void) {
    void *memory =
        mmap(NULL, MEMORY_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
    if (DRIVER_CALL(cuMemHostRegister_v2, (uint64_t)memory, MEMORY_SIZE, 0) == STATUS_SUCCESS)
        return memory;
    munmap(memory, MEMORY_SIZE);
    return NULL;
}

static bool open_lane(Lane *lane) {
    static bool complained;
    uint32_t status = DRIVER_CALL(cuStreamCreate, (uint64_t)&lane->stream, LANE_STREAM_FLAGS);
    lane->memory = status == STATUS_SUCCESS ? register_memory() : NULL;
    lane->is_registered = lane->memory != NULL;
    if (status == STATUS_SUCCESS && !lane->memory)
        status = DRIVER_CALL(cuMemHostAlloc, (uint64_t)&lane->memory, MEMORY_SIZE, 0);
    if (status == STATUS_OUT_OF_MEMORY && !complained) {
        pending_notice("there is no memory to check redzones with; writes past buffers go unseen");
        complained = true;
    }
    if (status != STATUS_SUCCESS)
        return false;
    lane->batch = 1;
    memset(lane->memory + LANE_READ_LIMIT, PAINT, PAINT_SIZE);
    return true;
}

/* A driver that hides a fault may crash in any call. */
static bool wait_for(Lane *lane, uint64_t patience) {
    uint64_t start = time_now();
    uint64_t waited = 0;
    uint32_t status = STATUS_NOT_READY;
    while (!alert_is_raised(ALERT_FAULT)) {
        status = driver_query_stream(lane->stream);
        waited = time_now() - start;
        if (status != STATUS_NOT_READY || waited >= patience)
            break;
        if (waited > USUAL_WAIT)
            sched_yield();
    }
    if (waited > USUAL_WAIT)
        time_share_spend(&stalls, start + USUAL_WAIT, start + waited);
    if (status == STATUS_NOT_READY)
        return false;
    lane->busy = false;
    lane->broken = status != STATUS_SUCCESS;
    lane->batch++;
    return !lane->broken;
}

bool lane_wait(Lane *lane, bool insists) {
    if (!lane->busy)
        return !lane->broken;
    if (insists)
        return wait_for(lane, LONGEST_WAIT);
    return wait_for(lane, time_share_allows(&stalls, time_now()) ? LONG_WAIT : USUAL_WAIT);
}

static bool exchange_capture_mode(Lane *lane) {
    return DRIVER_CALL(cuThreadExchangeStreamCaptureMode, (uint64_t)&lane->capture_mode) == 0;
}

/* In the relaxed mode, work on a non-blocking stream disturbs no capture on any thread. */
bool lane_enter(Lane *lane, bool insists) {
    lane->capture_mode = LANE_CAPTURE_MODE;
    if (lane->broken || alert_is_raised(ALERT_FAULT) || !exchange_capture_mode(lane))
        return false;
    bool is_current = driver_current_context() == lane->context;
    lane->pushed = !is_current && DRIVER_CALL(cuCtxPushCurrent_v2, lane->context) == 0;
    lane->broken = !(is_current || lane->pushed) || !(lane->memory || open_lane(lane));
    if (!lane->broken && (!lane->busy || wait_for(lane, insists ? LONGEST_WAIT : 0)))
        return true;
    lane_leave(lane);
    return false;
}

void lane_leave(Lane *lane) {
    uint64_t context;
    if (lane->pushed)
        DRIVER_CALL(cuCtxPopCurrent_v2, (uint64_t)&context);
    exchange_capture_mode(lane);
}

/* A memset may be a kernel, which would wait for room on a full GPU. */
bool lane_paint(Lane *lane, uint64_t address, uint64_t size) {
    uint64_t paint = (uint64_t)lane->memory + LANE_READ_LIMIT;
    lane->busy = true;
    for (uint64_t done = 0; done < size; done += PAINT_SIZE) {
        uint64_t part = size - done < PAINT_SIZE ? size - done : PAINT_SIZE;
        if (DRIVER_CALL(cuMemcpyHtoDAsync_v2, address + done, paint, part, lane->stream) != 0)
            return false;
    }
    return true;
}

/* A copy that a hidden fault has swallowed then shows no damage. */
const uint8_t *lane_read(Lane *lane, uint64_t address, uint64_t size, uint64_t offset) {
    uint8_t *place = memset(lane->memory + offset, PAINT, size);
    lane->busy = true;
    uint32_t status =
        DRIVER_CALL(cuMemcpyDtoHAsync_v2, (uint64_t)place, address, size, lane->stream);
    return status == STATUS_SUCCESS ? place : NULL;
}

void lane_release(Lane *lane) {
    if (lane->is_registered)
        munmap(lane->memory, MEMORY_SIZE);
}
