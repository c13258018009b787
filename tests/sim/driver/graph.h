// A graph is a list of nodes, which a launch runs in the order in which they were added.
#pragma once

#include "tests/sim/driver/handle.h"
#include "tests/sim/driver/node.h"

#include <pthread.h>

struct CUgraph_st {
    struct node *first;
    struct node *last;
    // These describe the capture that is building the graph.
    CUstream origin;
    CUstreamCaptureMode mode;
    pthread_t thread;
    cuuint64_t id;
    bool invalidated;
};

CUgraph graph_create(void);
// An executable graph is a copy of a graph under another kind of handle.
CUgraph graph_copy(CUgraph graph, enum handle_kind kind);
void graph_destroy(CUgraph graph, enum handle_kind kind);
// The node of a copied graph that stands for the original, or NULL.
struct node *graph_find_copy(CUgraph graph, CUgraphNode original);
// Adds a copy of the node.
struct node *graph_add(CUgraph graph, const struct node *node);
CUresult graph_add_allocation(CUgraph graph, size_t size, CUdeviceptr *address);
CUresult graph_add_free(CUgraph graph, CUdeviceptr address);
