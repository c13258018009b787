/* The warps in a GPU core dump, and what each was doing. */
#ifndef CUDACHECK_SYMBOLIZE_DUMP_WARPS_H
#define CUDACHECK_SYMBOLIZE_DUMP_WARPS_H

#include "symbolize/dump_table.h"

typedef struct {
    size_t device;
    uint64_t grid; /* its id on that device */
    DumpRow multiprocessor;
    DumpRow lane; /* the one that speaks for the warp; none if all have exited */
    Dimensions block;
    Dimensions thread;  /* of that lane */
    uint64_t pc;        /* of that lane, which may have moved on since an error */
    uint64_t error_pc;  /* 0 when there is none */
    uint32_t exception; /* the debugger's number for it; 0 for none */
    bool is_trapped;    /* stopped at a trap or breakpoint instruction */
    bool is_in_driver; /* in printf or the like, whose frames are hidden; `pc` is just past the call
                        */
} Warp;

typedef struct {
    Warp *items;
    size_t count;
    size_t capacity;
} Warps;

/* Ordered by device, grid, block and thread. The caller frees the items. */
Warps dump_warps(const ElfFile *dump);

bool warps_share_grid(const Warp *warp, const Warp *other);

/* From driver 555, a multiprocessor records an error even if its warp has exited. This is the first
 * with an address, as a warp with only `multiprocessor`, `error_pc` and `exception`; or zeros. */
Warp dump_multiprocessor_error(const ElfFile *dump);

/* Writes the return addresses of the warp's lane, innermost first, and returns how many. */
size_t dump_backtrace(const ElfFile *dump, const Warp *warp, uint64_t *addresses, size_t capacity);

#endif
