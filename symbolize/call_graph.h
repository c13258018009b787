/* Finds the kernels that lead to a device function, when no backtrace is left to tell. */
#ifndef CUDACHECK_SYMBOLIZE_CALL_GRAPH_H
#define CUDACHECK_SYMBOLIZE_CALL_GRAPH_H

#include "symbolize/symbols.h"

/* The loaded kernels of `cubin` that hold `address` or call the function that does, at any depth.
 * When none does, it was called through a pointer, and they are all returned. Sorted; the caller
 * frees them. */
Spans call_graph_kernels(const ElfFile *cubin, const Symbols *symbols, uint64_t address);

#endif
