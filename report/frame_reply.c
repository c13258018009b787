#include "report/frame_reply.h"

#include <inttypes.h>

#include "report/libraries.h"
#include "report/record.h"
#include "report/render_stack.h"
#include "report/text.h"

enum {
    INLINING_LIMIT = 256
};

static size_t count_inlined(Binary *binary, uint64_t offset, const json_t *frame) {
    SourceFrame sources[INLINING_LIMIT];
    size_t count = binary ? binary_symbolize(binary, offset, sources, INLINING_LIMIT) : 0;
    for (size_t i = 0; i < count; i++) {
        if (sources[i].line == record_number(frame, "line") && sources[i].function &&
            text_equals(record_text(frame, "function"), sources[i].function))
            return i;
    }
    return 0;
}

void frame_reply_write(Binaries *binaries, const Renderer *renderer, const json_t *finding) {
    const json_t *stack = finding_stack(finding, 0);
    for (size_t i = 0; i < json_array_size(stack); i++) {
        const json_t *frame = json_array_get(stack, i);
        const json_t *module = frame_module(finding, frame);
        uint64_t offset;
        if (json_object_get(frame, "tail_call"))
            continue;
        /* Folding leaves a stack whole when none of it is the user's. */
        if (!module || !frame_offset(frame, &offset) ||
            is_system_library(text_file_name(record_text(module, "path"))))
            return;
        fprintf(renderer->out, "%" PRIx64 " %zu ", offset,
                count_inlined(binaries_find(binaries, module), offset, frame));
        render_location(renderer, finding, frame);
        return;
    }
}
