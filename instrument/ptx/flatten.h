/* Takes the inner scopes out of a function's body. */
#ifndef CUDACHECK_INSTRUMENT_PTX_FLATTEN_H
#define CUDACHECK_INSTRUMENT_PTX_FLATTEN_H

#include "instrument/ptx/ptx.h"

/* Moves the registers, variables and labels of inner scopes to the body's own, renamed if need be,
 * so that a name means one thing throughout. Their declarations are then no longer statements.
 * Braces stay only around .param declarations, for a call. What is inserted later is flattened too.
 */
void ptx_flatten(PtxFunction *function);

/* The same for the statements between the two, whose braces must pair. */
void ptx_flatten_between(PtxFunction *function, PtxStatement *after, const PtxStatement *before);

#endif
