#include "report/rule_match.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "report/finding_ids.h"
#include "report/lines_of_text.h"
#include "report/record.h"
#include "report/text.h"

/* What patterns are held against: a list of strings for each PART_ bit, in their order. */
typedef union {
    struct {
        json_t *calls, *kernels, *functions, *files, *libraries;
    };
    json_t *by_part[5];
} Subjects;

enum {
    PART_COUNT = sizeof(Subjects) / sizeof(json_t *)
};

Word function_without_parameters(const char *name) {
    const char *closing = strrchr(name, ')');
    /* As in "(anonymous namespace)::f", the last parentheses may be part of the name. */
    if (!closing || strstr(closing, "::"))
        return word_of(name);
    size_t length = (size_t)(closing - name) + 1;
    for (int depth = 0; length-- > 1;) {
        depth += (name[length] == ')') - (name[length] == '(');
        if (depth == 0)
            return (Word){name, length};
    }
    return word_of(name);
}

static void add_name(json_t *list, const char *name) {
    if (!name)
        return;
    lines_add(list, "%s", name);
    lines_add(list, "%.*s", (int)function_without_parameters(name).length, name);
}

static void add_path(json_t *list, const char *path, const char *position) {
    lines_add(list, "%s", path);
    lines_add(list, "%s", text_file_name(path));
    lines_add(list, "%s%s", path, position);
    lines_add(list, "%s%s", text_file_name(path), position);
}

static void add_frame(Subjects *subjects, const json_t *finding, const json_t *frame) {
    add_name(subjects->functions, record_text(frame, "function"));
    char position[32];
    snprintf(position, sizeof position, ":%lld", record_number(frame, "line"));
    if (record_text(frame, "file"))
        add_path(subjects->files, record_text(frame, "file"), position);
    const json_t *module = frame_module(finding, frame);
    char *path = module ? module_path(module) : NULL;
    if (path) {
        snprintf(position, sizeof position, "+%s", record_text(frame, "offset"));
        add_path(subjects->libraries, path, position);
    }
    free(path);
}

static Subjects subjects_of(const json_t *finding) {
    Subjects subjects;
    for (size_t i = 0; i < PART_COUNT; i++)
        subjects.by_part[i] = json_array();
    const json_t *call = json_object_get(finding, "call");
    const json_t *kernel = json_object_get(finding, "kernel");
    add_name(subjects.calls, record_text(call, "name"));
    add_name(subjects.kernels, record_text(kernel, "name"));
    add_name(subjects.kernels, record_text(kernel, "symbol"));
    json_array_extend(subjects.functions, subjects.calls);
    json_array_extend(subjects.functions, subjects.kernels);
    add_name(subjects.calls, record_text(call, "result"));
    const json_t *stacks[] = {finding_stack(finding, 0), finding_device_stack(finding)};
    for (size_t i = 0; i < sizeof stacks / sizeof(json_t *); i++) {
        for (size_t j = 0; j < json_array_size(stacks[i]); j++)
            add_frame(&subjects, finding, json_array_get(stacks[i], j));
    }
    return subjects;
}

static bool is_failed_call(const char *id) {
    return word_index_in_list(FAILED_CALL_IDS, word_of(id)) >= 0;
}

static bool any_matches(const char *glob, const json_t *list) {
    for (size_t i = 0; lines_at(list, i); i++) {
        if (fnmatch(glob, lines_at(list, i), 0) == 0)
            return true;
    }
    return false;
}

static bool term_matches(const Term *term, const char *id, const Subjects *subjects) {
    if (term->id && fnmatch(term->id, id, 0) != 0 &&
        !(term->covers_failed_calls && is_failed_call(id)))
        return false;
    bool found = !term->glob;
    for (size_t i = 0; !found && i < PART_COUNT; i++)
        found = term->parts & 1U << i && any_matches(term->glob, subjects->by_part[i]);
    return found;
}

json_t *rules_matching(const RuleFile *file, const json_t *finding) {
    Subjects subjects = subjects_of(finding);
    json_t *lines = json_array();
    for (size_t i = 0; i < file->count; i++) {
        const Rule *rule = &file->rules[i];
        bool matches = true;
        for (size_t j = 0; matches && j < rule->term_count; j++)
            matches = term_matches(&rule->terms[j], record_text(finding, "id"), &subjects);
        if (matches)
            json_array_append_new(lines, json_integer(rule->line));
    }
    for (size_t i = 0; i < PART_COUNT; i++)
        json_decref(subjects.by_part[i]);
    return lines;
}
