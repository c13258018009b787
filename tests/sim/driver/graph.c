#include "tests/sim/driver/graph.h"

#include <stdlib.h>

CUgraph graph_create(void) {
    return handle_create(HANDLE_GRAPH, sizeof(struct CUgraph_st), NULL);
}

CUgraph graph_copy(CUgraph graph, enum handle_kind kind) {
    CUgraph copy = handle_create(kind, sizeof *copy, NULL);
    for (const struct node *node = graph->first; node; node = node->next)
        graph_add(copy, node)->original = node;
    return copy;
}

void graph_destroy(CUgraph graph, enum handle_kind kind) {
    for (struct node *node; (node = graph->first);) {
        graph->first = node->next;
        node_release(node);
        free(node);
    }
    handle_destroy(kind, graph);
}

struct node *graph_find_copy(CUgraph graph, CUgraphNode original) {
    struct node *node = graph->first;
    while (node && node->original != (struct node *)original)
        node = node->next;
    return node;
}

struct node *graph_add(CUgraph graph, const struct node *node) {
    struct node *added = allocate_or_abort(sizeof *added);
    *added = node_copy(node);
    *(graph->last ? &graph->last->next : &graph->first) = added;
    graph->last = added;
    return added;
}

// The block exists from now on, so that later nodes can be checked against it.
CUresult graph_add_allocation(CUgraph graph, size_t size, CUdeviceptr *address) {
    TRY(block_allocate(BLOCK_GRAPH, size, address));
    graph_add(graph, &(struct node){.type = NODE_ALLOCATE, .block = *block_starting_at(*address)});
    return CUDA_SUCCESS;
}

static bool allocates(CUgraph graph, CUdeviceptr address) {
    for (const struct node *node = graph->first; node; node = node->next) {
        if (node->type == NODE_ALLOCATE && node->block.address == address)
            return true;
    }
    return false;
}

CUresult graph_add_free(CUgraph graph, CUdeviceptr address) {
    struct block *block = block_starting_at(address);
    REQUIRE(block && block->kind == BLOCK_GRAPH, "Pointer %#llx is not graph memory", address);
    graph_add(graph, &(struct node){.type = NODE_FREE, .block = *block});
    if (allocates(graph, address))
        block_remove(block);
    return CUDA_SUCCESS;
}

CUresult cuGraphCreate(CUgraph *graph, unsigned flags) {
    ENTER(NEEDS_INIT);
    REQUIRE(graph, "phGraph cannot be NULL");
    *graph = graph_create();
    return CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph graph) {
    ENTER(NEEDS_INIT);
    REQUIRE(graph, "hGraph cannot be NULL");
    TRY(handle_check(HANDLE_GRAPH, graph));
    graph_destroy(graph, HANDLE_GRAPH);
    return CUDA_SUCCESS;
}

CUresult cuGraphAddMemAllocNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *dependencies,
                                size_t count, CUDA_MEM_ALLOC_NODE_PARAMS *parameters) {
    ENTER(NEEDS_CONTEXT);
    REQUIRE(node && parameters && parameters->bytesize, "The node and its size must be given");
    TRY(handle_check(HANDLE_GRAPH, graph));
    TRY(graph_add_allocation(graph, parameters->bytesize, &parameters->dptr));
    *node = (CUgraphNode)graph->last;
    return CUDA_SUCCESS;
}

CUresult cuGraphAddMemFreeNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *dependencies,
                               size_t count, CUdeviceptr address) {
    ENTER(NEEDS_CONTEXT);
    REQUIRE(node, "phGraphNode cannot be NULL");
    TRY(handle_check(HANDLE_GRAPH, graph));
    TRY(graph_add_free(graph, address));
    *node = (CUgraphNode)graph->last;
    return CUDA_SUCCESS;
}

CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode *nodes, size_t *count) {
    ENTER(NEEDS_INIT);
    REQUIRE(graph && count, "hGraph and numNodes cannot be NULL");
    TRY(handle_check(HANDLE_GRAPH, graph));
    size_t found = 0;
    for (struct node *node = graph->first; node && !(nodes && found == *count); node = node->next) {
        if (nodes)
            nodes[found] = (CUgraphNode)node;
        found++;
    }
    *count = found;
    return CUDA_SUCCESS;
}

static bool remove_node(CUgraph graph, struct node *node) {
    struct node *previous = NULL;
    struct node **link = &graph->first;
    for (; *link && *link != node; link = &previous->next)
        previous = *link;
    if (!*link)
        return false;
    *link = node->next;
    if (graph->last == node)
        graph->last = previous;
    node_release(node);
    free(node);
    return true;
}

CUresult cuGraphDestroyNode(CUgraphNode node) {
    ENTER(NEEDS_INIT);
    for (CUgraph graph = NULL; (graph = handle_next(HANDLE_GRAPH, graph));) {
        if (remove_node(graph, (struct node *)node))
            return CUDA_SUCCESS;
    }
    return fail(CUDA_ERROR_INVALID_VALUE, "The node is in no graph");
}
