/* Reads a graph's kernels back from the driver, which spares following each edit and clone. */
#ifndef CUDACHECK_SHIM_STATE_GRAPH_NODES_H
#define CUDACHECK_SHIM_STATE_GRAPH_NODES_H

#include "shim/state/node_list.h"

/* Appends all that can be read, those of child graphs too, each with the site that made it. */
void graph_read_kernels(uint64_t graph, uint64_t top_node, NodeList *list);

/* True also when the driver does not say. */
bool node_is_kernel(uint64_t node);

#endif
