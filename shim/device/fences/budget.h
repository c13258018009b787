/* Bounds the device memory that fences waste, so that little is taken from the program. */
#ifndef CUDACHECK_SHIM_DEVICE_FENCES_BUDGET_H
#define CUDACHECK_SHIM_DEVICE_FENCES_BUDGET_H

#include "shim/device/fences/fences.h"

/* Counts the block's waste, if its device, which is current, can spare it. Returns a status. */
uint32_t budget_charge(const Fence *fence);
void budget_refund(const Fence *fence);

/* Says, once in a run, that a block of this size and perhaps later ones go without a fence. */
void budget_announce_shortage(uint64_t size);

/* Says, once in a run, that an allocation on the current device failed only because of fences. */
void budget_explain_failure(uint64_t size);

#endif
