/* Answers questions about addresses in the fences' space as if the blocks were plain. */
#ifndef CUDACHECK_SHIM_DEVICE_FENCES_QUERIES_H
#define CUDACHECK_SHIM_DEVICE_FENCES_QUERIES_H

#include "shim/device/forward.h"

/* These carry out the call and return its status. */
uint32_t fence_query(Call *call, Forward *forward);

/* Legacy IPC fails, with a finding that says how to leave the block unfenced. */
uint32_t fence_export(Call *call, Forward *forward);

#endif
