/* Ends a dump that takes too long.
 *
 * The writer reads the GPU with tens of thousands of requests a second, each behind a lock that all
 * processes share, so on a busy machine it may never finish. Meanwhile the program's wait spins
 * inside the driver. When one request fails, the writer gives up and the wait gets its error. */
#ifndef CUDACHECK_SHIM_INTERCEPT_DUMP_DEADLINE_H
#define CUDACHECK_SHIM_INTERCEPT_DUMP_DEADLINE_H

#include "shim/base/dynamic.h"

/* The writer's threads make their requests through the driver. */
void dump_deadline_attach_driver(const Dynamic *driver);
void dump_deadline_attach_writer(const Dynamic *writer);

#endif
