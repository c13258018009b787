/* What goes with a driver call, so that a fault or a hang gets its report. */
#ifndef CUDACHECK_SHIM_INTERCEPT_ESCORT_H
#define CUDACHECK_SHIM_INTERCEPT_ESCORT_H

#include "shim/api/call.h"

/* Before the call is performed, and after. */
void escort_before(Call *call);
void escort_after(Call *call);

/* Where no option adds to a launch, the second does for it all that those two would. */
bool escort_launches_are_plain(void);
void escort_plain_launch(Call *call);

/* Reports the fault behind a sticky `status`, unless that is done. Returns whether it was new. */
bool escort_meet_fault(Call *call, uint32_t status);

#endif
