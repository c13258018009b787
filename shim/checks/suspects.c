#include "shim/checks/suspects.h"

#include "shim/base/heap.h"
#include "shim/base/plain_name.h"
#include "shim/checks/launch_evidence.h"
#include "shim/state/asserts.h"

#include <string.h>

enum {
    /* Each outweighs all that follow it, and any number of bytes that differ. */
    NEVER_RAN = 1 << 22,
    UNNAMED = 1 << 21,
    OTHER_SHAPE = 1 << 20,
};

typedef struct {
    Suspects *suspects;
    const Culprit *culprit;
    unsigned distance; /* of those that are held */
} Search;

static unsigned distance_to(const Culprit *culprit, const Work *work) {
    unsigned distance = work->met_fault ? NEVER_RAN : 0;
    if (!culprit)
        return distance;
    distance += work->kernel[0] ? 0 : UNNAMED;
    if (culprit->grid[0] && (memcmp(culprit->grid, work->grid, sizeof work->grid) != 0 ||
                             memcmp(culprit->block, work->block, sizeof work->block) != 0))
        distance += OTHER_SHAPE;
    for (size_t i = 0; i < culprit->argument_size && i < work->argument_size; i++)
        distance += culprit->arguments[i] != work->arguments[i];
    return distance;
}

static bool could_be(const Culprit *culprit, const Work *work) {
    return !culprit || (work->kernel && (!work->kernel[0] || !culprit->kernel[0] ||
                                         strcmp(work->kernel, culprit->kernel) == 0));
}

static Suspect *suspect_for(Suspects *suspects, const Work *work) {
    for (Suspect *suspect = suspects->items; suspect < suspects->items + suspects->count; suspect++)
        if (suspect->work->stack == work->stack && suspect->work->kernel == work->kernel &&
            suspect->work->replay == work->replay)
            return suspect;
    return NULL;
}

static bool are_alike(const Work *one, const Work *other) {
    return memcmp(one->grid, other->grid, sizeof one->grid) == 0 &&
           one->argument_size == other->argument_size &&
           (!one->argument_size ||
            memcmp(one->arguments, other->arguments, one->argument_size) == 0);
}

static bool assert_names(const Work *work) {
    const DeviceAssert *heard = assert_heard();
    return heard && work->kernel && work->kernel[0] &&
           strstr(heard->function, plain_function_name(work->kernel).text);
}

/* A launch that was repeated, or has ended well before, is less likely than one that is new. */
static bool is_likelier(const Suspect *one, const Suspect *other) {
    if (one->named != other->named)
        return one->named;
    if (one->suspicion != other->suspicion)
        return one->suspicion > other->suspicion;
    if (!one->work->kernel != !other->work->kernel)
        return one->work->kernel;
    if (one->has_passed != other->has_passed)
        return other->has_passed;
    if (one->count != other->count)
        return one->count < other->count;
    return one->work->serial < other->work->serial;
}

static void clear(Suspects *suspects) {
    for (size_t i = 0; i < suspects->count; i++)
        work_release(suspects->items[i].work);
    memset(suspects, 0, sizeof *suspects);
}

/* When the list is full, a newcomer displaces one that looks less guilty. */
static Suspect *place_for(Suspects *suspects, unsigned suspicion) {
    if (suspects->count < SUSPECT_LIMIT)
        return &suspects->items[suspects->count++];
    for (Suspect *held = suspects->items + SUSPECT_LIMIT; held-- > suspects->items;)
        if (held->suspicion < suspicion)
            return held;
    return NULL;
}

static unsigned suspicion_of(const Work *work) {
    return work->report ? UINT16_MAX : launch_suspicion(work);
}

static void add(Suspects *suspects, const Work *work) {
    unsigned suspicion = suspicion_of(work);
    Suspect *known = suspect_for(suspects, work);
    suspects->launches++;
    if (known) {
        known->count++;
        known->differ |= !are_alike(known->work, work);
    }
    Work *copy = !known || suspicion > known->suspicion ? work_copy(work) : NULL;
    Suspect *place = !copy ? NULL : known ? known : place_for(suspects, suspicion);
    if (!place) {
        work_release(copy);
        return;
    }
    work_release(place->work);
    if (!known)
        *place = (Suspect){.count = 1, .named = assert_names(work)};
    place->work = copy;
    place->suspicion = suspicion;
}

static bool consider(const Work *work, void *state) {
    Search *search = state;
    if (work->finished || !could_be(search->culprit, work))
        return true;
    unsigned distance = distance_to(search->culprit, work);
    if (distance < search->distance) {
        clear(search->suspects);
        search->distance = distance;
    }
    if (distance == search->distance)
        add(search->suspects, work);
    return true;
}

typedef struct {
    Suspects *suspects;
    WorkTest *test;
    const void *state;
} Selection;

static bool select_work(const Work *work, void *state) {
    const Selection *selection = state;
    if (!work->finished && selection->test(work, selection->state))
        add(selection->suspects, work);
    return true;
}

static bool note_passed(const Work *work, void *suspects) {
    Suspect *suspect = work->finished ? suspect_for(suspects, work) : NULL;
    if (suspect)
        suspect->has_passed = true;
    return true;
}

static void sort(Suspects *suspects) {
    for (size_t sorted = 1; sorted < suspects->count; sorted++) {
        Suspect next = suspects->items[sorted];
        size_t place = sorted;
        for (; place && is_likelier(&next, &suspects->items[place - 1]); place--)
            suspects->items[place] = suspects->items[place - 1];
        suspects->items[place] = next;
    }
}

Suspects *suspects_find(uint64_t context, const Culprit *culprit) {
    Search search = {heap_allocate(sizeof(Suspects)), culprit, UINT32_MAX};
    if (!search.suspects)
        return NULL;
    uint64_t lost = journal_visit(context, consider, &search);
    if (context && search.distance >= NEVER_RAN) {
        clear(search.suspects);
        search.distance = UINT32_MAX;
        lost = journal_visit(0, consider, &search);
    }
    /* The launch that a dump describes in full is not among those that were lost. */
    search.suspects->complete =
        (!lost && !heap_ran_out()) || (culprit && culprit->grid[0] && !search.distance);
    journal_visit(0, note_passed, search.suspects);
    sort(search.suspects);
    return search.suspects;
}

Suspects *suspects_among(uint64_t context, WorkTest *test, const void *state) {
    Selection selection = {heap_allocate(sizeof(Suspects)), test, state};
    if (!selection.suspects)
        return NULL;
    uint64_t lost = journal_visit(context, select_work, &selection);
    selection.suspects->complete = (!lost || selection.suspects->count) && !heap_ran_out();
    sort(selection.suspects);
    return selection.suspects;
}

void suspects_release(Suspects *suspects) {
    if (suspects)
        clear(suspects);
    heap_release(suspects, sizeof *suspects);
}

Phrase work_words(const Work *work) {
    if (!work->kernel)
        return phrase("%s", function_name(work->function).text);
    return work->kernel[0] ? phrase("kernel %s", plain_function_name(work->kernel).text)
                           : phrase("a kernel");
}
