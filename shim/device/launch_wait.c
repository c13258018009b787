#include "shim/device/launch_wait.h"

#include "shim/api/driver.h"
#include "shim/api/dump_abi.h"
#include "shim/base/settings.h"
#include "shim/device/redzones.h"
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

static uint64_t stream_of(const Call *call) {
    const LaunchConfig *config = (const LaunchConfig *)call_get(call, ROLE_PARAMS);
    return config && config->stream ? config->stream : call_stream(call);
}

uint32_t wait_for_launch(const Call *call) {
    bool wanted = settings()->sync || (call->operation->kind == OP_LAUNCH && launches_block());
    if (!wanted || (captures_active() && driver_stream_is_capturing(stream_of(call))))
        return STATUS_SUCCESS;
    uint64_t stream = stream_of(call);
    JournalMark mark = journal_mark(driver_current_context(), stream);
    /* In this mode, the wait does not break a capture on another stream. */
    int mode = WATCH_CAPTURE_MODE;
    if (DRIVER_CALL(cuThreadExchangeStreamCaptureMode, (uint64_t)&mode) != STATUS_SUCCESS)
        return STATUS_SUCCESS;
    uint32_t status = DRIVER_CALL(cuStreamSynchronize, stream);
    DRIVER_CALL(cuThreadExchangeStreamCaptureMode, (uint64_t)&mode);
    if (status != STATUS_SUCCESS)
        return status;
    journal_finish(&mark);
    redzones_check_after_wait();
    return STATUS_SUCCESS;
}
