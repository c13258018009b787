/* Answers questions about a padded block as if it had no padding. */
#ifndef CUDACHECK_SHIM_DEVICE_REDZONES_PADDING_QUERIES_H
#define CUDACHECK_SHIM_DEVICE_REDZONES_PADDING_QUERIES_H

#include "shim/device/forward.h"

/* Forwards an OP_QUERY_POINTER or an OP_EXPORT. */
uint32_t padding_query(Call *call, Forward *forward);

#endif
