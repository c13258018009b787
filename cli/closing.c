#include "cli/closing.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/phrase.h"
#include "common/planted.h"
#include "common/whole_write.h"
#include "report/kernel_totals.h"
#include "report/lines_of_text.h"
#include "report/record.h"
#include "report/record_new.h"
#include "report/render.h"
#include "report/text.h"

enum {
    FINDINGS_IN_TEXT = 10
};

static void describe_counts(FILE *out, const Totals *totals) {
    fputs(totals->errors ? counted(totals->errors, "error").text : "no errors", out);
    if (totals->warnings)
        fprintf(out, ", %s", counted(totals->warnings, "warning").text);
    if (totals->suppressed)
        fprintf(out, ", %s suppressed", grouped(totals->suppressed).text);
    if (!totals->processes) {
        fputs("; no CUDA calls were seen in the program or in any that it started", out);
        return;
    }
    fprintf(out, " in the whole run, where %s process%s used CUDA", grouped(totals->processes).text,
            totals->processes == 1 ? "" : "es");
    if (totals->finished < totals->processes)
        fprintf(out, " (%s killed, replaced or still running)",
                grouped(totals->processes - totals->finished).text);
    else if (totals->calls)
        fprintf(out, " (%s)", counted(totals->calls, "call").text);
}

static void describe_finding(FILE *out, const json_t *finding) {
    const char *location = record_text(finding, "location");
    fprintf(out, "; %s%s%s in %s (pid %lld", record_text(finding, "id"), *location ? " at " : "",
            location, record_text(finding, "program"), record_number(finding, "pid"));
    if (record_number(finding, "count") > 1)
        fprintf(out, " and %s more", grouped(record_number(finding, "count") - 1).text);
    if (record_text(finding, "log"))
        fprintf(out, ", see %s", record_text(finding, "log"));
    fputc(')', out);
}

static json_t *findings_errors_first(const Totals *totals) {
    json_t *list = json_array();
    size_t errors = 0;
    for (void *at = json_object_iter(totals->findings); at;
         at = json_object_iter_next(totals->findings, at)) {
        json_t *finding = json_object_iter_value(at);
        bool is_error = text_equals(record_text(finding, "severity"), "error");
        json_array_insert(list, is_error ? errors++ : json_array_size(list), finding);
    }
    return list;
}

static char *describe(const Totals *totals, const json_t *findings) {
    char *message = NULL;
    size_t size;
    FILE *out = open_memstream(&message, &size);
    if (!out)
        return NULL;
    describe_counts(out, totals);
    size_t count = json_array_size(findings);
    for (size_t i = 0; i < count && i < FINDINGS_IN_TEXT; i++)
        describe_finding(out, json_array_get(findings, i));
    if (count > FINDINGS_IN_TEXT)
        fprintf(out, "; and %s more", grouped(count - FINDINGS_IN_TEXT).text);
    if (totals->captured)
        fprintf(out,
                "; %s went to a standard error that was captured or redirected; add --log=FILE to "
                "keep all reports",
                counted(totals->captured, "report").text);
    kernel_totals_describe(out, totals->sums);
    fclose(out);
    return message;
}

static json_t *summary_of(const Totals *totals) {
    json_t *findings = findings_errors_first(totals);
    char *message = describe(totals, findings);
    json_t *summary = record_new("summary", message);
    free(message);
    /* Only a process that ends in order tells of its repeats. */
    long long occurrences =
        totals->occurrences > totals->errors ? totals->occurrences : totals->errors;
    json_t *members =
        json_pack("{sIsIsIsIsIsIs[]sIso}", "errors", totals->errors, "warnings", totals->warnings,
                  "occurrences", occurrences, "follow_on", totals->follow_on, "suppressed",
                  totals->suppressed, "calls", totals->calls, "reports", "processes",
                  totals->processes, "findings", findings);
    json_object_update(summary, members);
    json_object_update(summary, totals->sums);
    json_decref(members);
    return summary;
}

static void write_record(FILE *out, const Options *options, json_t *record) {
    if (options->format == FORMAT_JSON)
        record_write(record, out);
    else
        render_record(&(Renderer){.out = out}, record);
    json_decref(record);
}

static bool append_to_log(const char *path, const char *bytes, size_t size) {
    int file = open_unless_planted(path, O_WRONLY | O_APPEND | O_NOCTTY | O_NONBLOCK);
    if (file < 0)
        return false;
    bool done = whole_write(file, bytes, size) == 0;
    return close(file) == 0 && done;
}

void closing_write(const Options *options, const Totals *totals, const json_t *notices) {
    char *bytes = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&bytes, &size);
    if (!out)
        return;
    for (size_t i = 0; lines_at(notices, i); i++)
        write_record(out, options, record_new("notice", lines_at(notices, i)));
    bool has_news = totals->errors || totals->warnings || kernel_totals_have_gaps(totals->sums);
    if (totals->needs_summary && (options->summary || has_news))
        write_record(out, options, summary_of(totals));
    bool has_log = options->log[0] && totals->log;
    if (fclose(out) == 0 && size && !(has_log && append_to_log(totals->log, bytes, size)))
        whole_write(STDERR_FILENO, bytes, size);
    free(bytes);
}
