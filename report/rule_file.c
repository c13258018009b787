#include "report/rule_file.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "report/lines_of_text.h"
#include "report/text.h"
#include "symbolize/array.h"
#include "symbolize/path.h"

enum {
    LARGEST_FILE = 16 << 20,
    PROBLEM_LIMIT = 50
};

static const char *unfit_because(const struct stat *status) {
    if (S_ISDIR(status->st_mode))
        return strerror(EISDIR);
    if (S_ISFIFO(status->st_mode) || S_ISSOCK(status->st_mode))
        return "it is a pipe, and each process must be able to read it";
    return status->st_size > LARGEST_FILE ? "it is larger than 16 MiB" : NULL;
}

char *rule_file_bytes(int descriptor, size_t *size, const char **cause) {
    struct stat status = {0};
    *cause = fstat(descriptor, &status) == 0 ? unfit_because(&status) : strerror(errno);
    if (*cause)
        return NULL;
    char *bytes = calloc((size_t)status.st_size + 1, 1);
    ssize_t length = bytes ? 0 : -1;
    if (bytes && status.st_size)
        length = pread(descriptor, bytes, (size_t)status.st_size, 0);
    *size = (size_t)length;
    if (length >= 0)
        return bytes;
    *cause = strerror(errno);
    free(bytes);
    return NULL;
}

/* A file of rules starts with ASCII, so UTF-16 shows even with no byte order mark. */
static const char *wide_encoding_of(const char *bytes, size_t size) {
    if (size < 2)
        return NULL;
    if (text_starts_with(bytes, "\xff\xfe") || !bytes[1])
        return "UTF-16LE";
    return text_starts_with(bytes, "\xfe\xff") || !bytes[0] ? "UTF-16BE" : NULL;
}

static char *decode(const char *encoding, char *bytes, size_t *size) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return NULL;
    size_t room = 2 * *size;
    char *text = calloc(room + 1, 1);
    char *end = text;
    if (text && iconv(converter, &bytes, size, &end, &room) == (size_t)-1) {
        free(text);
        text = end = NULL;
    }
    *size = (size_t)(end - text);
    iconv_close(converter);
    return text;
}

static char *read_text(const char *path, const char **cause) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        *cause = strerror(errno);
        return NULL;
    }
    size_t size;
    char *text = rule_file_bytes(descriptor, &size, cause);
    close(descriptor);
    if (!text)
        return NULL;
    const char *encoding = wide_encoding_of(text, size);
    if (encoding) {
        char *wide = text;
        text = decode(encoding, wide, &size);
        free(wide);
    }
    if (text && strlen(text) == size)
        return text;
    *cause = "it is not text in UTF-8 or UTF-16";
    free(text);
    return NULL;
}

/* False for a line that is neither a rule, a comment nor empty. */
static bool read_line(RuleFile *file, Word line, int number) {
    Word text = rule_text_of(line);
    if (!text.length)
        return true;
    Rule rule = {.line = number};
    Message problem = {0};
    file->rules = array_with_room(file->rules, file->count, &file->capacity, sizeof rule);
    if (file->count == file->capacity) {
        message_add(&problem, "out of memory");
    } else if (rule_parse(&rule, text, &problem)) {
        file->rules[file->count++] = rule;
        return true;
    }
    rule_release(&rule);
    if (json_array_size(file->problems) < PROBLEM_LIMIT)
        lines_add(file->problems, "%s:%d: bad suppression: %s", file->path, number, problem.text);
    return false;
}

/* Text copied from a web page has these for spaces. One inside a name may belong to it. */
static void blank_no_break_spaces(char *text) {
    static const char SEPARATORS[] = " \t\r\n:&#";
    for (char *at = text, *end; (at = strstr(at, NO_BREAK_SPACE)); at = end) {
        for (end = at; text_starts_with(end, NO_BREAK_SPACE);)
            end += strlen(NO_BREAK_SPACE);
        if (at == text || strchr(SEPARATORS, at[-1]) || strchr(SEPARATORS, *end))
            memset(at, ' ', (size_t)(end - at));
    }
}

static void read_lines(RuleFile *file, const char *text) {
    size_t bad = 0;
    for (int number = 1; *text; number++) {
        /* Files that were joined have a mark at the start of each. */
        text += text_starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
        size_t length = strcspn(text, "\r\n");
        bad += !read_line(file, (Word){text, length}, number);
        text += length;
        text += text_starts_with(text, "\r\n") ? 2 : *text != '\0';
    }
    if (bad > PROBLEM_LIMIT)
        lines_add(file->problems, "%s: %zu more lines are bad", file->path, bad - PROBLEM_LIMIT);
}

bool rule_file_read(RuleFile *file, const char *path) {
    *file = (RuleFile){.path = path_join(NULL, path), .problems = json_array()};
    const char *cause = strerror(ENOMEM);
    char *text = file->path ? read_text(path, &cause) : NULL;
    if (!text) {
        lines_add(file->problems, "cannot read the suppressions file %s: %s",
                  file->path ? file->path : path, cause);
        return false;
    }
    blank_no_break_spaces(text);
    read_lines(file, text);
    free(text);
    return true;
}

void rule_file_release(RuleFile *file) {
    for (size_t i = 0; i < file->count; i++)
        rule_release(&file->rules[i]);
    free(file->rules);
    free(file->path);
    json_decref(file->problems);
    *file = (RuleFile){0};
}

json_t *rule_file_unused(const RuleFile *file, const json_t *used) {
    size_t last = file->count ? (size_t)file->rules[file->count - 1].line : 0;
    bool *is_used = calloc(last + 1, sizeof *is_used);
    json_t *lines = json_array();
    for (size_t i = 0; is_used && i < json_array_size(used); i++) {
        size_t line = (size_t)json_integer_value(json_array_get(used, i));
        is_used[line <= last ? line : 0] = true;
    }
    for (size_t i = 0; is_used && i < file->count; i++) {
        const Rule *rule = &file->rules[i];
        if (!is_used[rule->line])
            lines_add(lines, "%s:%d: unused suppression: %s matched nothing", file->path,
                      rule->line, rule->text);
    }
    free(is_used);
    return lines;
}
