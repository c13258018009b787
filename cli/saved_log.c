#include "cli/saved_log.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/complain.h"
#include "report/missing_lines.h"
#include "report/record.h"
#include "report/resolve.h"
#include "report/schema.h"
#include "report/text.h"
#include "report/text_log.h"

typedef struct {
    const SavedLog *log;
    TextLog text;
    size_t line_number;
    int status;
} Reader;

/* The first bytes of UTF-16 and of gzip, xz and zstd. */
static const char *const OTHER_FORMATS[] = {"\xff\xfe", "\xfe\xff",         "\x1f\x8b",
                                            "\3757zXZ", "\x28\xb5\x2f\xfd", NULL};

static void reject_line(Reader *reader, int status, const char *what, const char *why) {
    complain("%s:%zu: %s: %s", reader->log->name, reader->line_number, what, why);
    reader->status = status;
}

/* Removes what a terminal session or an editor adds: colour, line endings, a byte order mark. */
static char *clean_line(char *line, size_t length) {
    char *end = line;
    for (size_t i = 0; i < length; i++) {
        size_t code =
            text_starts_with(line + i, "\033[") ? 2 + strspn(line + i + 2, DECIMAL_DIGITS ";") : 0;
        if (code && line[i + code] == 'm')
            i += code;
        else if (line[i])
            *end++ = line[i];
    }
    while (end > line && (end[-1] == '\n' || end[-1] == '\r'))
        end--;
    *end = '\0';
    return text_starts_with(line, BYTE_ORDER_MARK) ? line + strlen(BYTE_ORDER_MARK) : line;
}

/* The program's own output, JSON included, may share the log. */
static bool looks_like_record(const char *line, const json_t *value) {
    static const char *const findings[] = {"\"type\":\"finding\"", "\"type\": \"finding\"", NULL};
    if (!value && strstr(line, HEADLINE_MARK))
        return false;
    if (text_contains_any(line, findings))
        return true;
    if (!value)
        return text_starts_with(line, "{\"version\":");
    return json_object_get(value, "version") && json_object_get(value, "type") &&
           json_object_get(value, "pid");
}

static void write_record(Reader *reader, json_t *record) {
    const SavedLog *log = reader->log;
    text_log_finish(&reader->text);
    if (record_is_finding(record)) {
        resolve_finding(log->binaries, record);
        if (!reader->text.notice)
            reader->text.notice = missing_lines_notice(log->binaries, record);
    }
    if (!log->as_json)
        render_record(&log->renderer, record);
    else if (!record_write(record, log->renderer.out))
        reject_line(reader, EXIT_FAILURE, "cannot write the record", strerror(errno));
}

static void read_other_line(Reader *reader, const char *line) {
    if (!reader->log->as_json)
        text_log_add(&reader->text, line);
    else if (strstr(line, HEADLINE_MARK))
        reject_line(reader, EXIT_USAGE, "this is a text log", "--format=json needs a JSON one");
}

static void read_line(Reader *reader, const char *line) {
    /* Launchers put a rank or a time in front of each line. */
    const char *start = strstr(line, "{\"version\":");
    json_error_t error;
    json_t *value = json_loads(line, 0, &error);
    if (!value && start)
        value = json_loads(start, 0, &error);
    Message problem = {0};
    if (!looks_like_record(line, value))
        read_other_line(reader, line);
    else if (!json_is_object(value))
        reject_line(reader, EXIT_FAILURE, "expected one whole JSON object a line",
                    value ? "found a list" : error.text);
    else if (!schema_check(value, &problem))
        reject_line(reader, EXIT_FAILURE, "bad record", problem.text);
    else
        write_record(reader, value);
    json_decref(value);
}

static void read_lines(Reader *reader) {
    const SavedLog *log = reader->log;
    char *line = NULL;
    size_t capacity = 0;
    ssize_t length;
    while (reader->status != EXIT_USAGE && fflush(log->renderer.out) == 0 &&
           (length = getline(&line, &capacity, log->in)) >= 0) {
        if (++reader->line_number == 1 && text_starts_with_any(line, OTHER_FORMATS))
            reject_line(reader, EXIT_USAGE, "the log is UTF-16 or compressed",
                        "convert it to plain UTF-8");
        else
            read_line(reader, clean_line(line, (size_t)length));
    }
    if (ferror(log->in)) {
        complain("cannot read %s: %s", log->name, strerror(errno));
        reader->status = EXIT_USAGE;
    }
    free(line);
}

int saved_log_symbolize(const SavedLog *log) {
    Reader reader = {.log = log, .text = {.renderer = &log->renderer, .binaries = log->binaries}};
    read_lines(&reader);
    text_log_finish(&reader.text);
    if (fflush(log->renderer.out) != 0 || ferror(log->renderer.out)) {
        complain("cannot write the output: %s", strerror(errno));
        reader.status = EXIT_FAILURE;
    }
    if (reader.text.notice)
        complain("%s", record_text(reader.text.notice, "message"));
    json_decref(reader.text.notice);
    return reader.status;
}
