/* What follows from a graph's edges. */
#ifndef CUDACHECK_INSTRUMENT_PTX_DOMINATORS_H
#define CUDACHECK_INSTRUMENT_PTX_DOMINATORS_H

#include "instrument/ptx/block.h"

/* Sets is_reached, is_in_loop, dominator and the tree's spans. */
void ptx_find_dominators_and_loops(PtxGraph graph);

#endif
