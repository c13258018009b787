#include "shim/device/dump_effects.h"

#include "shim/api/driver.h"
#include "shim/api/fault_statuses.h"
#include "shim/base/clock.h"
#include "shim/base/hot.h"
#include "shim/base/text.h"
#include "shim/state/dump.h"
#include "shim/state/waits.h"

enum {
    SWALLOW_WINDOW_MS = 500
};

/* A GPU that does not stay halted lets waits succeed for some milliseconds. */
static uint32_t status_once_settled(uint64_t ended_at) {
    for (;; pause_ms(1)) {
        uint32_t status = driver_context_status();
        if (status_is_sticky(status))
            return status;
        if (clock_ms() > ended_at + SWALLOW_WINDOW_MS)
            return STATUS_SUCCESS;
    }
}

uint32_t status_after_dump(uint32_t status) {
    if (status == STATUS_SUCCESS)
        dump_await();
    uint64_t ended_at = dump_ended_at();
    if (status == STATUS_SUCCESS && ended_at)
        status = status_once_settled(ended_at);
    return dump_native_status(status);
}

/* A library's constructor makes these while it owns the loader's lock, which the driver needs. */
static bool only_asks(const Call *call) {
    static const char *const QUESTIONS[] = {
        "cuInit", "cuGet", "cuDriverGet", "cuDeviceGet", "cuCtxGet", "cuDevicePrimaryCtxGet", NULL};
    return starts_with_any(call->function->name, QUESTIONS);
}

COLD void hold_back_during_dump(const Call *call) {
    if (call->function->layer == LAYER_DRIVER && !call_only_waits(call) && !only_asks(call))
        dump_await();
}

COLD uint32_t status_without_dump(const Call *call, uint32_t status) {
    bool tells_of_work = call_only_waits(call) || call_moves_data(call);
    return tells_of_work ? status_after_dump(status) : dump_native_status(status);
}
