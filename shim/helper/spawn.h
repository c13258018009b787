/* Starts a process that the program cannot notice: no SIGCHLD, no child for wait to return, no fork
 * handlers, and no copy of the address space. */
#ifndef CUDACHECK_SHIM_HELPER_SPAWN_H
#define CUDACHECK_SHIM_HELPER_SPAWN_H

#include <sys/types.h>

/* Runs `arguments[0]` with `channel`, a descriptor above 2, as its standard input and output, and
 * with environment_for_helper. Returns 0 or an errno. */
int spawn_unseen(char *const *arguments, int channel, pid_t *process);

#endif
