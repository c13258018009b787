/* The kernels of each executable graph, as the driver has them. A graph that could not be followed
 * is not checked. */
#ifndef CUDACHECK_SHIM_STATE_GRAPHS_H
#define CUDACHECK_SHIM_STATE_GRAPHS_H

#include "shim/state/work.h"

/* For calls that succeeded. `node` is of the graph that it was instantiated from. */
void graphs_instantiate(uint64_t executable, uint64_t graph);
void graphs_update(uint64_t executable, uint64_t graph);
void graphs_set_kernel(uint64_t executable, uint64_t node, const Work *work);
void graphs_set_child(uint64_t executable, uint64_t node, uint64_t child);
void graphs_enable(uint64_t executable, uint64_t node, bool is_enabled);
void graphs_destroy(uint64_t executable);

/* A share of its enabled kernels, or NULL. */
WorkList *graph_kernels(uint64_t executable);

/* The same, but NULL when it was last given for this epoch and has not changed since. */
WorkList *graph_to_check(uint64_t executable, uint64_t epoch);

#endif
