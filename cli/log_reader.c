#include "cli/log_reader.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/complain.h"
#include "report/render.h"
#include "report/schema.h"
#include "report/text.h"

/* Inside a JSON string the quotes would be escaped, so this starts an object wherever it stands. */
static const char OPENING[] = "{\"version\":";
static const char NOT_WHOLE[] = "expected one whole JSON object a line";
static const char LAID_OUT[] =
    "this one is laid out over several; jq -c 'arrays[], objects' undoes that";

/* The first bytes of UTF-16 and of gzip, xz and zstd. */
static const char *const OTHER_FORMATS[] = {"\xff\xfe", "\xfe\xff",         "\x1f\x8b",
                                            "\3757zXZ", "\x28\xb5\x2f\xfd", NULL};

void log_complain(const LogReader *reader, const char *what, const char *why) {
    complain("%s:%zu: %s: %s", reader->name, reader->line_number, what, why);
}

/* A crash can leave a log with a hole of zeros, even at its start. */
bool log_is_other_data(const char *start, size_t size) {
    return *start && memchr(start, '\0', size) && !memmem(start, size, OPENING, strlen(OPENING)) &&
           !text_starts_with_any(start, OTHER_FORMATS);
}

/* Removes what a terminal session or an editor adds: colour, line endings, a byte order mark. */
static char *clean_line(char *line, size_t length) {
    char *end = line;
    for (size_t i = 0; i < length; i++) {
        bool is_escape = line[i] == '\033' && line[i + 1] == '[';
        size_t code = is_escape ? 2 + strspn(line + i + 2, DECIMAL_DIGITS ";") : 0;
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

static bool mentions_finding(const char *text) {
    static const char *const marks[] = {"\"type\":\"finding\"", "\"type\": \"finding\"", NULL};
    return text_contains_any(text, marks);
}

/* The program's own output, JSON included, may share the log. */
static bool has_members_of_record(const json_t *value) {
    return json_object_get(value, "version") && json_object_get(value, "type") &&
           json_object_get(value, "pid");
}

static bool take_value(LogReader *reader, json_t *value) {
    Message problem = {0};
    if (!json_is_object(value))
        log_complain(reader, NOT_WHOLE, "found a list; jq -c '.[]' takes it apart");
    else if (!schema_check(value, &problem))
        log_complain(reader, "bad record", problem.text);
    else
        return reader->take_record(reader, value);
    reader->met_bad_record = true;
    return true;
}

/* A launcher puts a rank or a time in front of a record, and one whose writer was killed has the
 * next writer's right behind it. */
static bool read_pieces(LogReader *reader, const char *line, const char *cause) {
    bool goes_on = true;
    size_t whole = 0;
    bool any_cut = false;
    for (const char *at = line; goes_on && (at = strstr(at, OPENING));) {
        json_error_t error;
        json_t *value = json_loads(at, JSON_DISABLE_EOF_CHECK, &error);
        any_cut |= !value;
        if (has_members_of_record(value)) {
            whole++;
            goes_on = take_value(reader, value);
        }
        at += value ? (size_t)error.position : strlen(OPENING);
        json_decref(value);
    }
    bool is_damaged = whole ? any_cut
                            : !strstr(line, HEADLINE_MARK) &&
                                  (mentions_finding(line) || text_starts_with(line, OPENING));
    if (is_damaged) {
        /* With no brace, this is a line of a record that was laid out over several. */
        bool has_start = strchr(line, '{');
        cause = has_start ? cause : LAID_OUT;
        log_complain(reader, NOT_WHOLE, whole ? "one was cut short; the rest is kept" : cause);
        reader->met_cut_record |= has_start;
        reader->met_bad_record |= !has_start;
    }
    return whole || is_damaged ? goes_on : reader->take_other_line(reader, line);
}

static bool read_line(LogReader *reader, const char *line) {
    json_error_t error;
    json_t *value = json_loads(line, 0, &error);
    if (!value)
        return read_pieces(reader, line, error.text);
    bool goes_on = has_members_of_record(value) || mentions_finding(line)
                       ? take_value(reader, value)
                       : reader->take_other_line(reader, line);
    json_decref(value);
    return goes_on;
}

bool log_read(LogReader *reader) {
    char *line = NULL;
    size_t capacity = 0;
    ssize_t length;
    bool goes_on = true;
    while (goes_on && (length = getline(&line, &capacity, reader->in)) >= 0) {
        goes_on = ++reader->line_number > 1 || !text_starts_with_any(line, OTHER_FORMATS);
        if (goes_on)
            goes_on = read_line(reader, clean_line(line, (size_t)length));
        else
            log_complain(reader, "the log is UTF-16 or compressed", "convert it to plain UTF-8");
    }
    bool failed = goes_on && !feof(reader->in);
    if (failed)
        complain("cannot read %s: %s", reader->name, strerror(errno));
    free(line);
    return goes_on && !failed;
}
