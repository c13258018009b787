#include "shim/device/halt.h"

#include "shim/api/driver.h"
#include "shim/api/fault_statuses.h"
#include "shim/base/hot.h"
#include "shim/base/text.h"
#include "shim/state/contexts.h"
#include "shim/state/dump.h"

#include <stdatomic.h>

/* After a fault, these succeed natively. */
static const char *const RELEASES[] = {
    "cuGraphExecDestroy", "cuDeviceGraphMemTrim", "cuMemPoolTrimTo",
    "cuMemPoolDestroy",   "cuMemUnmap",           "cuMemRelease",
    "cuMemAddressFree",   "cuLibraryUnload",      NULL,
};

static UsedContext halted;
static atomic_bool is_halted, torn_down, was_reset;
static _Thread_local bool failed_since_reset;
static _Atomic uint32_t fault_status = STATUS_LAUNCH_FAILED;

bool halt_choose(void) {
    UsedContext used[2];
    if (is_halted || contexts_in_use(used, 2) != 1)
        return false;
    halted = used[0];
    is_halted = true;
    return true;
}

static bool is_about_halted_device(const Call *call) {
    const ApiMember *device = call_parameter_named(call, "dev");
    return device && (int)call_value(call, device) == halted.device;
}

static COLD bool is_for_halted_gpu(const Call *call) {
    OperationKind kind = call->operation->kind;
    if (kind == OP_RESET_DEVICE || kind == OP_RELEASE_DEVICE || kind == OP_CREATE_CONTEXT)
        return is_about_halted_device(call);
    uint64_t context =
        kind == OP_DESTROY_CONTEXT ? call_get(call, ROLE_HANDLE) : driver_current_context();
    return !context || context == halted.handle;
}

HOT bool halt_covers(const Call *call) {
    return is_halted && is_for_halted_gpu(call);
}

static bool gives_back(const Call *call) {
    return starts_with_any(call->function->name, RELEASES) || call_ends_context(call);
}

/* A process does not get a faulted device again. */
static bool asks_for_context(const Call *call) {
    return call->operation->kind == OP_CREATE_CONTEXT ||
           (torn_down && call->operation->kind == OP_RETAIN_DEVICE && is_about_halted_device(call));
}

/* A context that is destroyed stops being current. */
static void tear_down(const Call *call) {
    uint64_t context;
    torn_down = true;
    was_reset = call->operation->kind == OP_RESET_DEVICE;
    if (call->operation->kind == OP_DESTROY_CONTEXT && driver_current_context() == halted.handle)
        DRIVER_CALL(cuCtxPopCurrent_v2, (uint64_t)&context);
}

COLD bool halt_answers(const Call *call, uint32_t *status) {
    bool is_release = gives_back(call);
    if (!is_release && !asks_for_context(call))
        return false;
    dump_await();
    if (!halt_covers(call))
        return false;
    uint32_t current = dump_native_status(driver_context_status());
    if (status_is_sticky(current))
        fault_status = current;
    if (call->operation->kind == OP_RESET_DEVICE || call->operation->kind == OP_DESTROY_CONTEXT)
        tear_down(call);
    *status = is_release ? STATUS_SUCCESS : fault_status;
    return true;
}

/* Natively these would make the context anew. */
static bool would_revive(const Call *call) {
    if (call_is_named(call, "cudaSetDevice"))
        return (int)call->registers[0] == halted.device;
    return call_is_named(call, "cudaFree") && driver_current_context() == halted.handle;
}

static uint32_t runtime_status(const Call *call) {
    if (call->operation->kind == OP_LAST_ERROR) {
        uint32_t status = failed_since_reset ? STATUS_DEVICES_UNAVAILABLE : call->status;
        failed_since_reset &= call_is_named(call, "cudaPeekAtLastError");
        return status;
    }
    if (!(status_is_sticky(call->status) && halt_covers(call)) && !would_revive(call))
        return call->status;
    if (call_is_named(call, "cudaDeviceReset"))
        return STATUS_SUCCESS;
    failed_since_reset = true;
    return STATUS_DEVICES_UNAVAILABLE;
}

COLD uint32_t halt_status_for_program(const Call *call) {
    if (!was_reset)
        return call->status;
    if (call->function->layer == LAYER_RUNTIME)
        return runtime_status(call);
    bool is_gone = status_is_sticky(call->status) && halt_covers(call) && !asks_for_context(call);
    return is_gone ? STATUS_CONTEXT_IS_DESTROYED : call->status;
}
