#include "report/merge.h"

#include <limits.h>

#include "report/kernel_totals.h"
#include "report/likeness.h"
#include "report/merge_summary.h"
#include "report/record.h"
#include "report/resolve.h"
#include "report/sorted.h"
#include "report/spread.h"
#include "report/text.h"

/* A group holds like records: the earliest as `first`, their `spread`, their `count` with repeats,
 * and the groups of their `notes`. */

typedef struct {
    char text[24];
} NumberKey;

Merge merge_start(Binaries *binaries) {
    return (Merge){.binaries = binaries,
                   .findings = json_object(),
                   .notices = json_object(),
                   .resolved = json_object(),
                   .reports = json_object(),
                   .failed = spread_create(),
                   .totals = json_object()};
}

static void add_to(json_t *object, const char *name, long long amount) {
    long long sum;
    if (__builtin_add_overflow(record_number(object, name), amount > 0 ? amount : 0, &sum))
        sum = LLONG_MAX;
    json_object_set_new(object, name, json_integer(sum));
}

static NumberKey number_of(const json_t *record) {
    NumberKey key;
    snprintf(key.text, sizeof key.text, "%lld", record_number(record, "number"));
    return key;
}

/* Some ranks may have had no helper, so findings are compared once they have their lines. That is
 * slow, and is done for one of each kind. */
static const char *resolved_likeness(Merge *merge, json_t *finding) {
    json_t *written = likeness_of(finding);
    const char *key = json_string_value(written);
    if (!json_object_get(merge->resolved, key)) {
        resolve_finding(merge->binaries, finding);
        json_object_set_new_nocheck(merge->resolved, key, likeness_of(finding));
    }
    const char *likeness = record_text(merge->resolved, key);
    json_decref(written);
    return likeness;
}

static json_t *join_group(json_t *groups, const char *likeness, const char *process,
                          json_t *record) {
    json_t *group = record_within(groups, likeness);
    const json_t *first = json_object_get(group, "first");
    if (!first)
        json_object_set_new(group, "spread", spread_create());
    if (!first || compare_by_time(record, first) < 0)
        json_object_set(group, "first", record);
    spread_add(json_object_get(group, "spread"), process, record);
    add_to(group, "count", 1);
    return group;
}

/* A fault is written once its dump is read, by when other ranks may have failed because of it. */
static void date_from_fault(json_t *finding) {
    json_t *time = json_object_get(json_object_get(finding, "gpu"), "time");
    if (json_number_value(time) > 0)
        json_object_set(finding, "time", time);
}

static void add_finding(Merge *merge, const char *process, json_t *finding) {
    date_from_fault(finding);
    json_t *reports = record_within(merge->reports, process);
    const char *severity = record_text(finding, "severity");
    const char *likeness = resolved_likeness(merge, finding);
    if (text_equals(severity, "note")) {
        json_t *noted = json_object_get(json_object_get(reports, number_of(finding).text), "group");
        join_group(noted ? record_within(noted, "notes") : merge->findings, likeness, process,
                   finding);
        return;
    }
    json_t *group = join_group(merge->findings, likeness, process, finding);
    json_object_set_new(reports, number_of(finding).text,
                        json_pack("{sOsi}", "group", group, "count", 1));
    if (text_equals(severity, "error"))
        spread_add(merge->failed, process, finding);
}

/* `repeat` gives a report's count so far. */
static void add_repeat(const json_t *reports, const json_t *repeat) {
    json_t *report = json_object_get(reports, number_of(repeat).text);
    long long count = record_number(repeat, "count");
    if (!report || count <= record_number(report, "count"))
        return;
    add_to(json_object_get(report, "group"), "count", count - record_number(report, "count"));
    json_object_set_new(report, "count", json_integer(count));
}

static void add_summary(Merge *merge, const json_t *reports, const json_t *summary) {
    static const char *const SUMS[] = {"follow_on", "suppressed", "calls", NULL};
    const json_t *repeats = json_object_get(summary, "reports");
    for (size_t i = 0; i < json_array_size(repeats); i++)
        add_repeat(reports, json_array_get(repeats, i));
    for (const char *const *name = SUMS; *name; name++) {
        if (json_object_get(summary, *name))
            add_to(merge->totals, *name, record_number(summary, *name));
    }
    kernel_totals_add(merge->totals, summary);
}

static void add_notice(Merge *merge, const char *process, json_t *notice) {
    json_t *likeness = likeness_of(notice);
    join_group(merge->notices, json_string_value(likeness), process, notice);
    json_decref(likeness);
}

/* The command adds up the summaries of its processes, and is not one of them. */
static bool is_summary_of_run(const json_t *record) {
    return text_equals(record_text(record, "type"), "summary") &&
           json_object_get(record, "findings");
}

void merge_add(Merge *merge, json_t *record) {
    if (is_summary_of_run(record))
        return;
    const char *host = record_text(record, "host");
    json_t *name = record_format("%zu %lld %lld %s", merge->log_count, record_number(record, "pid"),
                                 record_number(record, "rank"), host ? host : "");
    const char *process = json_string_value(name);
    const char *type = record_text(record, "type");
    const json_t *reports = record_within(merge->reports, process);
    if (record_is_finding(record))
        add_finding(merge, process, record);
    else if (text_equals(type, "repeat"))
        add_repeat(reports, record);
    else if (text_equals(type, "summary"))
        add_summary(merge, reports, record);
    else if (text_equals(type, "notice"))
        add_notice(merge, process, record);
    json_decref(name);
}

void merge_end_log(Merge *merge, bool is_whole) {
    merge->log_count++;
    add_to(merge->totals, "damaged_logs", !is_whole);
}

static int compare_groups(const json_t *group, const json_t *other) {
    return compare_by_time(json_object_get(group, "first"), json_object_get(other, "first"));
}

/* Reports count from 1, and a note carries `noted`, the number of its own. */
static void append_groups(Merge *merge, json_t *records, const json_t *groups, long long noted) {
    json_t *sorted = sorted_values(groups, compare_groups);
    long long number = 0;
    for (size_t i = 0; i < json_array_size(sorted); i++) {
        const json_t *group = json_array_get(sorted, i);
        json_t *record = json_object_get(group, "first");
        spread_describe(json_object_get(group, "spread"), record);
        json_object_set(record, "count", json_object_get(group, "count"));
        json_array_append(records, record);
        if (!record_is_finding(record))
            continue;
        resolve_finding(merge->binaries, record);
        bool is_note = text_equals(record_text(record, "severity"), "note");
        json_object_set_new(record, "number", json_integer(is_note ? noted : ++number));
        append_groups(merge, records, json_object_get(group, "notes"), number);
    }
    json_decref(sorted);
}

json_t *merge_finish(Merge *merge) {
    json_t *records = json_array();
    append_groups(merge, records, merge->findings, 0);
    append_groups(merge, records, merge->notices, 0);
    add_to(merge->totals, "logs", (long long)merge->log_count);
    add_to(merge->totals, "processes", (long long)json_object_size(merge->reports));
    add_to(merge->totals, "failed_processes", (long long)spread_process_count(merge->failed));
    json_array_append_new(records, merge_summary(records, merge->totals));
    json_decref(merge->findings);
    json_decref(merge->notices);
    json_decref(merge->resolved);
    json_decref(merge->reports);
    json_decref(merge->failed);
    json_decref(merge->totals);
    return records;
}
