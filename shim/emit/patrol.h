/* What the watching thread does. It asks the driver only what cannot disturb the program. */
#ifndef CUDACHECK_SHIM_EMIT_PATROL_H
#define CUDACHECK_SHIM_EMIT_PATROL_H

#include <stdbool.h>

/* One look for a fault that no call has returned, and for a call that has waited too long. */
void patrol(void);

/* The last look, once the work in flight has ended or has had its time. */
void patrol_to_the_end(bool in_haste, bool checks_redzones);

#endif
