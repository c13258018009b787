/* Holds a thread for a debugger. */
#ifndef CUDACHECK_SHIM_EMIT_DEBUGGER_H
#define CUDACHECK_SHIM_EMIT_DEBUGGER_H

/* Says how to attach, and returns once a debugger has. One that is there already gets SIGTRAP. */
void debugger_wait(void);

#endif
