/* Carries out a call: the one place where the library does anything other than what was asked. */
#ifndef CUDACHECK_SHIM_DEVICE_PERFORM_H
#define CUDACHECK_SHIM_DEVICE_PERFORM_H

#include "shim/device/forward.h"

/* Sets the call's status and brings the tables up to date. */
void perform(Call *call, Forward *forward);

/* The last part of that, for a call that touches no table and has been forwarded as it was. */
void perform_finish(Call *call, Forward *forward);

#endif
