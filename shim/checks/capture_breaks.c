#include "shim/checks/capture_breaks.h"

#include "shim/base/map.h"
#include "shim/state/captures.h"
#include "shim/state/stacks.h"

#include <string.h>

static bool find_capture(const Call *call, Capture *capture) {
    return capture_behind(call_stream(call), call->operation->kind == OP_END_CAPTURE, capture);
}

static Finding *describe(const Call *call) {
    static const char id[] = "capture-broken";
    CallName name = call_name(call);
    switch (call->status) {
    case STATUS_CAPTURE_UNSUPPORTED:
        return finding_hint(
            finding_new(id, EXPLAINS_FAILURE, "%s is not allowed during a stream capture",
                        name.text),
            "captured work does not run yet; wait, allocate and free before the capture or after");
    case STATUS_CAPTURE_INVALIDATED:
        return finding_new(id, EXPLAINS_FAILURE, "%s finds the capture broken by an earlier call",
                           name.text);
    case STATUS_CAPTURE_IMPLICIT:
        return finding_hint(finding_new(id, EXPLAINS_FAILURE,
                                        "%s uses the legacy stream during a stream capture",
                                        name.text),
                            "use the asynchronous form, on the stream that is being captured");
    case STATUS_CAPTURE_UNJOINED:
        return finding_hint(finding_new(id, EXPLAINS_FAILURE,
                                        "%s ends a capture that another stream has not rejoined",
                                        name.text),
                            "record an event in each forked stream, and make the first wait on it");
    default:
        return finding_new(id, EXPLAINS_FAILURE, "%s breaks a stream capture", name.text);
    }
}

static Finding *tie_to(Finding *finding, const Capture *capture) {
    if (finding)
        finding->cause = hash_mix(hash_bytes(finding->id, strlen(finding->id)), capture->serial);
    return finding_cite(finding, 0, capture->began, "the capture began here");
}

/* Only the first of these is sure to be given null; the rest get what that one left unset. */
Finding *explain_missing_graph(const Call *call) {
    static const char *const USERS[] = {"GraphInstantiate", "GraphLaunch", "GraphUpload",
                                        "GraphExecDestroy", "GraphDestroy"};
    Capture capture;
    bool refused = call->status == STATUS_INVALID_VALUE || call->status == STATUS_INVALID_HANDLE;
    for (size_t i = 0; refused && i < sizeof USERS / sizeof *USERS; i++)
        if (strstr(call->function->name, USERS[i]) && capture_that_failed(&capture))
            return tie_to(finding_new("capture-broken", EXPLAINS_FAILURE,
                                      "%s has no graph, because its capture failed",
                                      call_name(call).text),
                          &capture);
    return NULL;
}

Finding *explain_capture(const Call *call) {
    Finding *finding = describe(call);
    Capture capture;
    if (!finding || !find_capture(call, &capture))
        return finding;
    tie_to(finding, &capture);
    if (capture.suspect && call->status == STATUS_CAPTURE_INVALIDATED)
        finding_cite(
            finding, 0, capture.suspect,
            phrase("it refused %s here", function_name(capture.suspect_function).text).text);
    return finding;
}

void suspect_of_breaking_capture(Call *call) {
    Capture capture;
    if (!find_capture(call, &capture) || capture.suspect)
        return;
    capture.suspect = call_stack(call);
    capture.suspect_function = call->function;
    capture_update(&capture);
}
