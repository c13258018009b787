/* Programs choose grids and algorithms by what the driver says of a kernel, so a rewritten one must
 * seem to be the original. CUB takes the architecture of its PTX for that of its tuning. */
#ifndef CUDACHECK_SHIM_DEVICE_SWAP_NATIVE_ANSWERS_H
#define CUDACHECK_SHIM_DEVICE_SWAP_NATIVE_ANSWERS_H

#include "shim/device/forward.h"

/* Forwards a query of an attribute or of occupancy, and corrects its answer. */
uint32_t answer_natively(Call *call, Forward *forward);

#endif
