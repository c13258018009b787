// Adds, describes and changes the nodes of graphs. A node's handle is trusted.
#include "tests/sim/driver/graph.h"

#define NEW_NODE CUgraphNode *handle, CUgraph graph, const CUgraphNode *dependencies, size_t count

static CUresult add(CUgraphNode *handle, CUgraph graph, const struct node *node) {
    REQUIRE(handle && graph, "phGraphNode and hGraph cannot be NULL");
    TRY(handle_check(HANDLE_GRAPH, graph));
    *handle = (CUgraphNode)graph_add(graph, node);
    return CUDA_SUCCESS;
}

static CUresult make_kernel_node(struct node *node, const CUDA_KERNEL_NODE_PARAMS *given) {
    REQUIRE(given, "nodeParams cannot be NULL");
    CUlaunchConfig config = {given->gridDimX,
                             given->gridDimY,
                             given->gridDimZ,
                             given->blockDimX,
                             given->blockDimY,
                             given->blockDimZ,
                             given->sharedMemBytes,
                             NULL,
                             NULL,
                             0};
    return node_for_launch(node, &config, given->func ?: (CUfunction)given->kern,
                           given->kernelParams, given->extra);
}

static CUresult add_kernel(CUgraphNode *handle, CUgraph graph,
                           const CUDA_KERNEL_NODE_PARAMS *given) {
    struct node node;
    TRY(make_kernel_node(&node, given));
    CUresult status = add(handle, graph, &node);
    node_release(&node);
    return status;
}

static CUresult set_kernel(struct node *node, const CUDA_KERNEL_NODE_PARAMS *given) {
    REQUIRE(node && node->type == NODE_KERNEL, "The node is not a kernel node of this graph");
    struct node changed;
    TRY(make_kernel_node(&changed, given));
    node_assign(node, &changed);
    node_release(&changed);
    return CUDA_SUCCESS;
}

static CUresult add_child(CUgraphNode *handle, CUgraph graph, CUgraph child) {
    TRY(handle_check(HANDLE_GRAPH, child));
    return add(handle, graph, &(struct node){.type = NODE_CHILD, .child = child});
}

CUresult cuGraphAddKernelNode_v2(NEW_NODE, const CUDA_KERNEL_NODE_PARAMS *given) {
    ENTER(NEEDS_CONTEXT);
    return add_kernel(handle, graph, given);
}

CUresult cuGraphAddChildGraphNode(NEW_NODE, CUgraph child) {
    ENTER(NEEDS_INIT);
    return add_child(handle, graph, child);
}

CUresult cuGraphAddEmptyNode(NEW_NODE) {
    ENTER(NEEDS_INIT);
    return add(handle, graph, &(struct node){.type = NODE_EMPTY});
}

CUresult cuGraphKernelNodeSetParams_v2(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS *given) {
    ENTER(NEEDS_CONTEXT);
    return set_kernel((struct node *)node, given);
}

CUresult cuGraphExecKernelNodeSetParams_v2(CUgraphExec executable, CUgraphNode node,
                                           const CUDA_KERNEL_NODE_PARAMS *given) {
    ENTER(NEEDS_CONTEXT);
    TRY(handle_check(HANDLE_GRAPH_EXEC, executable));
    return set_kernel(graph_find_copy((CUgraph)executable, node), given);
}

CUresult cuGraphKernelNodeGetParams_v2(CUgraphNode handle, CUDA_KERNEL_NODE_PARAMS *result) {
    ENTER(NEEDS_INIT);
    struct node *node = (struct node *)handle;
    REQUIRE(node && node->type == NODE_KERNEL && result, "The node is not a kernel node");
    const struct launch *launch = &node->launch;
    const struct parameters *parameters = &launch->kernel->parameters;
    if (!node->pointers)
        node->pointers = allocate_or_abort((parameters->count + 1) * sizeof(void *));
    for (size_t i = 0; i < parameters->count; i++)
        node->pointers[i] = launch->arguments + parameters->each[i].offset;
    *result = (CUDA_KERNEL_NODE_PARAMS){launch->kernel->function,
                                        launch->grid[0],
                                        launch->grid[1],
                                        launch->grid[2],
                                        launch->block[0],
                                        launch->block[1],
                                        launch->block[2],
                                        launch->shared_memory,
                                        node->pointers,
                                        NULL,
                                        NULL,
                                        NULL};
    return CUDA_SUCCESS;
}

CUresult cuGraphChildGraphNodeGetGraph(CUgraphNode handle, CUgraph *child) {
    ENTER(NEEDS_INIT);
    const struct node *node = (struct node *)handle;
    REQUIRE(node && node->type == NODE_CHILD && child, "The node is not a child graph node");
    *child = node->child;
    return CUDA_SUCCESS;
}

CUresult cuGraphNodeGetType(CUgraphNode handle, CUgraphNodeType *type) {
    ENTER(NEEDS_INIT);
    static const CUgraphNodeType types[] = {
        [NODE_EMPTY] = CU_GRAPH_NODE_TYPE_EMPTY,     [NODE_KERNEL] = CU_GRAPH_NODE_TYPE_KERNEL,
        [NODE_TRANSFER] = CU_GRAPH_NODE_TYPE_MEMCPY, [NODE_ALLOCATE] = CU_GRAPH_NODE_TYPE_MEM_ALLOC,
        [NODE_FREE] = CU_GRAPH_NODE_TYPE_MEM_FREE,   [NODE_HOST] = CU_GRAPH_NODE_TYPE_HOST,
        [NODE_CHILD] = CU_GRAPH_NODE_TYPE_GRAPH,
    };
    const struct node *node = (struct node *)handle;
    REQUIRE(node && type, "hNode and type cannot be NULL");
    bool is_memset = node->type == NODE_TRANSFER && node->transfer.element_size;
    *type = is_memset ? CU_GRAPH_NODE_TYPE_MEMSET : types[node->type];
    return CUDA_SUCCESS;
}

static CUresult find_switchable(CUgraphExec executable, CUgraphNode handle, struct node **node) {
    TRY(handle_check(HANDLE_GRAPH_EXEC, executable));
    *node = graph_find_copy((CUgraph)executable, handle);
    REQUIRE(*node && ((*node)->type == NODE_KERNEL || (*node)->type == NODE_TRANSFER),
            "The node is not a kernel, copy or memset of this graph");
    return CUDA_SUCCESS;
}

CUresult cuGraphNodeSetEnabled(CUgraphExec executable, CUgraphNode handle, unsigned enabled) {
    ENTER(NEEDS_CONTEXT);
    struct node *node;
    TRY(find_switchable(executable, handle, &node));
    node->disabled = !enabled;
    return CUDA_SUCCESS;
}

CUresult cuGraphNodeGetEnabled(CUgraphExec executable, CUgraphNode handle, unsigned *enabled) {
    ENTER(NEEDS_CONTEXT);
    REQUIRE(enabled, "isEnabled cannot be NULL");
    struct node *node;
    TRY(find_switchable(executable, handle, &node));
    *enabled = !node->disabled;
    return CUDA_SUCCESS;
}
