/* Chooses which of an area's zones to check. Call with LOCK_REDZONES held. */
#ifndef CUDACHECK_SHIM_DEVICE_REDZONES_SWEEPS_H
#define CUDACHECK_SHIM_DEVICE_REDZONES_SWEEPS_H

#include "shim/device/redzones/zones.h"

/* Whether it is painted, and a launch may have written there since it was last seen intact. */
bool zone_is_due(const Zone *zone);

/* One batch: those that the launches since the last were given, then the longest unchecked. False
 * when none was due. */
bool sweep_some(Area *area);

void sweep_all(Area *area);

/* `insists` is for a free that has waited for the device. */
void sweep_one(Zone *zone, bool insists);

#endif
