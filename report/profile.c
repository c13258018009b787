#include "report/profile.h"

#include <stdlib.h>

#include "common/phrase.h"
#include "report/record.h"
#include "report/sorted.h"
#include "report/text.h"
#include "symbolize/demangle.h"

enum {
    ROWS_IN_TEXT = 15,
    LONGEST_NAME = 200
};

typedef struct {
    const char *member;
    const char *heading;
    bool is_timed;
} Table;

static const Table TABLES[] = {
    {"calls", "     calls      host ms         bytes  call", true},
    {"kernels", "  launches      host ms                kernel", true},
    {"sites", "     calls      host ms         bytes  source line", true},
    {"memory", "    blocks   peak bytes         bytes  allocated at", false},
    {0},
};

bool record_is_profile(const json_t *record) {
    return text_equals(record_text(record, "type"), "profile");
}

static long long weight_of(const json_t *row) {
    return record_number(row, json_object_get(row, "host_ns") ? "host_ns" : "peak_bytes");
}

static int larger_first(const json_t *row, const json_t *other) {
    long long first = weight_of(row);
    long long second = weight_of(other);
    return (first < second) - (first > second);
}

static void sort(json_t *rows) {
    json_t *sorted = sorted_items(rows, larger_first);
    for (size_t i = 0; i < json_array_size(sorted); i++)
        json_array_set(rows, i, json_array_get(sorted, i));
    json_decref(sorted);
}

void profile_complete(json_t *profile) {
    const json_t *kernels = json_object_get(profile, "kernels");
    for (size_t i = 0; i < json_array_size(kernels); i++) {
        json_t *kernel = json_array_get(kernels, i);
        const char *symbol = record_text(kernel, "symbol");
        char *name = symbol ? demangle(symbol) : NULL;
        record_set_text(kernel, "name", name);
        free(name);
    }
    for (const Table *table = TABLES; table->member; table++)
        sort(json_object_get(profile, table->member));
}

static void render_row(FILE *out, const Table *table, const json_t *row) {
    fprintf(out, "  %10s", grouped(record_number(row, "count")).text);
    if (table->is_timed)
        fprintf(out, " %12.3f", (double)record_number(row, "host_ns") / 1e6);
    else
        fprintf(out, " %12s", grouped(record_number(row, "peak_bytes")).text);
    long long bytes = record_number(row, "bytes");
    fprintf(out, " %13s", bytes ? grouped(bytes).text : "");
    const char *name = record_text(row, record_text(row, "name") ? "name" : "symbol");
    const char *words[] = {record_text(row, "location"), name, record_text(row, "kind")};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        fputs(words[i] ? "  " : "", out);
        text_write_at_most(out, words[i], i ? LONGEST_NAME : SIZE_MAX);
    }
    fputc('\n', out);
}

void profile_render(const Renderer *renderer, const json_t *profile) {
    for (const Table *table = TABLES; table->member; table++) {
        const json_t *rows = json_object_get(profile, table->member);
        size_t count = json_array_size(rows);
        if (!count)
            continue;
        fputs("  ", renderer->out);
        write_styled(renderer, STYLE_BOLD, table->heading);
        fputc('\n', renderer->out);
        for (size_t i = 0; i < count && i < ROWS_IN_TEXT; i++)
            render_row(renderer->out, table, json_array_get(rows, i));
        if (count > ROWS_IN_TEXT)
            fprintf(renderer->out, "    and %zu more, which the JSON form has\n",
                    count - ROWS_IN_TEXT);
    }
}
