#include "report/missing_lines.h"

#include <stdlib.h>
#include <string.h>

#include "report/libraries.h"
#include "report/record.h"
#include "report/record_new.h"
#include "report/render.h"
#include "report/text.h"

#define OPENING "no source lines for "

static bool is_users_to_build(const json_t *module) {
    const char *path = record_text(module, "path");
    return !is_in_system_folder(path) && !is_vendor_library(text_file_name(path));
}

static const json_t *module_without_lines(const json_t *finding) {
    const json_t *stack = finding_stack(finding, 0);
    for (size_t i = 0; i < json_array_size(stack); i++) {
        const json_t *frame = json_array_get(stack, i);
        const json_t *module = frame_module(finding, frame);
        if (frame_has_line(frame))
            return NULL;
        if (module && is_users_to_build(module))
            return module;
    }
    return NULL;
}

json_t *missing_lines_notice(Binaries *binaries, const json_t *finding) {
    const json_t *module = module_without_lines(finding);
    if (!module)
        return NULL;
    const char *cause = binaries_find(binaries, module) ? "build it with -g and do not strip it"
                                                        : "the file is gone or was rebuilt";
    char *message;
    if (asprintf(
            &message,
            OPENING
            "%s: %s; `cudacheck symbolize LOG --binary PATH` takes them from an unstripped copy",
            text_file_name(record_text(module, "path")), cause) < 0)
        return NULL;
    json_t *notice = record_new_notice(finding, message);
    free(message);
    return notice;
}

bool is_missing_lines_notice(const char *line) {
    return strstr(line, HEADLINE_MARK "notice: " OPENING);
}
