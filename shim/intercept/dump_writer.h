/* The driver loads libcudadebugger to write a core dump. That library was made for a process that
 * is stopped or about to abort, so one that runs on must be kept out of its way. */
#ifndef CUDACHECK_SHIM_INTERCEPT_DUMP_WRITER_H
#define CUDACHECK_SHIM_INTERCEPT_DUMP_WRITER_H

#include "shim/base/dynamic.h"

bool is_dump_writer(const Dynamic *dynamic);

/* Call for each module as it loads, with no lock held. */
void dump_writer_attach(const Dynamic *dynamic);

#endif
