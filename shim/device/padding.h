/* Asks the driver for more than the program did, and keeps that from showing. */
#ifndef CUDACHECK_SHIM_DEVICE_PADDING_H
#define CUDACHECK_SHIM_DEVICE_PADDING_H

#include "shim/device/perform.h"

/* Forwards an allocation, and sets how many bytes it got beyond its size. */
uint32_t padding_allocate(Call *call, Forward *forward, uint32_t *padding);

/* Whether a copy or memset touches padding, for which the driver would have refused it. */
bool padding_is_reached(const Call *call);

/* Forwards an OP_QUERY_POINTER or an OP_EXPORT, and answers as if there were no padding. */
uint32_t padding_query(Call *call, Forward *forward);

#endif
