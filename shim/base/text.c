#include "shim/base/text.h"

#include "common/printable.h"
#include "shim/base/reserve.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static bool make_room(Text *text, size_t size) {
    if (text->failed || text->length + size < text->capacity)
        return !text->failed;
    size_t capacity = text->capacity ? text->capacity : 256;
    while (capacity <= text->length + size)
        capacity *= 2;
    char *data = reserve_allocate(capacity);
    text->failed = !data;
    if (data) {
        memcpy(data, text_string(text), text->length);
        reserve_release(text->data, text->capacity);
        text->data = data;
        text->capacity = capacity;
    }
    return data;
}

void text_add_bytes(Text *text, const char *bytes, size_t size) {
    if (!make_room(text, size))
        return;
    memcpy(text->data + text->length, bytes, size);
    text->length += size;
    text->data[text->length] = '\0';
}

void text_add(Text *text, const char *string) {
    text_add_bytes(text, string, strlen(string));
}

void text_format(Text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (size < 0 || !make_room(text, (size_t)size))
        return;
    va_start(arguments, format);
    vsnprintf(text->data + text->length, (size_t)size + 1, format, arguments);
    va_end(arguments);
    text->length += (size_t)size;
}

void text_add_printable(Text *text, const char *string) {
    for (size_t left = strlen(string); left;) {
        size_t length = printable_length(string, left);
        size_t step = length ? length : 1;
        text_add_bytes(text, length ? string : "?", step);
        string += step;
        left -= step;
    }
}

const char *text_string(const Text *text) {
    return text->data ? text->data : "";
}

void text_release(Text *text) {
    reserve_release(text->data, text->capacity);
    *text = (Text){0};
}

bool starts_with(const char *string, const char *prefix) {
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool starts_with_any(const char *string, const char *const *prefixes) {
    while (*prefixes && !starts_with(string, *prefixes))
        prefixes++;
    return *prefixes;
}
