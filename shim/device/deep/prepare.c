#include "shim/device/deep/prepare.h"

#include "shim/api/driver.h"
#include "shim/api/launch_abi.h"
#include "shim/api/launch_attribute_abi.h"
#include "shim/base/x86_64_sizes.h"
#include "shim/device/barrier_events.h"
#include "shim/device/deep/hints.h"
#include "shim/device/deep/links.h"
#include "shim/state/alerts.h"
#include "shim/state/captures.h"

enum {
    ATTRIBUTE_LIMIT = 64
};

/* A green context shares its modules with the primary one, which only the newer call gives. */
uint64_t launch_context(uint64_t stream) {
    uint64_t context = 0;
    uint64_t green;
    if (DRIVER_CALL(cuStreamGetCtx_v2, stream, (uint64_t)&context, (uint64_t)&green) == 0 &&
        context)
        return context;
    return context_of_stream(stream);
}

/* NULL also for one that the driver will refuse. */
static const void *parameters_of(const Call *call) {
    uint64_t address = call_get(call, ROLE_PARAMS);
    return address < NULL_PAGE ? NULL : (const void *)address;
}

/* A copy between two kernels would keep a programmatic dependent launch from starting early. */
static bool may_overlap_the_last(const Call *call) {
    const FullLaunchConfig *config = parameters_of(call);
    if (!config || (uint64_t)config->attributes < NULL_PAGE)
        return false;
    for (uint32_t i = 0; i < config->attribute_count && i < ATTRIBUTE_LIMIT; i++)
        if (config->attributes[i].id == LAUNCH_MAY_OVERLAP && config->attributes[i].value[0])
            return true;
    return false;
}

static bool prepare_launch(const Call *call) {
    const Rewritten *module = rewritten_of_kernel(call_get(call, ROLE_KERNEL));
    if (!module || (call_parameter(call, ROLE_PARAMS) && !parameters_of(call)))
        return false;
    uint64_t stream = launch_stream(call);
    Station *station = link_module(module, launch_context(stream));
    if (!station || stream_is_captured(stream))
        return false;
    hints_send(station, stream, may_overlap_the_last(call));
    return true;
}

/* Its kernels may run in other contexts too, which get by with the hints that they have. */
static bool prepare_replay(const Call *call) {
    uint64_t stream = call_stream(call);
    if (!stations_first() || stream_is_captured(stream))
        return false;
    Station *station = station_find(launch_context(stream));
    if (station && station->mailbox)
        hints_send(station, stream, false);
    return true;
}

/* Even a question about the legacy stream breaks the capture of a blocking one. */
static uint64_t current_context(void) {
    return captures_active() ? driver_current_context() : launch_context(STREAM_LEGACY);
}

/* A node's first version ends before `kernel`, and must have a function. */
static void prepare_node(const KernelNode *node) {
    const Rewritten *module = rewritten_of_kernel(node_kernel(node));
    if (!module)
        return;
    uint64_t context = node->function ? 0 : node->context;
    if (!module->is_library)
        context = module->context;
    link_module(module, context ? context : current_context());
}

static void prepare_edit(const Call *call) {
    GraphEdit edit = call->operation->edit;
    const AnyNode *any = edit == EDIT_ANY_NODE ? parameters_of(call) : NULL;
    if (any && any->type == NODE_KERNEL)
        prepare_node(&any->kernel);
    else if (edit == EDIT_KERNEL_NODE && parameters_of(call))
        prepare_node(parameters_of(call));
}

bool deep_prepare(const Call *call) {
    OperationKind kind = call->operation->kind;
    if (alert_is_raised(ALERT_FAULT))
        return false;
    if (kind == OP_EDIT_GRAPH || kind == OP_GRAPH_NODE)
        prepare_edit(call);
    return kind == OP_LAUNCH ? prepare_launch(call)
                             : kind == OP_LAUNCH_GRAPH && prepare_replay(call);
}
