/* Stands in front of the program's signal actions. The program still sets and reads its own, as if
 * the library's handlers were not there. */
#ifndef CUDACHECK_SHIM_INTERCEPT_SIGNALS_H
#define CUDACHECK_SHIM_INTERCEPT_SIGNALS_H

#include <signal.h>

typedef void SignalHandler(int number, siginfo_t *info, void *context);

/* Finds libc's functions, which a signal handler could not do. */
void signals_prepare(void);

/* From now on `handler` gets the signal first, unless it is ignored. */
void signal_watch(int number, SignalHandler *handler);

/* Lets a fault be reported before a signal with no handler ends the process. */
void signals_watch_endings(void);

/* NULL for the default action. */
SignalHandler *signal_program_handler(int number);

/* Gives the signal its default action for good. */
void signal_step_aside(int number);

#endif
