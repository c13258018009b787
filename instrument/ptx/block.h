/* The blocks of a control-flow graph; see cfg.h. */
#ifndef CUDACHECK_INSTRUMENT_PTX_BLOCK_H
#define CUDACHECK_INSTRUMENT_PTX_BLOCK_H

#include "instrument/ptx/ptx.h"

/* Begins after the body's opening brace, at a label that is branched to, or after bra, brx, ret,
 * exit or trap. The last one ends with the closing brace, and may hold nothing else. */
typedef struct PtxBlock PtxBlock;
struct PtxBlock {
    size_t index;
    PtxStatement *first, *last;
    PtxBlock **successors, **predecessors;
    size_t successor_count, predecessor_count;
    PtxBlock *dominator; /* the nearest; NULL for the entry, and for a block that is not reached */
    bool is_reached;
    bool may_leave; /* it ends in ret, exit or trap, guarded or not, or at the body's end */
    bool is_in_loop;
    size_t tree_first, tree_size; /* it and those it dominates, as a span of some numbering */
};

typedef struct {
    PtxBlock *blocks; /* in the order of the text, so the entry is first */
    size_t count;
} PtxGraph;

#endif
