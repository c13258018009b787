/* Where each kernel of a graph was captured or added. A capture does not say which node a launch
 * became, and a clone has nodes of its own, so they are matched by kernel, shape and arguments. The
 * newest SITE_LIMIT or more are kept. */
#ifndef CUDACHECK_SHIM_STATE_GRAPH_SITES_H
#define CUDACHECK_SHIM_STATE_GRAPH_SITES_H

#include "shim/state/node_list.h"

enum {
    SITE_LIMIT = 65536
};

/* These take the work's stack, context and newest block. */
void sites_add_captured(const Work *work);
void sites_add_node(uint64_t node, const Work *work);

/* Gives each node those, and ties them to it. */
void sites_assign(NodeList *list);

/* After sites_assign for the nodes of a capture; `is_last` when no other is in progress. */
void sites_end_capture(const NodeList *captured, bool is_last);

#endif
