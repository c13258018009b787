#include "shim/device/deep/stations.h"

#include "shim/api/driver.h"
#include "shim/base/clock.h"
#include "shim/base/heap.h"
#include "shim/base/lock.h"
#include "shim/device/fences/space.h"
#include "shim/device/fences/vmm.h"
#include "shim/state/contexts.h"

enum {
    VISIT_PATIENCE_MS = 1000
};

static Station *_Atomic first;
static Turn list_turn;
static _Thread_local Station *ending;

Station *stations_first(void) {
    return first;
}

Station *station_find(uint64_t context) {
    Station *station = first;
    while (station && station->context != context)
        station = station->next;
    return station;
}

static int device_of(uint64_t context) {
    ContextEntry entry;
    if (!context_enter(context, &entry))
        return -1;
    int device = driver_current_device();
    context_leave(&entry);
    return device;
}

static Station *add(uint64_t context, int device) {
    Station *station = heap_allocate(sizeof *station);
    if (!station)
        return NULL;
    station->context = context;
    station->device = device;
    station->lane = (Lane){.context = context, .is_quiet = true};
    station->linked = (Map)MAP_OF(Linking);
    station->hints.streams = (Map)MAP_OF(bool);
    station->hints.listings = (TimeShare){.parts = 10, .allowance = 20 * MILLISECOND};
    station->next = first;
    first = station;
    return station;
}

Station *station_open(uint64_t context) {
    Station *station = station_find(context);
    int device = station || !context ? -1 : device_of(context);
    if (device < 0 || !turn_take(&list_turn))
        return station;
    station = station_find(context);
    station = station ? station : add(context, device);
    turn_end(&list_turn);
    return station;
}

bool station_begin_visit(Station *station) {
    station->visitors++;
    if (!station->endings)
        return true;
    station->visitors--;
    return false;
}

void station_end_visit(Station *station) {
    station->visitors--;
}

bool station_is_ended_by(const Station *station, const Call *call) {
    return teardown_aims_at(call, station->context, station->device) && teardown_is_last_use(call);
}

static bool visit_is_over(void) {
    return !ending->visitors;
}

bool stations_begin_teardown(const Call *call) {
    ending = first;
    while (ending && !station_is_ended_by(ending, call))
        ending = ending->next;
    if (!ending)
        return false;
    ending->endings++;
    wait_until(visit_is_over, VISIT_PATIENCE_MS);
    return true;
}

static void unlist(Station *station) {
    while (!turn_take(&list_turn))
        continue;
    Station *_Atomic *link = &first;
    while (*link && *link != station)
        link = &(*link)->next;
    if (*link)
        *link = station->next;
    turn_end(&list_turn);
}

static void release_memory(Station *station) {
    if (!turn_take(&station->lane_turn))
        return;
    for (Mapping *mapping; (mapping = station->mappings);) {
        station->mappings = mapping->next;
        if (vmm_unmap(mapping->start, mapping->length))
            space_return(mapping->start);
        heap_release(mapping, sizeof *mapping);
    }
    lane_release(&station->lane);
    station->lane = (Lane){.broken = true};
    turn_end(&station->lane_turn);
}

static void close_station(Station *station) {
    station->endings++;
    unlist(station);
    lock_take(LOCK_DEEP);
    map_clear(&station->linked);
    map_clear(&station->hints.streams);
    heap_release(station->hints.newest, sizeof(DeepHints));
    station->hints.newest = NULL;
    lock_drop(LOCK_DEEP);
}

/* A detach does not say whether the context has gone, so what kernels may use is left in place. */
void stations_finish_teardown(const Call *call) {
    bool has_ended = first && teardown_happened(call);
    bool may_have = call->operation->kind == OP_DETACH_CONTEXT && call->status == STATUS_SUCCESS;
    for (Station *station = first; station && (has_ended || may_have); station = station->next) {
        if (!teardown_aims_at(call, station->context, station->device))
            continue;
        close_station(station);
        if (has_ended)
            release_memory(station);
    }
    if (ending)
        ending->endings--;
    ending = NULL;
}

void stations_forget(void) {
    first = NULL;
    turn_end(&list_turn);
}
