#include "report/render_stack.h"

#include <inttypes.h>
#include <stdlib.h>

#include "report/record.h"
#include "report/source.h"
#include "report/text.h"

/* Template instances have names of thousands of characters, which would bury the location. */
enum {
    LONGEST_FUNCTION = 300,
    LONGEST_SOURCE_LINE = 200
};

void render_location(const Renderer *renderer, const json_t *finding, const json_t *frame) {
    const json_t *module = frame_module(finding, frame);
    char *path = NULL;
    uint64_t offset;
    if (frame_has_line(frame)) {
        path = source_short_path(record_text(frame, "file"), renderer->directory);
        text_write(renderer->out, path);
        fprintf(renderer->out, ":%lld", record_number(frame, "line"));
    } else if (frame_offset(frame, &offset)) {
        /* In full, so that `cudacheck symbolize` finds the module from any folder. */
        path = module ? module_path(module) : NULL;
        text_write(renderer->out, path);
        fprintf(renderer->out, "%s0x%" PRIx64, module ? "+" : "", offset);
    }
    free(path);
}

static const json_t *module_shown(const json_t *finding, const json_t *stack, size_t index) {
    const json_t *frame = json_array_get(stack, index);
    return frame_has_line(frame) ? NULL : frame_module(finding, frame);
}

/* Once for each module of a stack is enough to symbolize it later. */
static void render_build_id(const Renderer *renderer, const json_t *finding, const json_t *stack,
                            size_t index) {
    const json_t *module = module_shown(finding, stack, index);
    const char *build_id = record_text(module, "build_id");
    if (!text_is_hex(build_id))
        return;
    for (size_t i = index; i-- > 0;) {
        if (module_shown(finding, stack, i) == module)
            return;
    }
    set_style(renderer, STYLE_FAINT);
    fprintf(renderer->out, " (build id %s)", build_id);
    set_style(renderer, STYLE_PLAIN);
}

static void render_source(const Renderer *renderer, const json_t *frame) {
    const char *source = record_text(frame, "source");
    if (!frame_has_line(frame) || !source)
        return;
    FILE *out = renderer->out;
    text_write(out, renderer->prefix);
    fprintf(out, "%11lld | ", record_number(frame, "line"));
    text_write_at_most(out, source, LONGEST_SOURCE_LINE);
    if (json_is_true(json_object_get(frame, "source_is_newer")))
        fputs("  (may differ: the file is newer than the code that ran)", out);
    fputc('\n', out);
}

void render_stack(const Renderer *renderer, const json_t *finding, const json_t *stack) {
    FILE *out = renderer->out;
    for (size_t i = 0; i < json_array_size(stack); i++) {
        const json_t *frame = json_array_get(stack, i);
        text_write(out, renderer->prefix);
        fprintf(out, "    #%zu", i);
        if (record_text(frame, "function")) {
            fputc(' ', out);
            text_write_at_most(out, record_text(frame, "function"), LONGEST_FUNCTION);
        }
        if (frame_has_line(frame) || record_text(frame, "offset")) {
            fputc(' ', out);
            set_style(renderer, STYLE_CYAN);
            render_location(renderer, finding, frame);
            set_style(renderer, STYLE_PLAIN);
        }
        render_build_id(renderer, finding, stack, i);
        fputc('\n', out);
        render_source(renderer, frame);
    }
}
