/* Picks the line that a hung grid is stuck in. */
#ifndef CUDACHECK_REPORT_STUCK_H
#define CUDACHECK_REPORT_STUCK_H

#include "symbolize/dump_grid.h"

typedef struct {
    const Warp *warp; /* the first that is there; NULL when memory ran out */
    uint64_t address;
    size_t warp_count;
    bool is_at_barrier;
} Stuck;

/* The line, or without lines the function, with most of the grid's warps. Warps at a barrier wait
 * for some other warp, so they count only when there is no other. */
Stuck stuck_find(const Grid *grid, const Warp *warps, size_t count);

#endif
