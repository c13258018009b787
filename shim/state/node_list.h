/* A graph's kernel nodes, in a list that grows. Start from zeros. */
#ifndef CUDACHECK_SHIM_STATE_NODE_LIST_H
#define CUDACHECK_SHIM_STATE_NODE_LIST_H

#include "shim/state/work.h"

typedef struct {
    uint64_t handle;
    uint64_t top_node; /* the outermost child graph node that holds it, or 0 */
    Work *work;
    bool is_disabled;
} Node;

typedef struct {
    Node *nodes;
    size_t count, capacity;
} NodeList;

/* For one more. False when memory has run out. */
bool node_list_make_room(NodeList *list);

void node_list_release(NodeList *list);

#endif
