/* Builds the stack of a warp, as frames of docs/json.md. Each result is the caller's to release. */
#ifndef CUDACHECK_REPORT_DEVICE_STACK_H
#define CUDACHECK_REPORT_DEVICE_STACK_H

#include <jansson.h>

#include "symbolize/dump_grid.h"

/* The folded frames of one instruction, without the real calls that led to it. */
json_t *device_frames_at(const Grid *grid, uint64_t address);

/* The folded stack of `warp` as it ran the instruction at `address`, down to the kernel. */
json_t *device_stack(const ElfFile *dump, const Grid *grid, const Warp *warp, uint64_t address);

#endif
