/* Waits for the device that the program did not ask for. They would break a stream capture, so they
 * and captures take turns. */
#ifndef CUDACHECK_SHIM_DEVICE_OWN_WAITS_H
#define CUDACHECK_SHIM_DEVICE_OWN_WAITS_H

#include <stdbool.h>
#include <stdint.h>

/* False during a capture; otherwise it needs an own_wait_end. They nest. */
bool own_wait_begin(void);
void own_wait_end(void);

/* A capture that has been counted may begin once this returns. */
void own_waits_yield_to_capture(void);

/* Whether the current context runs out of work within `patience_ms`. False during a capture. */
bool own_wait_for_idle(unsigned patience_ms);

#endif
