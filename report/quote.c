#include "report/quote.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

#include "report/record.h"
#include "report/source.h"
#include "report/text.h"
#include "symbolize/binary_parts.h"

enum {
    CLOCK_SLACK_S = 60
};

/* Where compilers and notebooks write the source that they are about to run. */
static const char *const GENERATED[] = {"/torchinductor", "/ipykernel_", "/.", NULL};

static double seconds_of(const struct stat *status) {
    return (double)status->st_mtim.tv_sec + (double)status->st_mtim.tv_nsec / 1e9;
}

/* A kernel shares its symbol with its host stub. */
static Binary *binary_of_kernel(Binaries *binaries, const json_t *finding) {
    const char *symbol = record_text(json_object_get(finding, "kernel"), "symbol");
    const json_t *modules = json_object_get(finding, "modules");
    for (size_t i = 0; symbol && i < json_array_size(modules); i++) {
        Binary *binary = binaries_find(binaries, json_array_get(modules, i));
        if (binary && binary_function_of_symbol(binary, symbol))
            return binary;
    }
    return NULL;
}

/* When the frame's code was made from its source, as near as is known; 0 when nothing is. */
static double time_of_code(Binaries *binaries, const json_t *finding, const json_t *frame) {
    const json_t *module = frame_module(finding, frame);
    Binary *binary = binaries_find(binaries, module);
    if (!module && !frame_is_python(frame))
        binary = binary_of_kernel(binaries, finding);
    if (binary)
        return seconds_of(&binary_file(binary)->status);
    bool is_generated = text_contains_any(record_text(frame, "file"), GENERATED);
    return is_generated ? 0 : json_number_value(json_object_get(finding, "started"));
}

static void quote(Binaries *binaries, const json_t *finding, json_t *frame) {
    const char *path = record_text(frame, "file");
    struct stat status;
    if (record_text(frame, "source") || stat(path, &status) != 0)
        return;
    char *line = source_line(path, record_number(frame, "line"));
    if (!line)
        return;
    record_set_text(frame, "source", line);
    free(line);
    double made = time_of_code(binaries, finding, frame);
    /* A date in the future comes from another machine's clock, and tells nothing. */
    if (made > 0 && seconds_of(&status) > made && status.st_mtime < time(NULL) + CLOCK_SLACK_S)
        json_object_set_new(frame, "source_is_newer", json_true());
}

static json_t *first_with_line(json_t *stack, bool only_python) {
    for (size_t i = 0; i < json_array_size(stack); i++) {
        json_t *frame = json_array_get(stack, i);
        if (frame_has_line(frame) && (!only_python || frame_is_python(frame)))
            return frame;
    }
    return NULL;
}

void quote_first(Binaries *binaries, const json_t *finding, json_t *stack) {
    json_t *frame = first_with_line(stack, false);
    if (frame)
        quote(binaries, finding, frame);
}

void quote_first_of_python(Binaries *binaries, const json_t *finding, json_t *stack) {
    json_t *frame = first_with_line(stack, true);
    if (frame)
        quote(binaries, finding, frame);
}
