/* The statuses after which a context is lost, and every later call fails with them. */
#ifndef CUDACHECK_SHIM_API_FAULT_STATUSES_H
#define CUDACHECK_SHIM_API_FAULT_STATUSES_H

#include <stdbool.h>
#include <stdint.h>

bool status_is_sticky(uint32_t status);
bool status_blames_hardware(uint32_t status);

/* What happened, as a clause; NULL for any other status. */
const char *fault_words(uint32_t status);

#endif
