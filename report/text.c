#include "report/text.h"

#include <string.h>
#include <time.h>
#include <unistd.h>

#include "common/phrase.h"
#include "common/printable.h"

bool text_equals(const char *text, const char *other) {
    return text && other && strcmp(text, other) == 0;
}

bool text_starts_with(const char *text, const char *prefix) {
    return text && strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_is_hex(const char *text) {
    return text && *text && !text[strspn(text, HEX_DIGITS)];
}

bool text_starts_with_any(const char *text, const char *const *prefixes) {
    for (; *prefixes; prefixes++) {
        if (text_starts_with(text, *prefixes))
            return true;
    }
    return false;
}

bool text_contains_any(const char *text, const char *const *parts) {
    for (; text && *parts; parts++) {
        if (strstr(text, *parts))
            return true;
    }
    return false;
}

const char *text_file_name(const char *path) {
    const char *slash = path ? strrchr(path, '/') : NULL;
    return slash ? slash + 1 : path;
}

/* Returns how many bytes it took. */
static size_t write_character(FILE *out, const char *text, size_t size) {
    size_t length = *text == '\t' ? 1 : printable_length(text, size);
    if (length)
        fwrite(text, 1, length, out);
    else
        fprintf(out, "\\x%02x", (unsigned char)*text);
    return length ? length : 1;
}

void text_write(FILE *out, const char *text) {
    text_write_at_most(out, text, SIZE_MAX);
}

void text_write_at_most(FILE *out, const char *text, size_t most) {
    if (!text)
        return;
    const char *end = text + strlen(text);
    for (; text < end && most; most--)
        text += write_character(out, text, (size_t)(end - text));
    if (text < end)
        fputs("...", out);
}

void text_write_data(FILE *out, const char *bytes, size_t size) {
    if (!isatty(fileno(out))) {
        fwrite(bytes, 1, size, out);
        return;
    }
    for (size_t done = 0; done < size;) {
        if (bytes[done] == '\n')
            fputc(bytes[done++], out);
        else
            done += write_character(out, bytes + done, size - done);
    }
}

void text_write_count(FILE *out, long long count, const char *one, const char *many) {
    Phrase number = count < 0 ? phrase("%lld", count) : grouped((uint64_t)count);
    fprintf(out, "%s %s", number.text, count == 1 ? one : many);
}

void text_write_time(FILE *out, double seconds) {
    static const double YEAR_10000 = 253402300800.0;
    struct tm parts;
    char text[sizeof "9999-12-31 23:59:59"];
    if (seconds > 0 && seconds < YEAR_10000 && gmtime_r(&(time_t){(time_t)seconds}, &parts) &&
        strftime(text, sizeof text, "%Y-%m-%d %H:%M:%S", &parts))
        fprintf(out, ", at %s UTC", text);
}
