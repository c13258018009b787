/* Turns an address on the GPU into its function and file:line, from a cubin that the driver has
 * relocated. Debug information is read when it is first needed. */
#ifndef CUDACHECK_SYMBOLIZE_CUBIN_H
#define CUDACHECK_SYMBOLIZE_CUBIN_H

#include "symbolize/bytes.h"
#include "symbolize/spans.h"
#include "symbolize/symbolize.h"

typedef struct Cubin Cubin;

/* NULL unless `image`, which is copied, is ELF with code in it. cubin_close accepts NULL. */
Cubin *cubin_open(Bytes image);
void cubin_close(Cubin *cubin);

/* Where the function that holds `address` starts, or 0. */
uint64_t cubin_function_start(const Cubin *cubin, uint64_t address);

/* Its symbol, or NULL. */
const char *cubin_symbol(const Cubin *cubin, uint64_t address);

/* The loaded kernels that may run the code at `address`, sorted. The caller frees them. */
Spans cubin_kernels_reaching(const Cubin *cubin, uint64_t address);

/* Whether the instruction there waits for the other warps of its block. Volta and later. */
bool cubin_is_barrier(const Cubin *cubin, uint64_t address);

bool cubin_has_line(Cubin *cubin, uint64_t address);

/* The strings of `frame` last only for the call. */
typedef void FrameVisitor(void *context, const SourceFrame *frame, bool inlined);

/* Visits the frames at `address`, innermost first; none when it is not in the cubin. */
void cubin_symbolize(Cubin *cubin, uint64_t address, FrameVisitor *visit, void *context);

#endif
