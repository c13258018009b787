#include "report/stuck.h"

#include <stdlib.h>

#include "report/device_stack.h"
#include "report/fingerprint.h"

enum {
    INSTRUCTION_BYTES = 16,
    /* More than a GPU holds at once. */
    WARPS_MAX = 1 << 14,
};

typedef struct {
    Stuck stuck;
    uint64_t place;
} Sighting;

static int order(uint64_t a, uint64_t b) {
    return (a > b) - (a < b);
}

static int compare_sightings(const void *left, const void *right) {
    const Sighting *a = left;
    const Sighting *b = right;
    if (a->place != b->place)
        return order(a->place, b->place);
    if (a->stuck.is_at_barrier != b->stuck.is_at_barrier)
        return order(a->stuck.is_at_barrier, b->stuck.is_at_barrier);
    return order((uintptr_t)a->stuck.warp, (uintptr_t)b->stuck.warp);
}

/* A warp that waits at a barrier, or for a call into the driver, has its PC just past it. */
static Sighting sight(const Grid *grid, const Warp *warp) {
    bool is_at_barrier = cubin_is_barrier(grid->cubin, warp->pc - INSTRUCTION_BYTES);
    uint64_t address =
        is_at_barrier || warp->is_in_driver ? warp->pc - INSTRUCTION_BYTES : warp->pc;
    return (Sighting){{warp, address, 1, is_at_barrier}, address};
}

static void replace_addresses_by_lines(const Grid *grid, Sighting *sightings, size_t count) {
    qsort(sightings, count, sizeof *sightings, compare_sightings);
    for (size_t i = 0; i < count; i++) {
        if (i && sightings[i].stuck.address == sightings[i - 1].stuck.address) {
            sightings[i].place = sightings[i - 1].place;
            continue;
        }
        json_t *frames = device_frames_at(grid, sightings[i].stuck.address);
        sightings[i].place = fingerprint_of_device_frame(json_array_get(frames, 0));
        json_decref(frames);
    }
    qsort(sightings, count, sizeof *sightings, compare_sightings);
}

static bool is_better(const Stuck *stuck, const Stuck *best) {
    if (!best->warp || stuck->is_at_barrier != best->is_at_barrier)
        return !best->warp || best->is_at_barrier;
    if (stuck->warp_count != best->warp_count)
        return stuck->warp_count > best->warp_count;
    return stuck->warp < best->warp;
}

Stuck stuck_find(const Grid *grid, const Warp *warps, size_t count) {
    count = count < WARPS_MAX ? count : WARPS_MAX;
    Stuck best = {0};
    Sighting *sightings = calloc(count, sizeof *sightings);
    if (!sightings)
        return best;
    for (size_t i = 0; i < count; i++)
        sightings[i] = sight(grid, &warps[i]);
    replace_addresses_by_lines(grid, sightings, count);
    Sighting *first = sightings;
    for (Sighting *next = first; next < sightings + count; next++) {
        if (next->place != first->place || next->stuck.is_at_barrier != first->stuck.is_at_barrier)
            first = next;
        first->stuck.warp_count = (size_t)(next - first) + 1;
        if (is_better(&first->stuck, &best))
            best = first->stuck;
    }
    free(sightings);
    return best;
}
