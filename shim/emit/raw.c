#include "shim/emit/raw.h"

#include "common/job.h"
#include "shim/api/arguments.h"
#include "shim/api/fault_statuses.h"
#include "shim/base/heap.h"
#include "shim/base/json.h"
#include "shim/base/json_path.h"
#include "shim/base/settings.h"
#include "shim/state/stacks.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

static const char *const SEVERITIES[] = {"error", "warning", "note"};
static const char SHORTAGE[] =
    "the checker has run out of memory, so it may not know every allocation and handle";

enum {
    REPORT_MODULE_LIMIT = 512
};

typedef struct {
    const Module *items[REPORT_MODULE_LIMIT];
    size_t count;
} ModuleList;

/* REPORT_MODULE_LIMIT when the list is full. */
static size_t index_in(ModuleList *list, const Module *module) {
    size_t index = 0;
    while (index < list->count && list->items[index] != module)
        index++;
    if (index == list->count && index < REPORT_MODULE_LIMIT)
        list->items[list->count++] = module;
    return index;
}

static const char *reason_of(const Call *call) {
    bool is_told = call && call->status != STATUS_SUCCESS && !status_is_sticky(call->status);
    return is_told ? call->reason : "";
}

/* Start with `*cursor` 0. */
static bool next_detail(const Finding *finding, size_t *cursor, Text *line) {
    const char *start = text_string(&finding->details) + *cursor;
    const char *end = strchr(start, '\n');
    text_release(line);
    if (!end)
        return false;
    text_add_bytes(line, start, (size_t)(end - start));
    *cursor += (size_t)(end - start) + 1;
    return true;
}

static void details_json(Text *json, const Finding *finding) {
    Text line = {0};
    text_add(json, ",\"details\":[");
    for (size_t cursor = 0; next_detail(finding, &cursor, &line);)
        json_string(json, NULL, text_string(&line));
    if (heap_ran_out())
        json_string(json, NULL, SHORTAGE);
    text_add(json, "]");
}

static void python_json(Text *json, uint32_t frames) {
    PythonFrame frame;
    for (size_t index = 0; python_frame(frames, index, &frame); index++) {
        json_separate(json);
        text_add(json, "{");
        json_string(json, "function", frame.function);
        json_string(json, "file", frame.file);
        text_format(json, ",\"line\":%" PRIu64 ",\"language\":\"python\"}", frame.line);
    }
}

static bool frame_of(StackId stack, uint64_t caller, size_t index, Frame *frame) {
    if (!caller || index)
        return stack_frame(stack, index, frame);
    frame->module = module_containing(caller);
    frame->offset = caller - (frame->module ? frame->module->bias : 0);
    return true;
}

static void stack_json(Text *json, StackId stack, uint64_t caller, ModuleList *modules) {
    json_key(json, "stack");
    text_add(json, "[");
    Frame frame;
    for (size_t index = 0; frame_of(stack, caller, index, &frame); index++) {
        json_separate(json);
        text_add(json, "{");
        size_t number = frame.module ? index_in(modules, frame.module) : REPORT_MODULE_LIMIT;
        if (number < REPORT_MODULE_LIMIT)
            text_format(json, "\"module\":%zu,", number);
        text_format(json, "\"offset\":\"0x%" PRIx64 "\"}", frame.offset);
    }
    python_json(json, stack_python_frames(stack));
    text_add(json, "]");
}

static void call_json(Text *json, const Call *call) {
    text_add(json, ",\"call\":{");
    json_string(json, "name", function_name(call->function).text);
    text_add(json, ",\"arguments\":[");
    for (const ApiMember *parameter = call->function->parameters; parameter->name; parameter++) {
        Text value = {0};
        argument_format(&value, call, parameter);
        json_separate(json);
        text_add(json, "{");
        json_string(json, "name", parameter->name);
        json_string(json, "value", text_string(&value));
        text_add(json, "}");
        text_release(&value);
    }
    text_add(json, "]");
    if (call->returned) {
        json_string(json, "result", status_name(call->function, call->status).text);
        text_format(json, ",\"code\":%" PRIu32, call->status);
    }
    text_add(json, "}");
}

static void modules_json(Text *json, const ModuleList *modules) {
    text_add(json, ",\"modules\":[");
    for (size_t i = 0; i < modules->count; i++) {
        const Module *module = modules->items[i];
        json_separate(json);
        text_add(json, "{");
        json_path_members(json, module->path);
        if (module->build_id[0])
            json_string(json, "build_id", module->build_id);
        if (module->stamp)
            json_string(json, "stamp", module->stamp);
        text_add(json, "}");
    }
    text_add(json, "]");
}

