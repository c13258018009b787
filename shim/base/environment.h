/* The environment as it was at the start, which the program may since have cleared or overwritten.
 */
#ifndef CUDACHECK_SHIM_BASE_ENVIRONMENT_H
#define CUDACHECK_SHIM_BASE_ENVIRONMENT_H

/* Call once, before the others. */
void environment_keep(void);

/* Without LD_PRELOAD and LD_AUDIT, and empty if there was no memory for it. */
char *const *environment_for_helper(void);

/* NULL when the variable was not set. */
const char *environment_value(const char *name);

#endif
