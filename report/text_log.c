#include "report/text_log.h"

#include <stdlib.h>
#include <string.h>

#include "common/spelling.h"
#include "report/frame_line.h"
#include "report/missing_lines.h"
#include "report/record.h"
#include "report/render_gpu.h"
#include "report/resolve.h"
#include "report/text.h"

static void copy_line(const TextLog *log, const char *line) {
    text_write(log->renderer->out, line);
    fputc('\n', log->renderer->out);
}

static const char *past_prefix(const TextLog *log, const char *line) {
    return line + strnlen(line, log->prefix);
}

static size_t prefix_of_headline(const char *line, const char *mark) {
    while (mark > line && strchr(DECIMAL_DIGITS, mark[-1]))
        mark--;
    return mark - line > 2 ? (size_t)(mark - line) - strlen("==") : 0;
}

static void resolve_stack(TextLog *log, json_t *stack) {
    if (log->is_related) {
        resolve_related_stack(log->binaries, log->finding, stack);
        return;
    }
    resolve_finding(log->binaries, log->finding);
    if (!log->notice)
        log->notice = missing_lines_notice(log->binaries, log->finding);
}

static void write_stack(TextLog *log) {
    json_t *stack = finding_stack(log->finding, 0);
    if (!json_array_size(stack))
        return;
    json_t *modules = json_object_get(log->finding, "modules");
    json_t *before = json_deep_copy(stack);
    if (json_array_size(modules))
        resolve_stack(log, stack);
    if (json_equal(before, stack)) {
        for (size_t i = 0; i < json_array_size(log->lines); i++)
            copy_line(log, json_string_value(json_array_get(log->lines, i)));
    } else {
        char *prefix = strndup(json_string_value(json_array_get(log->lines, 0)), log->prefix);
        Renderer renderer = *log->renderer;
        renderer.prefix = prefix;
        render_stack(&renderer, log->finding, stack);
        free(prefix);
    }
    json_decref(before);
    json_array_clear(stack);
    json_array_clear(modules);
    json_array_clear(log->lines);
    log->is_related = true;
}

void text_log_finish(TextLog *log) {
    write_stack(log);
    json_decref(log->finding);
    json_decref(log->lines);
    log->finding = log->lines = NULL;
    log->is_related = false;
}

static bool add_to_stack(TextLog *log, const char *line) {
    json_t *stack = finding_stack(log->finding, 0);
    unsigned long number = 0;
    size_t prefix;
    const char *body = frame_line_body(line, &number, &prefix);
    const char *source = json_array_size(stack) ? frame_line_source(past_prefix(log, line)) : NULL;
    if (body && number == 0) {
        write_stack(log);
        log->prefix = prefix;
    }
    /* A stack that other output has cut in two keeps its numbers, and so stays as it is. */
    if (body && number == json_array_size(stack))
        json_array_append_new(stack,
                              frame_line_parse(body, json_object_get(log->finding, "modules")));
    else if (source)
        record_set_text(json_array_get(stack, json_array_size(stack) - 1), "source", source);
    else
        return false;
    json_array_append_new(log->lines, json_string_nocheck(line));
    return true;
}

static void set_member(json_t *object, const char *name, Word value) {
    json_object_set_new(object, name, json_stringn_nocheck(value.start, value.length));
}

static void read_kernel(TextLog *log, const char *text) {
    const char *size = strstr(text, LAUNCH_MARK "(");
    set_member(json_object_get(log->finding, "kernel"), "symbol",
               word_trim((Word){text, size ? (size_t)(size - text) : strlen(text)}));
}

/* After a call's own line, this label heads a related place like any other. */
static void start_launch(TextLog *log) {
    log->is_related = record_text(json_object_get(log->finding, "call"), "name");
    if (log->is_related)
        return;
    json_object_set_new(log->finding, "gpu", json_object());
    json_object_set_new(log->finding, "launch", json_object());
}

/* False when `text` does not start with a call. */
static bool read_call(TextLog *log, const char *text) {
    Word name = {text, strcspn(text, "( ")};
    if (text[name.length] == '(')
        set_member(json_object_get(log->finding, "call"), "name", name);
    return text[name.length] == '(';
}

static void read_detail(TextLog *log, const char *line) {
    static const char kernel[] = "kernel: ";
    Word text = word_trim(word_of(line));
    if (text_starts_with(text.start, kernel))
        read_kernel(log, text.start + strlen(kernel));
    else if (text_equals(text.start, LAUNCH_LABEL ":"))
        start_launch(log);
    else if (text_starts_with(text.start, SURFACED_MARK))
        log->is_related = !read_call(log, text.start + strlen(SURFACED_MARK));
    else if (text_starts_with(text.start, WAITING_MARK))
        log->is_related = !read_call(log, text.start + strlen(WAITING_MARK));
    else if (!read_call(log, text.start) && text.start > line && text.length &&
             text.start[text.length - 1] == ':')
        log->is_related = true;
}

void text_log_add(TextLog *log, const char *line) {
    const char *mark = strstr(line, HEADLINE_MARK);
    if (mark) {
        text_log_finish(log);
        log->prefix = prefix_of_headline(line, mark);
    }
    if (!log->finding) {
        log->finding = json_pack("{s{}s{}s[]s[]}", "call", "kernel", "stack", "modules");
        log->lines = json_array();
    }
    if (add_to_stack(log, line) || is_missing_lines_notice(line))
        return;
    write_stack(log);
    read_detail(log, past_prefix(log, line));
    copy_line(log, line);
}
