/* Stands between the driver and stdio, to hear of device asserts and to take its core dumps; see
 * device/dump_setup.h and device/halt.h. */
#ifndef CUDACHECK_SHIM_INTERCEPT_DRIVER_FILES_H
#define CUDACHECK_SHIM_INTERCEPT_DRIVER_FILES_H

#include "shim/base/dynamic.h"

/* Does nothing to a module that is not part of the driver. */
void driver_files_attach(const Dynamic *dynamic);

#endif
