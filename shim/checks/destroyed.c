#include "shim/checks/destroyed.h"

#include "shim/checks/cite.h"
#include "shim/checks/null_pointer.h"
#include "shim/state/stacks.h"

static Finding *check_handle(Call *call, ApiKind kind, uint64_t value) {
    Handle handle;
    if (value <= STREAM_PER_THREAD || !handle_find(value, kind, &handle) ||
        handle.fate == FATE_LIVE)
        return NULL;
    bool is_stream = kind == API_STREAM;
    /* NVIDIA's libraries can make handles through private entry points, which are not seen. */
    Certainty certainty = call_origin(call) == ORIGIN_LIBRARY ? PROVEN_IF_FAILED : PROVEN;
    Finding *finding = finding_new(
        is_stream ? "destroyed-stream" : "destroyed-event", certainty, "%s uses %s that was %s",
        call_name(call).text, is_stream ? "a stream" : "an event",
        handle.fate == FATE_RESET ? "lost with its context" : "destroyed");
    finding_hint(finding, "destroy it after its last use; destructors run when their scope ends");
    return cite_handle(finding, NULL, value, &handle);
}

Finding *check_destroyed_handles(Call *call) {
    if (!handles_any_ended())
        return NULL;
    Finding *finding = NULL;
    for (const ApiMember *parameter = call->function->parameters; parameter->name; parameter++)
        if (!finding && (parameter->kind == API_STREAM || parameter->kind == API_EVENT))
            finding = check_handle(call, parameter->kind, call_value(call, parameter));
    uint64_t config = call->operation->kind == OP_LAUNCH ? call_get(call, ROLE_PARAMS) : 0;
    if (!finding && config && !address_is_null(config))
        finding = check_handle(call, API_STREAM, ((const LaunchConfig *)config)->stream);
    return finding;
}
