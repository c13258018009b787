/* Asks the driver for more than the program did, and keeps copies and memsets out of the rest. */
#ifndef CUDACHECK_SHIM_DEVICE_REDZONES_PADDING_H
#define CUDACHECK_SHIM_DEVICE_REDZONES_PADDING_H

#include "shim/device/forward.h"
#include "shim/state/allocations.h"

/* Forwards an allocation, and sets how many bytes it got beyond its size. */
uint32_t padding_allocate(Call *call, Forward *forward, uint32_t *padding);

/* Whether a copy or memset touches padding, for which the driver would have refused it. */
bool padding_is_reached(const Call *call);

/* For such a call: if it has a plain form, has the driver refuse it and give its own reason. */
bool padding_ask_for_refusal(Call *call, Forward *forward, uint32_t *status);

/* The padding of the block that the address is in, or in the padding of; else 0. */
uint32_t padding_at(uint64_t address, Allocation *block);

#endif
