/* Runs a program as a child, as if there were no parent in between. Fit for process 1. */
#ifndef CUDACHECK_CLI_SUPERVISE_H
#define CUDACHECK_CLI_SUPERVISE_H

/* Passes signals on and reaps orphans until the program ends. Returns its exit status, or dies of
 * the signal that it died of. */
int supervise(char *const *command);

#endif
