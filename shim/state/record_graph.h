/* Keeps the graphs in step with the driver's calls. */
#ifndef CUDACHECK_SHIM_STATE_RECORD_GRAPH_H
#define CUDACHECK_SHIM_STATE_RECORD_GRAPH_H

#include "shim/api/call.h"

/* For a call that succeeded. */
void record_graph_edit(Call *call);

/* After the capture has been taken off the list, whether or not it gave a graph. */
void record_captured_graph(const Call *call);

#endif
