#include "shim/device/redzones/sweeps.h"

#include "shim/device/redzones/paintwork.h"
#include "shim/state/journal.h"
#include "shim/state/pool_lookup.h"

/* Some room in each batch is kept for the zones that are reached only through other memory. */
enum {
    GIVEN_LIMIT = 24,
    OTHERS_LIMIT = 8,
    RECENT_SERIALS = 128,
    LOOKUP_LIMIT = 1024
};

typedef struct {
    Area *area;
    Batch batch;
    uint64_t ended;  /* all launches up to this one have */
    uint64_t recent; /* the buffers of the launches after this one come first */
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
        uint64_t word = work_word(work, offset);
        Zone *zone = pool_block_containing(word, &block) ? zone_of(&block) : NULL;
        if (!zone && allocation_containing(word, &block))
            zone = zone_of(&block);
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
    if (work->serial > survey->recent)
        add_given(survey, work);
    return true;
}

/* A kernel that is still running may yet write to a zone that is seen intact. */
static void take_survey(Survey *survey, bool looks_for_given) {
    survey->ended = journal_last_launch();
    survey->lookups_left = looks_for_given ? LOOKUP_LIMIT : 0;
    survey->recent = survey->ended > RECENT_SERIALS ? survey->ended - RECENT_SERIALS : 0;
    if (survey->recent < survey->area->swept)
        survey->recent = survey->area->swept;
    if (looks_for_given || journal_has_unfinished())
        journal_visit_recent(survey->recent, survey_work, survey);
}

static void add_longest_unchecked(Survey *survey, size_t count) {
    for (Zone *zone = survey->area->lists[ZONE_PAINTED].first; zone && zone_is_due(zone) && count--;
         zone = zone->next)
        batch_add(&survey->batch, zone);
}

bool sweep_some(Area *area) {
    Survey survey = {.area = area};
    Zone *oldest = paintwork_catch_up(area, false) ? area->lists[ZONE_PAINTED].first : NULL;
    if (!oldest || !zone_is_due(oldest))
        return false;
    take_survey(&survey, area->lists[ZONE_PAINTED].count > OTHERS_LIMIT);
    add_longest_unchecked(&survey, OTHERS_LIMIT);
    if (paintwork_inspect(&survey.batch, survey.ended, false))
        area->swept = survey.ended;
    return true;
}

/* Each zone that has been dealt with leaves the front of the list. */
void sweep_all(Area *area) {
    Survey survey = {.area = area};
    if (!paintwork_catch_up(area, true))
        return;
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

/* A program often frees all that it has in a row. The longer the row, the more zones are cleared
 * ahead of their free, which then needs no trip to the GPU. */
static size_t count_in_row(Area *area) {
    uint64_t launch = journal_last_launch();
    area->row_length = launch == area->row_launch ? area->row_length + 1 : 0;
    area->row_launch = launch;
    return area->row_length * area->row_length;
}

void sweep_one(Zone *zone, bool insists) {
    if (!paintwork_catch_up(zone->area, insists) || !zone_is_due(zone))
        return;
    Survey survey = {.area = zone->area};
    batch_add(&survey.batch, zone);
    size_t others = insists ? count_in_row(zone->area) : 0;
    if (others)
        take_survey(&survey, false);
    if (survey.ended == journal_last_launch())
        add_longest_unchecked(&survey, others < BATCH_LIMIT ? others : BATCH_LIMIT);
    paintwork_inspect(&survey.batch, survey.ended, insists);
}
