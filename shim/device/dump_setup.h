/* Has the driver write a core dump when a kernel faults.
 *
 * It is given a path that cannot be opened, and intercept/driver_files.c takes the bytes. A driver
 * that writes in another way gives no dump, and hides no fault. */
#ifndef CUDACHECK_SHIM_DEVICE_DUMP_SETUP_H
#define CUDACHECK_SHIM_DEVICE_DUMP_SETUP_H

#include "shim/api/call.h"

#define DUMP_PATH "/dev/null/cudacheck"

/* Whether the options and the environment allow dumps. */
bool dumps_are_wanted(void);

/* Call after each cuInit that succeeds. */
void dumps_turn_on(void);
bool dumps_are_on(void);

/* Puts the driver's settings back, if the call is about the program's own dumps. */
void dumps_yield_to(const Call *call);

/* Why a fault came with no device line, and what to try. */
const char *dumps_excuse(void);
void dumps_excuse_slowness(void);

/* Asks for a dump of the running kernels, which ends them. False when that cannot be done. */
bool dumps_trigger(void);

/* Removes the pipe that dumps_trigger uses. Safe in a signal handler. */
void dumps_clean_up(void);

#endif
