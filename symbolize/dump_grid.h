/* A launch as a GPU core dump knows it. A dump lists only the grids that still have a warp. */
#ifndef CUDACHECK_SYMBOLIZE_DUMP_GRID_H
#define CUDACHECK_SYMBOLIZE_DUMP_GRID_H

#include "symbolize/cubin.h"
#include "symbolize/dump_warps.h"

/* Whatever is unknown is zero. */
typedef struct {
    Cubin *cubin; /* the caller's to close */
    uint64_t entry;
    Dimensions size;
    Dimensions block_size;
    Bytes arguments;
} Grid;

Grid dump_grid_of(const ElfFile *dump, const Warp *warp);

/* The grid behind a multiprocessor's error, whose warp is gone. Only the cubin, and perhaps the
 * kernel, are known unless just one grid could have run that code. */
Grid dump_grid_behind(const ElfFile *dump, const Warp *error);

#endif
