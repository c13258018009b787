#include "report/lcov/tracefile.h"

#include "common/phrase.h"
#include "report/lines_of_text.h"
#include "report/record.h"
#include "report/sorted.h"

#include <limits.h>
#include <string.h>

json_t *tracefile_source(json_t *sources, const char *path) {
    return record_within(sources, path);
}

long long count_sum(long long first, long long second) {
    return second > LLONG_MAX - first ? LLONG_MAX : first + second;
}

static void add_to(json_t *entry, long long line, long long count) {
    long long known = record_number(entry, "line");
    if (line && (!known || line < known))
        json_object_set_new(entry, "line", json_integer(line));
    json_object_set_new(entry, "count",
                        json_integer(count_sum(record_number(entry, "count"), count)));
}

void tracefile_add_line(json_t *source, long long line, long long count) {
    add_to(record_within(record_within(source, "lines"), phrase("%lld", line).text), line, count);
}

bool tracefile_has_line(const json_t *source, long long line) {
    return json_object_get(json_object_get(source, "lines"), phrase("%lld", line).text);
}

void tracefile_add_function(json_t *source, const char *name, long long line, long long count) {
    json_t *function = record_within(record_within(source, "functions"), name);
    record_set_text(function, "name", name);
    add_to(function, line, count);
}

void tracefile_add_source(json_t *source, const json_t *other) {
    const char *key;
    json_t *each;
    json_object_foreach(json_object_get(other, "lines"), key, each)
        tracefile_add_line(source, record_number(each, "line"), record_number(each, "count"));
    json_object_foreach(json_object_get(other, "functions"), key, each) tracefile_add_function(
        source, key, record_number(each, "line"), record_number(each, "count"));
    record_set_text(source, "stamp", record_text(other, "stamp"));
}

static int by_line(const json_t *entry, const json_t *other) {
    long long first = record_number(entry, "line"), second = record_number(other, "line");
    if (first != second || !record_text(entry, "name"))
        return (first > second) - (first < second);
    return strcmp(record_text(entry, "name"), record_text(other, "name"));
}

json_t *tracefile_lines(const json_t *source) {
    return sorted_values(json_object_get(source, "lines"), by_line);
}

json_t *tracefile_functions(const json_t *source) {
    return sorted_values(json_object_get(source, "functions"), by_line);
}

static int by_text(const json_t *text, const json_t *other) {
    return strcmp(json_string_value(text), json_string_value(other));
}

json_t *tracefile_paths(const json_t *sources) {
    json_t *paths = json_array();
    const char *path;
    json_t *source;
    json_object_foreach((json_t *)sources, path, source) lines_add(paths, "%s", path);
    json_t *sorted = sorted_items(paths, by_text);
    json_decref(paths);
    return sorted;
}

/* `kind` is FN or L: how many were found, and how many hit. */
static void write_totals(const char *kind, const json_t *entries, FILE *out) {
    size_t hit = 0;
    for (size_t i = 0; i < json_array_size(entries); i++)
        hit += record_number(json_array_get(entries, i), "count") > 0;
    fprintf(out, "%sF:%zu\n%sH:%zu\n", kind, json_array_size(entries), kind, hit);
}

static void write_counts(const json_t *source, FILE *out) {
    json_t *functions = tracefile_functions(source), *lines = tracefile_lines(source), *each;
    size_t index;
    json_array_foreach(functions, index, each)
        fprintf(out, "FN:%lld,%s\n", record_number(each, "line"), record_text(each, "name"));
    json_array_foreach(functions, index, each)
        fprintf(out, "FNDA:%lld,%s\n", record_number(each, "count"), record_text(each, "name"));
    write_totals("FN", functions, out);
    json_array_foreach(lines, index, each)
        fprintf(out, "DA:%lld,%lld\n", record_number(each, "line"), record_number(each, "count"));
    write_totals("L", lines, out);
    json_decref(lines);
    json_decref(functions);
}

void tracefile_write(const json_t *sources, FILE *out) {
    json_t *paths = tracefile_paths(sources);
    for (size_t i = 0; lines_at(paths, i); i++) {
        const json_t *source = json_object_get(sources, lines_at(paths, i));
        fprintf(out, TRACEFILE_TEST_NAME "\nSF:%s\n", lines_at(paths, i));
        if (record_text(source, "stamp"))
            fprintf(out, TRACEFILE_STAMP "%s\n", record_text(source, "stamp"));
        write_counts(source, out);
        fputs("end_of_record\n", out);
    }
    json_decref(paths);
}
