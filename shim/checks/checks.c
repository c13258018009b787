#include "shim/checks/checks.h"

#include "shim/base/hot.h"
#include "shim/checks/architecture.h"
#include "shim/checks/capture_breaks.h"
#include "shim/checks/destroyed.h"
#include "shim/checks/expected.h"
#include "shim/checks/frees.h"
#include "shim/checks/kernel_arguments.h"
#include "shim/checks/launches.h"
#include "shim/checks/retries.h"
#include "shim/checks/statuses.h"
#include "shim/checks/transfers.h"

#include <string.h>

static Finding *check_tables(Call *call) {
    OperationKind kind = call->operation->kind;
    if (kind == OP_FREE)
        return check_free(call);
    return kind == OP_OTHER || kind == OP_LAUNCH ? NULL : check_transfers(call);
}

static OUT_OF_LINE bool uses_ended_handle(Call *call) {
    call->finding = check_destroyed_handles(call);
    return call->finding;
}

/* A bad argument may keep the launch from ever returning. */
bool check_before_launch(Call *call) {
    if (call == call->root && uses_ended_handle(call))
        return call->finding->certainty == PROVEN;
    call->finding = check_launch(call);
    return call->finding;
}

bool check_before(Call *call) {
    OperationKind kind = call->operation->kind;
    bool in_driver = call->function->layer == LAYER_DRIVER;
    if (kind == OP_LAUNCH && in_driver)
        return check_before_launch(call);
    if (call == call->root && kind != OP_LAUNCH)
        retries_follow(call);
    if (call == call->root && uses_ended_handle(call))
        return call->finding->certainty == PROVEN;
    if (!in_driver)
        return false;
    call->finding = kind == OP_LAUNCH_GRAPH ? check_replay(call) : check_tables(call);
    return kind == OP_LAUNCH_GRAPH && call->finding;
}

/* Such a failure says nothing about the arguments. */
static bool fails_regardless(uint32_t status) {
    return status == STATUS_DEINITIALIZED || status == STATUS_NOT_INITIALIZED ||
           status == STATUS_INVALID_CONTEXT || status_is_sticky(status) ||
           status_is_about_capture(status) || status_means_no_cuda(status);
}

static Finding *explain(Call *call) {
    if (call->status == STATUS_NO_BINARY_FOR_GPU)
        return explain_architecture(call);
    OperationKind kind = call->operation->kind;
    if (kind == OP_OTHER || kind == OP_LAUNCH_GRAPH || kind == OP_EDIT_GRAPH)
        return explain_missing_graph(call);
    return kind == OP_LAUNCH ? explain_launch(call) : check_tables(call);
}

COLD void check_after(Call *call) {
    bool refused = call->status != STATUS_SUCCESS && !fails_regardless(call->status);
    /* Nothing is proven once the driver has let go of its memory. */
    bool stands =
        call->finding && call->finding->certainty == PROVEN && call->status != STATUS_DEINITIALIZED;
    if (call->finding && !refused && !stands) {
        finding_release(call->finding);
        call->finding = NULL;
    }
    if (refused && !call->finding)
        call->finding = explain(call);

    Call *root = call->root;
    if (call == root)
        return;
    if (call->finding)
        root->finding = finding_surer(root->finding, call->finding);
    call->finding = NULL;
    if (call->reason[0] && call->status != STATUS_SUCCESS && !failure_is_an_answer(call))
        memcpy(root->reason, call->reason, REASON_SIZE);
}
