/* Paints zones and reads them back. Call with LOCK_REDZONES held. */
#ifndef CUDACHECK_SHIM_DEVICE_REDZONES_PAINTWORK_H
#define CUDACHECK_SHIM_DEVICE_REDZONES_PAINTWORK_H

#include "shim/device/redzones/zones.h"

enum {
    BATCH_LIMIT = 128
};

/* Painted zones of one area, to be read together. */
typedef struct {
    Zone *zones[BATCH_LIMIT];
    size_t count;
    uint64_t bytes;
} Batch;

/* False when it is full. Takes a zone only once. */
bool batch_add(Batch *batch, Zone *zone);

/* Paints what is unpainted, as far as the lane lets it. */
void paintwork_apply(Area *area);

/* Counts as painted what has been since a wait gave up on it. False while the lane is busy. */
bool paintwork_catch_up(Area *area, bool insists);

/* Reports and retires the damaged. The others go last, cleared of the launches up to `ended`. False
 * when they could not be read. */
bool paintwork_inspect(const Batch *batch, uint64_t ended, bool insists);

#endif
