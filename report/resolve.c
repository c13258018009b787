#include "report/resolve.h"

#include <stdlib.h>

#include "report/fold.h"
#include "report/record.h"
#include "report/source.h"
#include "symbolize/demangle.h"

/* Thrust inlines several dozen calls into one address. */
enum {
    DEEPEST_INLINING = 256
};

static json_t *describe_frame(json_t *address, const SourceFrame *source, bool inlined) {
    json_t *frame = json_copy(address);
    record_set_text(frame, "function", source->function);
    if (source->file && source->line) {
        record_set_text(frame, "file", source->file);
        json_object_set_new(frame, "line", json_integer(source->line));
    }
    if (inlined)
        json_object_set_new(frame, "inlined", json_true());
    return frame;
}

static bool is_inlined(const json_t *frame) {
    return json_is_true(json_object_get(frame, "inlined"));
}

/* One address that was expanded before has become several frames, and must not be again. */
static bool is_resolved(const json_t *frame, const json_t *callee) {
    return frame_has_line(frame) || is_inlined(frame) ||
           (is_inlined(callee) &&
            json_equal(json_object_get(frame, "offset"), json_object_get(callee, "offset")));
}

static void append_symbolized(json_t *frames, Binary *binary, json_t *frame) {
    SourceFrame sources[DEEPEST_INLINING];
    uint64_t offset;
    size_t count = 0;
    if (binary && frame_offset(frame, &offset))
        count = binary_symbolize(binary, offset, sources, DEEPEST_INLINING);
    if (count == 0)
        json_array_append(frames, frame);
    for (size_t i = 0; i < count; i++)
        json_array_append_new(frames, describe_frame(frame, &sources[i], i + 1 < count));
}

static void symbolize_stack(Binaries *binaries, const json_t *finding, json_t *stack) {
    json_t *frames = json_array();
    if (!frames)
        return;
    const json_t *callee = NULL;
    for (size_t i = 0; i < json_array_size(stack); i++) {
        json_t *frame = json_array_get(stack, i);
        if (fold_is_checker(finding, frame))
            continue;
        Binary *binary = binaries_find(binaries, frame_module(finding, frame));
        append_symbolized(frames, is_resolved(frame, callee) ? NULL : binary, frame);
        if (fold_is_main(json_array_get(frames, json_array_size(frames) - 1)))
            break;
        callee = frame;
    }
    json_array_clear(stack);
    json_array_extend(stack, frames);
    json_decref(frames);
}

static void name_kernel(json_t *kernel) {
    const char *symbol = record_text(kernel, "symbol");
    char *name = symbol ? demangle(symbol) : NULL;
    record_set_text(kernel, "name", name);
    free(name);
}

static void quote_source(json_t *stack) {
    for (size_t i = 0; i < json_array_size(stack); i++) {
        json_t *frame = json_array_get(stack, i);
        if (!frame_has_line(frame))
            continue;
        if (!record_text(frame, "source")) {
            char *line = source_line(record_text(frame, "file"), record_number(frame, "line"));
            record_set_text(frame, "source", line);
            free(line);
        }
        return;
    }
}

void resolve_finding(Binaries *binaries, json_t *finding) {
    name_kernel(json_object_get(finding, "kernel"));
    for (size_t i = 0; finding_stack(finding, i); i++) {
        symbolize_stack(binaries, finding, finding_stack(finding, i));
        fold_stack(finding, finding_stack(finding, i));
    }
    quote_source(finding_stack(finding, 0));
}
