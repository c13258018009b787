/* The control-flow graph of a function's body. It lives in the module's arena, and describes the
 * body as it was; inserting statements leaves `first` and `last` valid. */
#ifndef CUDACHECK_INSTRUMENT_PTX_CFG_H
#define CUDACHECK_INSTRUMENT_PTX_CFG_H

#include "instrument/ptx/block.h"

PtxGraph ptx_graph(PtxFunction *function);

/* A block dominates itself. One that is not reached has no part in any other such pair. */
bool ptx_dominates(const PtxBlock *first, const PtxBlock *second);

#endif
