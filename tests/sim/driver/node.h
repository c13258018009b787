// One piece of work for the GPU, in a graph or on a stream.
#pragma once

#include "tests/sim/driver/block.h"
#include "tests/sim/driver/module.h"
#include "tests/sim/driver/transfer.h"

struct launch {
    struct kernel *kernel;
    unsigned grid[3], block[3];
    unsigned shared_memory;
    char *arguments; // owned by the node
    size_t size;
};

// It has a function, or a callback that is also told the stream and its status.
struct host_call {
    CUhostFn function;
    CUstreamCallback callback;
    CUstream stream;
    void *data;
};

struct node {
    enum {
        NODE_EMPTY,
        NODE_KERNEL,
        NODE_TRANSFER,
        NODE_ALLOCATE,
        NODE_FREE,
        NODE_HOST,
        NODE_CHILD,
        NODE_WAIT,
        NODE_TIMESTAMP, // the record of an event with timing
    } type;
    union {
        struct launch launch;
        struct transfer transfer;
        struct block block;
        struct host_call host;
        CUgraph child;   // owned by the node
        uint64_t ticket; // of the work that it waits for
    };
    bool disabled;
    const struct node *original; // in the graph that this one's was copied from
    void **pointers;             // to each argument, once someone has asked for them
    struct node *next;
};

// The copy owns what the node owns, anew, and is in no list.
struct node node_copy(const struct node *node);
// Changes what a node does, but not its place, nor whether it is enabled.
void node_assign(struct node *node, const struct node *other);
void node_release(struct node *node);

// Checks a launch and copies its arguments, from either form. On success, release the node.
CUresult node_for_launch(struct node *node, const CUlaunchConfig *config, const void *function,
                         void **arguments, void **extra);
