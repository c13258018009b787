/* Keeps a wait from succeeding ahead of a fault.
 *
 * While dumps are on, a kernel whose last act is a stray store ends well, and the driver learns of
 * the fault some 70 ms later. But from the store on, the GPU holds back any event that is timed. So
 * one is recorded between a launch and whatever can tell the program that the launch has ended. */
#ifndef CUDACHECK_SHIM_DEVICE_BARRIERS_H
#define CUDACHECK_SHIM_DEVICE_BARRIERS_H

#include "shim/api/call.h"

/* Around each driver call. The second returns the status that the program is to get. */
void barrier_before(const Call *call);
uint32_t barrier_after(const Call *call, uint32_t status);

/* All that a kernel's launch needs of those, once it has succeeded. */
void barrier_note_launch(void);

#endif
