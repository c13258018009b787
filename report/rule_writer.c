#include "report/rule_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/planted.h"
#include "common/printable.h"
#include "report/file_lock.h"
#include "report/lines_of_text.h"
#include "report/record.h"
#include "report/rule_match.h"
#include "report/text.h"
#include "symbolize/path.h"

/* The line to blame may be in a wrapper that all calls go through. Frames further out belong to
 * test runners and the like, whose lines change with their release. */
enum {
    FRAMES_IN_RULE = 3,
    LONGEST_NAME = 300
};

static bool is_syntax(Word name, size_t at) {
    const char *c = name.start + at;
    if (text_starts_with(c, NO_BREAK_SPACE))
        return true;
    if (at && c[-1] == ' ')
        return *c == '#' || *c == '&';
    /* A kind may follow any && but that which ends a type. */
    return at && c[-1] == '&' && *c == '&' && at + 1 < name.length && !strchr(",)>", c[1]);
}

/* What the parser would take for a space, a comment, a conjunction or a line's end becomes a star.
 */
static void write_pattern(FILE *out, Word name, const char *position) {
    fputc('^', out);
    size_t at = 0;
    while (at < name.length && at < LONGEST_NAME) {
        size_t length = printable_length(name.start + at, name.length - at);
        if (!length || is_syntax(name, at))
            fputc('*', out);
        else
            fwrite(name.start + at, 1, length, out);
        at += length ? length : 1;
    }
    fprintf(out, "%s%s$", at < name.length ? "*" : "", position);
}

/* Folders are left out, so that the rule holds in another checkout. */
static void write_place(FILE *out, const json_t *finding, const json_t *frame) {
    char position[32];
    const json_t *module = frame_module(finding, frame);
    char *path = module ? module_path(module) : NULL;
    if (frame_has_line(frame)) {
        snprintf(position, sizeof position, ":%lld", record_number(frame, "line"));
        fputs(RULE_AND "file:", out);
        write_pattern(out, word_of(text_file_name(record_text(frame, "file"))), position);
    } else if (path) {
        snprintf(position, sizeof position, "+%s", record_text(frame, "offset"));
        fputs(RULE_AND "library:", out);
        write_pattern(out, word_of(text_file_name(path)), position);
    }
    free(path);
}

static void write_rule(FILE *out, const json_t *finding) {
    const char *kernel = record_text(json_object_get(finding, "kernel"), "name");
    const char *call = record_text(json_object_get(finding, "call"), "name");
    /* Which call meets a fault is a matter of timing. */
    bool is_of_gpu = finding_is_of_gpu(finding);
    const json_t *stack =
        is_of_gpu && !finding_blames_launch(finding) ? NULL : finding_stack(finding, 0);
    const char *name = is_of_gpu ? kernel : record_text(json_array_get(stack, 0), "function");
    const json_t *access = json_array_get(finding_device_stack(finding), 0);
    fprintf(out, "%s:", record_text(finding, "id"));
    /* One report stands for all the launches that run its line. */
    if (finding_is_of_access(finding) && frame_has_line(access)) {
        fputc('*', out);
        write_place(out, finding, access);
        return;
    }
    if (name && *name)
        write_pattern(out, function_without_parameters(name), "");
    else
        fputc('*', out);
    if (call && !is_of_gpu) {
        fputs(RULE_AND "call:", out);
        write_pattern(out, word_of(call), "");
    }
    for (size_t i = 0; i < json_array_size(stack) && i < FRAMES_IN_RULE; i++)
        write_place(out, finding, json_array_get(stack, i));
}

static bool has_line(const char *text, const char *line) {
    for (const char *at = text; (at = strstr(at, line)); at++) {
        if ((at == text || at[-1] == '\n') && strchr("\r\n", at[strlen(line)]))
            return true;
    }
    return false;
}

/* Returns the cause of a failure, or NULL. */
static const char *add_unless_there(int file, const char *old, const json_t *finding) {
    char *entry = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&entry, &size);
    if (!out)
        return strerror(errno);
    fputs(*old && old[strlen(old) - 1] != '\n' ? "\n# " : "# ", out);
    text_write_at_most(out, record_text(finding, "message"), LONGEST_NAME);
    fputc('\n', out);
    long rule_start = ftell(out);
    write_rule(out, finding);
    bool is_new = fflush(out) != 0 || !has_line(old, entry + rule_start);
    fputc('\n', out);
    /* A short write sets no errno. */
    errno = ENOSPC;
    bool done = fclose(out) == 0 && (!is_new || write(file, entry, size) == (ssize_t)size);
    const char *cause = done ? NULL : strerror(errno);
    free(entry);
    return cause;
}

static const char *append(int file, const json_t *finding) {
    /* Where the file system has no locks, a rule may be written twice, which does no harm. */
    file_lock(file);
    const char *cause;
    size_t size;
    char *old = rule_file_bytes(file, &size, &cause);
    if (old && strlen(old) != size)
        cause = "it is not text in UTF-8; name another file";
    else if (old && finding)
        cause = add_unless_there(file, old, finding);
    free(old);
    return cause;
}

bool rule_append(const char *path, const json_t *finding, json_t *problems) {
    int file = open_unless_planted(path, O_RDWR | O_APPEND | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    const char *cause = file < 0 ? strerror(errno) : append(file, finding);
    if (file >= 0)
        close(file);
    char *shown = cause ? path_join(NULL, path) : NULL;
    if (cause)
        lines_add(problems, "cannot write suppressions to %s: %s", shown ? shown : path, cause);
    free(shown);
    return !cause;
}
