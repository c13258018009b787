/* Finds who else has a claim on the driver's debugging interface, which serves one user at a time.
 */
#ifndef CUDACHECK_SHIM_DEVICE_DUMP_RIVALS_H
#define CUDACHECK_SHIM_DEVICE_DUMP_RIVALS_H

#include <stdbool.h>

#define OWN_DUMPS "the program's own core dump settings were left alone, so there is no device line"

/* A hint that names the rival, or NULL. When `cautious`, also for what might be one. */
const char *dump_rival(bool cautious);

#endif
