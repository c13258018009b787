// A graph is a list of nodes, which a launch runs in the order in which they were added.
#pragma once

#include "tests/sim/driver/block.h"
#include "tests/sim/driver/transfer.h"

#include <pthread.h>

struct node {
    enum {
        NODE_KERNEL,
        NODE_TRANSFER,
        NODE_ALLOCATE,
        NODE_FREE
    } type;
    union {
        bool faults;
        struct transfer transfer;
        struct block block;
    };
    struct node *next;
};

struct CUgraph_st {
    struct node *first;
    struct node *last;
    // These describe the capture that is building the graph.
    CUstream origin;
    CUstreamCaptureMode mode;
    pthread_t thread;
    bool invalidated;
};

CUgraph graph_create(void);
void graph_destroy(CUgraph graph);
struct node *graph_add(CUgraph graph, struct node node);
CUresult graph_add_allocation(CUgraph graph, size_t size, CUdeviceptr *address);
CUresult graph_add_free(CUgraph graph, CUdeviceptr address);