void raw_json(Text *json, const Report *report) {
    const Finding *finding = report->finding;
    ModuleList modules = {.count = 0};
    json_begin_record(json, "finding", text_string(&finding->message));
    json_string(json, "severity", SEVERITIES[finding->severity]);
    json_string(json, "id", finding->id);
    text_format(json, ",\"number\":%u", report->number);
    uint64_t started = settings_start_time();
    text_format(json, ",\"started\":%" PRIu64 ".%06" PRIu64, started / 1000000, started % 1000000);
    if (report->call)
        call_json(json, report->call);
    if (finding->kernel) {
        text_add(json, ",\"kernel\":{");
        json_string(json, "symbol", finding->kernel);
        text_add(json, "}");
    }
    if (reason_of(report->call)[0])
        json_string(json, "reason", reason_of(report->call));
    if (finding->details.length || heap_ran_out())
        details_json(json, finding);
    if (!finding->members.failed)
        text_add(json, text_string(&finding->members));
    if (settings()->full_stacks)
        text_add(json, ",\"full_stacks\":true");
    stack_json(json, report->stack, report->caller, &modules);
    text_add(json, ",\"related\":[");
    for (size_t i = 0; i < finding->citation_count; i++) {
        json_separate(json);
        text_add(json, "{");
        json_string(json, "label", finding->citations[i].label.text);
        stack_json(json, finding->citations[i].stack, 0, &modules);
        text_add(json, "}");
    }
    text_add(json, "]");
    if (finding->hint.length)
        json_string(json, "hint", finding->hint.data);
    modules_json(json, &modules);
}

static void add_line(Text *text, const char *prefix, const char *words, const char *suffix) {
    if (!words || !words[0])
        return;
    text_add(text, prefix);
    text_add_printable(text, words);
    text_format(text, "%s\n", suffix);
}

static void python_text(Text *text, uint32_t frames, size_t first_number) {
    PythonFrame frame;
    for (size_t index = 0; python_frame(frames, index, &frame); index++) {
        text_format(text, "    #%zu ", first_number + index);
        text_add_printable(text, frame.function);
        text_add(text, " ");
        text_add_printable(text, frame.file);
        text_format(text, ":%" PRIu64 "\n", frame.line);
    }
}

static void stack_text(Text *text, StackId stack, uint64_t caller) {
    Frame frame;
    size_t index = 0;
    for (; frame_of(stack, caller, index, &frame); index++) {
        text_format(text, "    #%zu ", index);
        if (frame.module)
            text_add_printable(text, frame.module->path);
        text_format(text, "%s0x%" PRIx64, frame.module ? "+" : "", frame.offset);
        if (frame.module && frame.module->build_id[0])
            text_format(text, " (build id %s)", frame.module->build_id);
        text_add(text, "\n");
    }
    python_text(text, stack_python_frames(stack), index);
}

static void call_text(Text *text, const Call *call) {
    Text line = {0};
    text_format(&line, "%s(", function_name(call->function).text);
    for (const ApiMember *parameter = call->function->parameters; parameter->name; parameter++) {
        text_format(&line, "%s%s=", parameter == call->function->parameters ? "" : ", ",
                    parameter->name);
        argument_format(&line, call, parameter);
    }
    text_add(&line, ")");
    if (call->returned)
        text_format(&line, " = %s", status_name(call->function, call->status).text);
    add_line(text, "  ", line.data, "");
    text_release(&line);
}

void raw_text(Text *text, const Report *report) {
    const Finding *finding = report->finding;
    Phrase heading = phrase("==%d== cudacheck: %s: %s: ", (int)getpid(),
                            SEVERITIES[finding->severity], finding->id);
    add_line(text, heading.text, finding->message.data, job_tag().text);
    if (report->call)
        call_text(text, report->call);
    add_line(text, "  kernel: ", finding->kernel, "");
    add_line(text, "  driver: ", reason_of(report->call), "");
    stack_text(text, report->stack, report->caller);
    Text line = {0};
    for (size_t cursor = 0; next_detail(finding, &cursor, &line);)
        add_line(text, "  ", line.data, "");
    add_line(text, "  ", heap_ran_out() ? SHORTAGE : "", "");
    for (size_t i = 0; i < finding->citation_count; i++) {
        add_line(text, "  ", finding->citations[i].label.text, ":");
        stack_text(text, finding->citations[i].stack, 0);
    }
    add_line(text, "  hint: ", finding->hint.data, "");
}
