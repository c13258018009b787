#include "report/lcov/read.h"

#include "report/record.h"
#include "report/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    LINE_LIMIT = 1 << 20
};

typedef struct {
    json_t *sources;
    json_t *source;     /* of the record at hand, or NULL between two */
    json_t *discarded;  /* stands for the source of a foreign record */
    json_t *starts;     /* the lines of the record's functions, by their index */
    bool keeps_foreign; /* apart from `sources` */
    bool is_ours;
} Reader;

/* Consumes a number and the comma after it. gcov has been known to give negative counts, and lcov
 * writes large ones with an exponent. */
static bool take_number(const char **text, long long *number) {
    char *end;
    if (!isdigit((unsigned char)(*text)[**text == '-']))
        return false;
    long double value = strtold(*text, &end);
    *number = value < 0 ? 0 : value < (long double)INT64_MAX ? (long long)value : INT64_MAX;
    *text = end + (*end == ',');
    return !*end || *end == ',';
}

static bool take_line_number(const char **text, long long *line) {
    return take_number(text, line) && *line <= LINE_NUMBER_LIMIT;
}

static bool read_count(Reader *reader, const char *text) {
    long long line, count;
    if (!take_line_number(&text, &line) || !take_number(&text, &count))
        return false;
    if (line)
        tracefile_add_line(reader->source, line, count);
    return true;
}

/* FN:START[,END],NAME. The name is never empty, or what we write of it could not be read. */
static bool read_function(Reader *reader, const char *text) {
    long long line;
    if (!take_line_number(&text, &line) || !*text)
        return false;
    size_t digits = strspn(text, DECIMAL_DIGITS);
    bool has_end = text[digits] == ',' && text[digits + 1];
    tracefile_add_function(reader->source, text + (has_end ? digits + 1 : 0), line, 0);
    return true;
}

static bool read_calls(Reader *reader, const char *text, long long line) {
    long long count;
    if (!take_number(&text, &count) || !*text)
        return false;
    tracefile_add_function(reader->source, text, line, count);
    return true;
}

/* Since lcov 2.2: FNL:INDEX,START[,END], and then FNA:INDEX,COUNT,NAME for each name. */
static bool read_indexed(Reader *reader, const char *text, bool is_name) {
    long long index, line;
    if (!take_number(&text, &index))
        return false;
    Phrase key = phrase("%lld", index);
    if (is_name)
        return read_calls(reader, text, record_number(reader->starts, key.text));
    return take_line_number(&text, &line) &&
           json_object_set_new(reader->starts, key.text, json_integer(line)) == 0;
}

static const char *after(const char *line, const char *tag) {
    return text_starts_with(line, tag) ? line + strlen(tag) : NULL;
}

static bool read_in_record(Reader *reader, const char *line) {
    if (strcmp(line, "end_of_record") == 0) {
        reader->source = NULL;
        return true;
    }
    size_t tag = strspn(line, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    if (!tag || line[tag] != ':')
        return false;
    const char *rest = line + tag + 1;
    if (after(line, "DA:"))
        return read_count(reader, rest);
    if (after(line, "FN:"))
        return read_function(reader, rest);
    if (after(line, "FNDA:"))
        return read_calls(reader, rest, 0);
    if (after(line, "FNL:") || after(line, "FNA:"))
        return read_indexed(reader, rest, after(line, "FNA:"));
    return !after(line, "SF:") && !after(line, "TN:");
}

static bool read_line(Reader *reader, const char *line) {
    if (reader->source)
        record_set_text(reader->source, "stamp", after(line, TRACEFILE_STAMP));
    if (!line[0] || line[0] == '#')
        return true;
    if (reader->source)
        return read_in_record(reader, line);
    if (after(line, "TN:")) {
        reader->is_ours = text_equals(line, TRACEFILE_TEST_NAME);
        return true;
    }
    const char *path = after(line, "SF:");
    if (!path || !*path)
        return false;
    json_object_clear(reader->starts);
    json_object_clear(reader->discarded);
    reader->source = reader->keeps_foreign && !reader->is_ours
                         ? reader->discarded
                         : tracefile_source(reader->sources, path);
    return true;
}

static char *trimmed(char *line, bool is_first) {
    line += is_first && text_starts_with(line, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    line += strspn(line, " \t");
    for (size_t length = strlen(line); length && isspace((unsigned char)line[length - 1]);)
        line[--length] = '\0';
    return line;
}

/* Returns what is wrong with the line, or NULL. A lone CR ends one too. */
static const char *fetch_line(FILE *in, char *line) {
    size_t length = 0;
    int c;
    while ((c = getc_unlocked(in)) != EOF && c != '\n' && c != '\r') {
        if (!c)
            return "has a NUL byte; the file must be plain text, not UTF-16 or compressed";
        if (length == LINE_LIMIT)
            return "is longer than 1 MiB";
        line[length++] = (char)c;
    }
    int next = c == '\r' ? getc_unlocked(in) : '\n';
    if (next != '\n')
        ungetc(next, in);
    line[length] = '\0';
    return NULL;
}

static bool refuse(Message *problem, int number, const char *words, const char *line) {
    message_add(problem, "line ");
    message_add_number(problem, number);
    message_add(problem, " ");
    message_add(problem, words);
    if (line)
        message_add_input(problem, word_of(line));
    return false;
}

static bool read_lines(Reader *reader, FILE *in, char *buffer, FILE *foreign, Message *problem) {
    int number = 0;
    while (!feof(in) && !ferror(in)) {
        const char *flaw = fetch_line(in, buffer);
        number += number < INT32_MAX && (buffer[0] || !feof(in));
        if (flaw)
            return refuse(problem, number, flaw, NULL);
        const char *line = trimmed(buffer, number == 1);
        if (!read_line(reader, line))
            return refuse(problem, number, "is not valid in an lcov file: ", line);
        if (foreign && line[0] && (!reader->is_ours || (!reader->source && line[0] == '#')))
            fprintf(foreign, "%s\n", line);
        reader->is_ours &= !text_equals(line, "end_of_record");
    }
    if (ferror(in))
        message_add(problem, strerror(errno));
    else if (reader->source)
        refuse(problem, number, "is the last, and end_of_record is missing: it is cut short", NULL);
    return !problem->length;
}

bool tracefile_read(FILE *in, json_t *sources, FILE *foreign, Message *problem) {
    Reader reader = {.sources = sources,
                     .discarded = json_object(),
                     .starts = json_object(),
                     .keeps_foreign = foreign};
    char *buffer = calloc(1, LINE_LIMIT + 1);
    if (!buffer)
        message_add(problem, strerror(ENOMEM));
    bool is_read = buffer && read_lines(&reader, in, buffer, foreign, problem);
    free(buffer);
    json_decref(reader.starts);
    json_decref(reader.discarded);
    return is_read;
}
