/* Finds an announced block its place among the nested trees, and clears that place. */
#ifndef CUDACHECK_SHIM_STATE_POOL_PLACING_H
#define CUDACHECK_SHIM_STATE_POOL_PLACING_H

#include "shim/state/pool_tree.h"

/* As pool_blocks_add, for one that is not empty and whose pool is open. Hold LOCK_POOLS. */
bool pool_block_place(PoolBlock *block);

#endif
