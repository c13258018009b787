// Clones and executable graphs, whose nodes are named by those that they were copied from.
#include "tests/sim/driver/graph.h"
#include "tests/sim/driver/stream.h"

static CUresult copy(CUgraph *result, CUgraph graph, enum handle_kind kind) {
    REQUIRE(result && graph, "The result pointer and the graph cannot be NULL");
    TRY(handle_check(HANDLE_GRAPH, graph));
    *result = graph_copy(graph, kind);
    return CUDA_SUCCESS;
}

CUresult cuGraphClone(CUgraph *clone, CUgraph graph) {
    ENTER(NEEDS_INIT);
    return copy(clone, graph, HANDLE_GRAPH);
}

CUresult cuGraphNodeFindInClone(CUgraphNode *node, CUgraphNode original, CUgraph clone) {
    ENTER(NEEDS_INIT);
    TRY(handle_check(HANDLE_GRAPH, clone));
    REQUIRE(node && graph_find_copy(clone, original), "The node is not in the clone");
    *node = (CUgraphNode)graph_find_copy(clone, original);
    return CUDA_SUCCESS;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *executable, CUgraph graph,
                                     unsigned long long flags) {
    ENTER(NEEDS_CONTEXT);
    return copy((CUgraph *)executable, graph, HANDLE_GRAPH_EXEC);
}

BOTH_FORMS(cuGraphInstantiateWithParams, _ptsz,
           (CUgraphExec * executable, CUgraph graph, CUDA_GRAPH_INSTANTIATE_PARAMS *parameters),
           (executable, graph, parameters)) {
    REQUIRE(parameters, "instantiateParams cannot be NULL");
    parameters->result_out = CUDA_GRAPH_INSTANTIATE_SUCCESS;
    return copy((CUgraph *)executable, graph, HANDLE_GRAPH_EXEC);
}

BOTH_FORMS(cuGraphUpload, _ptsz, (CUgraphExec executable, CUstream handle), (executable, handle)) {
    TRY(handle_check(HANDLE_GRAPH_EXEC, executable));
    CUstream stream;
    return stream_for_work(handle, &stream);
}

static CUgraphExecUpdateResult compare(CUgraph old, CUgraph new) {
    const struct node *a = old->first;
    const struct node *b = new->first;
    for (; a && b; a = a->next, b = b->next) {
        if (a->type != b->type)
            return CU_GRAPH_EXEC_UPDATE_ERROR_NODE_TYPE_CHANGED;
    }
    return a || b ? CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED : CU_GRAPH_EXEC_UPDATE_SUCCESS;
}

CUresult cuGraphExecUpdate_v2(CUgraphExec executable, CUgraph graph,
                              CUgraphExecUpdateResultInfo *result) {
    ENTER(NEEDS_CONTEXT);
    REQUIRE(result, "resultInfo cannot be NULL");
    TRY(handle_check(HANDLE_GRAPH_EXEC, executable));
    TRY(handle_check(HANDLE_GRAPH, graph));
    *result = (CUgraphExecUpdateResultInfo){.result = compare((CUgraph)executable, graph)};
    if (result->result != CU_GRAPH_EXEC_UPDATE_SUCCESS)
        return fail(CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE, "The graphs have different nodes");
    const struct node *from = graph->first;
    for (struct node *to = ((CUgraph)executable)->first; to; to = to->next, from = from->next)
        node_assign(to, from);
    return CUDA_SUCCESS;
}

CUresult cuGraphExecChildGraphNodeSetParams(CUgraphExec executable, CUgraphNode handle,
                                            CUgraph child) {
    ENTER(NEEDS_CONTEXT);
    TRY(handle_check(HANDLE_GRAPH_EXEC, executable));
    TRY(handle_check(HANDLE_GRAPH, child));
    struct node *node = graph_find_copy((CUgraph)executable, handle);
    REQUIRE(node && node->type == NODE_CHILD, "The node is not a child graph node of this graph");
    REQUIRE(compare(node->child, child) == CU_GRAPH_EXEC_UPDATE_SUCCESS,
            "The graphs have different nodes");
    node_assign(node, &(struct node){.type = NODE_CHILD, .child = child});
    return CUDA_SUCCESS;
}

CUresult cuGraphExecDestroy(CUgraphExec executable) {
    ENTER(NEEDS_INIT);
    REQUIRE(executable, "hGraphExec cannot be NULL");
    TRY(handle_check(HANDLE_GRAPH_EXEC, executable));
    graph_destroy((CUgraph)executable, HANDLE_GRAPH_EXEC);
    return CUDA_SUCCESS;
}
