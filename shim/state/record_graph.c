#include "shim/state/record_graph.h"

#include "shim/api/driver.h"
#include "shim/state/captures.h"
#include "shim/state/graph_nodes.h"
#include "shim/state/graph_sites.h"
#include "shim/state/graphs.h"
#include "shim/state/launch.h"
#include "shim/state/stacks.h"

static void set_kernel(Call *call, uint64_t node, const KernelNode *params) {
    Work *work = launch_read_node(params);
    if (work) {
        work->stack = call_stack(call);
        /* A node may name a context of its own. */
        work->context = params->function ? driver_current_context() : 0;
        launch_note_caller(work, call);
    }
    if (call_parameter(call, ROLE_HANDLE))
        graphs_set_kernel(call_get(call, ROLE_HANDLE), node, work);
    else if (work)
        sites_add_node(node, work);
}

static void set_any_node(Call *call, uint64_t node, const AnyNode *params) {
    if (params->type == NODE_KERNEL)
        set_kernel(call, node, &params->kernel);
    else if (params->type == NODE_CHILD_GRAPH && call_parameter(call, ROLE_HANDLE))
        graphs_set_child(call_get(call, ROLE_HANDLE), node, params->child);
}

void record_graph_edit(Call *call) {
    uint64_t executable = call_get(call, ROLE_HANDLE);
    uint64_t graph = call_get(call, ROLE_GRAPH);
    uint64_t made = call_output(call, ROLE_OUT);
    uint64_t node = made ? made : call_get(call, ROLE_NODE);
    const void *params = (const void *)call_get(call, ROLE_PARAMS);
    switch (call->operation->edit) {
    case EDIT_ANY_NODE:
        set_any_node(call, node, params);
        break;
    case EDIT_KERNEL_NODE:
        set_kernel(call, node, params);
        break;
    case EDIT_CHILD_NODE:
        graphs_set_child(executable, node, graph);
        break;
    case EDIT_ENABLE:
        graphs_enable(executable, node, call_get(call, ROLE_FLAGS));
        break;
    case EDIT_INSTANTIATE:
        graphs_instantiate(made, graph);
        break;
    case EDIT_UPDATE:
        graphs_update(executable, graph);
        break;
    case EDIT_DESTROY:
        graphs_destroy(executable);
        break;
    }
}

/* Reading it ties each node to its line, before a later capture makes the same launch. */
void record_captured_graph(const Call *call) {
    uint64_t graph = call->status == STATUS_SUCCESS ? call_output(call, ROLE_OUT) : 0;
    NodeList nodes = {0};
    if (graph)
        graph_read_kernels(graph, 0, &nodes);
    sites_end_capture(&nodes, !captures_active());
    node_list_release(&nodes);
}
