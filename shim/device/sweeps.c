#include "shim/device/sweeps.h"

#include "shim/device/paintwork.h"
#include "shim/state/journal.h"

/* Some room in each batch is kept for the zones that are reached only through other memory. */
enum {
    GIVEN_LIMIT = BATCH_LIMIT * 3 / 4,
    OTHERS_LIMIT = BATCH_LIMIT - GIVEN_LIMIT,
    RECENT_SERIALS = 128,
    LOOKUP_LIMIT = 1024
};

typedef struct {
    Area *area;
    Batch batch;
    uint64_t ended; /* all launches up to this one have */
    size_t lookups_left;
} Survey;

bool zone_is_due(const Zone *zone) {
    return zone->state == ZONE_PAINTED && zone->since < journal_last_launch();
}

static void add_given(Survey *survey, const Work *work) {
    for (size_t offset = 0;
         offset < work->argument_size && survey->lookups_left && survey->batch.count < GIVEN_LIMIT;
         offset += sizeof(uint64_t)) {
        survey->lookups_left--;
        Allocation block;
        Zone *zone =
            allocation_containing(work_word(work, offset), &block) ? zone_of(&block) : NULL;
        if (zone && zone->area == survey->area && zone_is_due(zone))
            batch_add(&survey->batch, zone);
    }
}

static bool survey_work(const Work *work, void *state) {
    Survey *survey = state;
    if (!work->kernel)
        return true;
    if (!work->finished && work->serial <= survey->ended)
        survey->ended = work->serial - 1;
    if (work->serial > survey->area->swept && work->serial + RECENT_SERIALS > journal_last_launch())
        add_given(survey, work);
    return true;
}

/* A kernel that is still running may yet write to a zone that is seen intact. */
static void take_survey(Survey *survey, bool looks_for_given) {
    survey->ended = journal_last_launch();
    survey->lookups_left = looks_for_given ? LOOKUP_LIMIT : 0;
    if (looks_for_given || journal_has_unfinished())
        journal_visit(0, survey_work, survey);
}

bool sweep_some(Area *area) {
    Survey survey = {.area = area};
    paintwork_catch_up(area, false);
    Zone *oldest = area->lists[ZONE_PAINTED].first;
    if (!oldest || !zone_is_due(oldest))
        return false;
    take_survey(&survey, area->lists[ZONE_PAINTED].count > OTHERS_LIMIT);
    size_t others = 0;
    for (Zone *zone = oldest; zone && zone_is_due(zone) && others++ < OTHERS_LIMIT;
         zone = zone->next)
        batch_add(&survey.batch, zone);
    if (paintwork_inspect(&survey.batch, survey.ended, false))
        area->swept = survey.ended;
    return true;
}

/* Each zone that has been dealt with leaves the front of the list. */
void sweep_all(Area *area) {
    Survey survey = {.area = area};
    paintwork_catch_up(area, true);
    take_survey(&survey, false);
    for (size_t left = area->lists[ZONE_PAINTED].count; left && area->lists[ZONE_PAINTED].first;) {
        Batch batch = {.count = 0};
        for (Zone *zone = area->lists[ZONE_PAINTED].first, *next; zone && left; zone = next) {
            next = zone->next;
            if (!zone_is_due(zone))
                zone_move(zone, ZONE_PAINTED);
            else if (!batch_add(&batch, zone))
                break;
            left--;
        }
        if (!paintwork_inspect(&batch, survey.ended, true))
            return;
    }
}

void sweep_one(Zone *zone, bool insists) {
    Batch batch = {.count = 0};
    paintwork_catch_up(zone->area, insists);
    if (zone_is_due(zone) && batch_add(&batch, zone))
        paintwork_inspect(&batch, 0, insists);
}
