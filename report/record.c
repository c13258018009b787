#include "report/record.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "common/printable.h"
#include "report/text.h"

/* Seconds since 1970 to the microsecond, without the noise of a seventeenth digit. */
enum {
    TIME_DIGITS = 16
};

const char *record_text(const json_t *object, const char *name) {
    return json_string_value(json_object_get(object, name));
}

long long record_number(const json_t *object, const char *name) {
    return json_integer_value(json_object_get(object, name));
}

void record_set_text(json_t *object, const char *name, const char *text) {
    if (text)
        json_object_set_new(object, name, json_string_nocheck(text));
}

json_t *record_within(json_t *parent, const char *name) {
    if (!json_object_get(parent, name))
        json_object_set_new_nocheck(parent, name, json_object());
    return json_object_get(parent, name);
}

json_t *record_format(const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        return json_string("");
    json_t *string = json_string_nocheck(text);
    free(text);
    return string;
}

void record_copy_members(json_t *object, const json_t *record, const char *const *names) {
    for (; *names; names++) {
        if (json_object_get(record, *names))
            json_object_set(object, *names, json_object_get(record, *names));
    }
}

void record_copy_writer(json_t *object, const json_t *record) {
    static const char *const NAMES[] = {"pid", "time", "host", "rank", NULL};
    record_copy_members(object, record, NAMES);
}

bool record_has_rank(const json_t *record) {
    return json_is_integer(json_object_get(record, "rank")) && record_number(record, "rank") >= 0;
}

bool record_is_merged(const json_t *record) {
    return json_object_get(record, "processes") &&
           (json_object_get(record, "hosts") || json_object_get(record, "logs"));
}

bool record_is_finding(const json_t *record) {
    return text_equals(record_text(record, "type"), "finding");
}

static bool repair_string(json_t *string) {
    const char *text = json_string_value(string);
    size_t left = strlen(text);
    char *repaired = malloc(3 * left + 1);
    if (!repaired)
        return false;
    char *end = repaired;
    while (left) {
        uint32_t character;
        size_t length = utf8_decode(text, left, &character);
        end = length ? mempcpy(end, text, length) : stpcpy(end, "\xef\xbf\xbd");
        text += length ? length : 1;
        left -= length ? length : 1;
    }
    *end = '\0';
    bool done = json_string_set(string, repaired) == 0;
    free(repaired);
    return done;
}

/* jansson's parser bounds the depth. */
static bool repair_strings(json_t *value) {
    bool done = !json_is_string(value) || repair_string(value);
    for (size_t i = 0; i < json_array_size(value); i++)
        done &= repair_strings(json_array_get(value, i));
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
        done &= repair_strings(json_object_iter_value(at));
    return done;
}

/* DEL is the one control code that jansson leaves as it is. */
static int write_piece(const char *bytes, size_t size, void *out) {
    for (size_t i = 0; i < size; i++)
        if ((bytes[i] == '\x7f' ? fputs("\\u007f", out) : fputc(bytes[i], out)) == EOF)
            return -1;
    return 0;
}

bool record_write(const json_t *record, FILE *out) {
    size_t flags =
        JSON_COMPACT | JSON_ENSURE_ASCII | JSON_PRESERVE_ORDER | JSON_REAL_PRECISION(TIME_DIGITS);
    json_t *copy = json_deep_copy(record);
    bool done =
        copy && repair_strings(copy) && json_dump_callback(copy, write_piece, out, flags) == 0;
    json_decref(copy);
    return done && fputc('\n', out) != EOF;
}

json_t *finding_stack(const json_t *finding, size_t index) {
    const json_t *related = json_object_get(finding, "related");
    return json_object_get(index ? json_array_get(related, index - 1) : finding, "stack");
}

json_t *finding_device_stack(const json_t *finding) {
    return json_object_get(json_object_get(finding, "device"), "stack");
}

bool finding_is_of_access(const json_t *finding) {
    return record_text(json_object_get(finding, "device"), "action");
}

json_t *finding_earlier_stack(const json_t *finding) {
    return json_object_get(json_object_get(json_object_get(finding, "device"), "earlier"), "stack");
}

bool finding_is_of_gpu(const json_t *finding) {
    return json_is_object(json_object_get(finding, "gpu"));
}

bool finding_blames_launch(const json_t *finding) {
    return finding_is_of_gpu(finding) && json_is_object(json_object_get(finding, "launch"));
}

const json_t *frame_module(const json_t *finding, const json_t *frame) {
    const json_t *index = json_object_get(frame, "module");
    if (!json_is_integer(index))
        return NULL;
    return json_array_get(json_object_get(finding, "modules"), (size_t)json_integer_value(index));
}

bool frame_offset(const json_t *frame, uint64_t *offset) {
    const char *text = record_text(frame, "offset");
    if (text_starts_with(text, "0x") || text_starts_with(text, "0X"))
        text += 2;
    if (!text_is_hex(text) || strlen(text) > 2 * sizeof *offset)
        return false;
    *offset = strtoull(text, NULL, 16);
    return true;
}

void frame_describe(json_t *frame, const SourceFrame *source, bool inlined) {
    record_set_text(frame, "function", source->function);
    if (source->file && source->line) {
        record_set_text(frame, "file", source->file);
        json_object_set_new(frame, "line", json_integer(source->line));
    }
    if (inlined)
        json_object_set_new(frame, "inlined", json_true());
}

bool frame_is_python(const json_t *frame) {
    return text_equals(record_text(frame, "language"), "python");
}

bool frame_has_line(const json_t *frame) {
    return record_text(frame, "file") && record_number(frame, "line") > 0;
}

json_t *stack_first_with_line(const json_t *stack) {
    for (size_t i = 0; i < json_array_size(stack); i++) {
        if (frame_has_line(json_array_get(stack, i)))
            return json_array_get(stack, i);
    }
    return NULL;
}

char *module_path(const json_t *module) {
    const char *hex = record_text(module, "path_hex");
    if (!text_is_hex(hex)) {
        const char *path = record_text(module, "path");
        return strdup(path ? path : "");
    }
    size_t length = strlen(hex) / 2;
    char *path = calloc(length + 1, 1);
    for (size_t i = 0; path && i < length; i++)
        path[i] = (char)strtoul((char[]){hex[2 * i], hex[2 * i + 1], '\0'}, NULL, 16);
    return path;
}
