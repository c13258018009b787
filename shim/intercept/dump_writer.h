/* The driver loads libcudadebugger to write a core dump. That library does not expect the process
 * to run on meanwhile, so the program must be kept out of its way. */
#ifndef CUDACHECK_SHIM_INTERCEPT_DUMP_WRITER_H
#define CUDACHECK_SHIM_INTERCEPT_DUMP_WRITER_H

#include "shim/base/dynamic.h"

bool is_dump_writer(const Dynamic *dynamic);

/* Call for each module as it loads. */
void dump_writer_attach(const Dynamic *dynamic);

/* What the driver gets for dlopen. It jumps to the real one, so the driver's RPATH still counts. */
void drivers_dlopen(void);
void *route_drivers_dlopen(void **arguments);

#endif
