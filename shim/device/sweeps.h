/* Chooses which of an area's zones to check. Call with LOCK_REDZONES held. */
#ifndef CUDACHECK_SHIM_DEVICE_SWEEPS_H
#define CUDACHECK_SHIM_DEVICE_SWEEPS_H

#include "shim/device/zones.h"

/* Whether it is painted, and a launch may have written there since it was last seen intact. */
bool zone_is_due(const Zone *zone);

/* One batch: those that the launches since the last were given, then the longest unchecked. False
 * when none was due. */
bool sweep_some(Area *area);

void sweep_all(Area *area);
void sweep_one(Zone *zone, bool insists);

#endif
