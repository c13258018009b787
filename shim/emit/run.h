/* The run as a whole: its start, its forks and its end. */
#ifndef CUDACHECK_SHIM_EMIT_RUN_H
#define CUDACHECK_SHIM_EMIT_RUN_H

#include "shim/emit/run_errors.h"
#include "shim/emit/run_summary.h"

#include <stdbool.h>

/* Reads the options, on the first call. Returns false when the library is to do nothing. */
bool run_start(void);

/* False in a child of vfork, which shares the library's variables with its parent. */
bool run_owns_process(void);

/* Prints what is due at the end, and returns the status to exit with. Leaks are looked for only in
 * an `orderly` exit, after the program's destructors. */
int run_finish(int status, bool orderly);

#endif
