#include "shim/emit/tally.h"

#include "shim/base/json.h"
#include "shim/base/map.h"
#include "shim/base/names.h"
#include "shim/base/reserve.h"
#include "shim/emit/kernel_summary.h"
#include "shim/emit/ledger.h"
#include "shim/emit/output.h"

#include <inttypes.h>
#include <limits.h>
#include <stdatomic.h>

enum {
    REPEATS_IN_TEXT = 5
};

static Map by_key = MAP_OF(Tally *);
static Tally *first, *last;
static unsigned errors, warnings, suppressed;
static _Atomic uint64_t occurrences, follow_ons;

Tally *tally_find(uint64_t key) {
    Tally **found = map_find(&by_key, key);
    return found ? *found : NULL;
}

void tally_file_under(Tally *tally, uint64_t key) {
    Tally **slot = tally ? map_put(&by_key, key) : NULL;
    if (slot)
        *slot = tally;
}

unsigned tally_next_number(void) {
    return errors + warnings + 1;
}

Tally *tally_open(const Finding *finding, const char *location) {
    unsigned number = finding->severity == SEVERITY_NOTE ? finding->note_on : tally_next_number();
    errors += finding->severity == SEVERITY_ERROR;
    warnings += finding->severity == SEVERITY_WARNING;
    Tally *tally = reserve_allocate(sizeof *tally);
    if (!tally) {
        occurrences += finding->severity == SEVERITY_ERROR;
        return NULL;
    }
    *tally = (Tally){.id = finding->id, .severity = finding->severity, .number = number};
    tally->location = location && location[0] ? name_keep(location, PATH_MAX) : NULL;
    *(last ? &last->next : &first) = tally;
    return last = tally;
}

Tally *tally_open_suppressed(void) {
    static Tally shared = {.number = SUPPRESSED_REPORT};
    suppressed++;
    return &shared;
}

static void describe(Text *message, const Tally *tally) {
    text_add(message, tally->id);
    if (tally->location)
        text_format(message, " at %s", tally->location);
}

static void add_members(Text *json, const Tally *tally) {
    text_format(json, "\"number\":%u,\"id\":\"%s\",\"count\":%" PRIu64, tally->number, tally->id,
                tally->count);
}

static void print(const char *type, Text *message, Text *members) {
    if (!members->failed)
        output_record(type, text_string(message), text_string(members));
    text_release(message);
    text_release(members);
}

void tally_count(Tally *tally) {
    if (tally->number == SUPPRESSED_REPORT)
        return;
    if (tally->severity == SEVERITY_NOTE) {
        follow_ons++;
        return;
    }
    occurrences += tally->severity == SEVERITY_ERROR;
    uint64_t rest = ++tally->count;
    while (rest % 10 == 0)
        rest /= 10;
    if (rest != 1 || tally->count == 1)
        return;
    Text message = {0};
    Text members = {0};
    describe(&message, tally);
    text_format(&message, " has now happened %s times", grouped(tally->count).text);
    text_add(&members, ",");
    add_members(&members, tally);
    print("repeat", &message, &members);
}

void tally_follow_on(void) {
    follow_ons++;
}

uint64_t tally_error_count(void) {
    return occurrences;
}

bool tally_is_empty(void) {
    return !errors && !warnings;
}

static void add_repeats(Text *message, Text *members) {
    size_t repeated = 0;
    text_add(members, ",\"reports\":[");
    for (const Tally *tally = first; tally; tally = tally->next) {
        if (tally->count < 2)
            continue;
        json_separate(members);
        text_add(members, "{");
        add_members(members, tally);
        text_add(members, "}");
        if (++repeated > REPEATS_IN_TEXT)
            continue;
        text_add(message, "; ");
        describe(message, tally);
        text_format(message, " happened %s times", grouped(tally->count).text);
    }
    text_add(members, "]");
    if (repeated > REPEATS_IN_TEXT)
        text_format(message, "; %s more repeated", grouped(repeated - REPEATS_IN_TEXT).text);
}

static void add_coverage(Text *message, Text *members, const Coverage *coverage) {
    if (coverage->calls)
        text_format(message, " in %s", counted(coverage->calls, "CUDA call").text);
    else
        text_add(message, " in this process, which made no CUDA calls; any that it started have "
                          "their own summaries");
    text_format(members, ",\"calls\":%" PRIu64, coverage->calls);
    if (coverage->stripped_runtime)
        text_format(message, "; %s is stripped, so only its driver calls were checked",
                    coverage->stripped_runtime);
}

void tally_print_summary(const Coverage *coverage) {
    Text message = {0};
    Text members = {0};
    text_add(&message, errors ? counted(errors, "error").text : "no errors");
    if (warnings)
        text_format(&message, ", %s", counted(warnings, "warning").text);
    if (follow_ons)
        text_format(&message, ", %s", counted(follow_ons, "follow-on failure").text);
    if (suppressed)
        text_format(&message, ", %s suppressed", grouped(suppressed).text);
    text_format(&members,
                ",\"errors\":%u,\"warnings\":%u,\"occurrences\":%" PRIu64 ",\"follow_on\":%" PRIu64,
                errors, warnings, (uint64_t)occurrences, (uint64_t)follow_ons);
    text_format(&members, ",\"suppressed\":%u", suppressed);
    if (coverage)
        add_coverage(&message, &members, coverage);
    add_repeats(&message, &members);
    kernel_summary_add(&message, &members);
    print("summary", &message, &members);
}

bool tally_hand_in(uint64_t calls, bool used_cuda, bool summarized) {
    Text members = {0};
    text_format(&members,
                ",\"calls\":%" PRIu64 ",\"occurrences\":%" PRIu64 ",\"follow_on\":%" PRIu64
                ",\"used_cuda\":%s,\"summarized\":%s",
                calls, (uint64_t)occurrences, (uint64_t)follow_ons, used_cuda ? "true" : "false",
                summarized ? "true" : "false");
    kernel_summary_add(NULL, &members);
    bool is_added = !members.failed && ledger_add("end", members.data);
    text_release(&members);
    return is_added;
}

void tally_clear(void) {
    map_clear(&by_key);
    while (first) {
        Tally *next = first->next;
        reserve_release(first, sizeof *first);
        first = next;
    }
    last = NULL;
    errors = warnings = suppressed = 0;
    occurrences = follow_ons = 0;
}
