#include "shim/device/launch_wait.h"

#include "shim/api/driver.h"
#include "shim/api/fault_statuses.h"
#include "shim/base/settings.h"
#include "shim/device/barrier_events.h"
#include "shim/device/dump_effects.h"
#include "shim/device/redzones/redzones.h"
#include "shim/state/captures.h"
#include "shim/state/journal.h"

#include <stdlib.h>
#include <string.h>

/* The driver has then waited already, but the journal has to learn of it. */
static bool launches_block(void) {
    static atomic_int answer = -1;
    if (answer < 0) {
        const char *value = getenv("CUDA_LAUNCH_BLOCKING");
        answer = value && strcmp(value, "1") == 0;
    }
    return answer;
}

bool launches_are_awaited(void) {
    return launches_block() || settings()->sync;
}

uint32_t wait_for_launch(Call *call) {
    bool blocks = call->operation->kind == OP_LAUNCH && launches_block();
    if (!blocks && !settings()->sync)
        return STATUS_SUCCESS;
    uint64_t stream = launch_stream(call);
    if (stream_is_captured(stream))
        return STATUS_SUCCESS;
    JournalMark mark = journal_mark(driver_current_context(), stream);
    int mode = driver_relax_capture();
    bool has_barrier = barrier_record(stream);
    uint32_t status = DRIVER_CALL(cuStreamSynchronize, stream);
    driver_restore_capture(mode);
    if (!has_barrier && status == STATUS_SUCCESS)
        status = barrier_pass(context_of_stream(stream), 0);
    status = status_after_dump(status);
    if (blocks && status_is_sticky(status))
        call->status = status;
    if (status != STATUS_SUCCESS)
        return status;
    journal_finish(&mark);
    redzones_check_after_wait();
    return STATUS_SUCCESS;
}
