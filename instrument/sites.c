#include "instrument/sites.h"

#include "instrument/ptx/edit.h"
#include "report/fold.h"
#include "report/record.h"
#include "symbolize/demangle.h"
#include "symbolize/path.h"

#include <stdlib.h>
#include <string.h>

enum {
    FRAME_LIMIT = 64
};

struct Sites {
    json_t *places, *lines; /* from text to its number */
    uint32_t count;
    /* The last look-up: neighbours mostly share it. */
    const PtxFunction *function;
    const PtxLocation *location;
    uint32_t place, line;
};

static void append_frame(json_t *frames, const PtxFunction *function, const PtxLocation *location) {
    bool is_inlined = location && location->inlined_at;
    const char *symbol = is_inlined ? location->function : function->symbol->name;
    const char *file =
        location && location->line ? ptx_file(function->module, location->file) : NULL;
    char *name = symbol ? demangle(symbol) : NULL;
    char *path = file ? path_join(NULL, file) : NULL;
    json_t *frame = json_object();
    frame_describe(frame, &(SourceFrame){name, path, path ? location->line : 0}, is_inlined);
    json_array_append_new(frames, frame);
    free(path);
    free(name);
}

static json_t *frames_at(const PtxFunction *function, const PtxLocation *location) {
    json_t *frames = json_array();
    for (; location && location->inlined_at; location = location->inlined_at)
        if (json_array_size(frames) < FRAME_LIMIT)
            append_frame(frames, function, location);
    append_frame(frames, function, location);
    fold_device_stack(frames);
    return frames;
}

bool site_is_users(const PtxFunction *function, const PtxStatement *statement) {
    json_t *frames = frames_at(function, statement->location);
    bool is_users = is_users_on_device(json_array_get(frames, 0));
    json_decref(frames);
    return is_users;
}

static uint32_t number_of(json_t *numbers, const char *text) {
    if (!json_object_get(numbers, text))
        json_object_set_new_nocheck(numbers, text,
                                    json_integer((json_int_t)json_object_size(numbers)));
    return (uint32_t)json_integer_value(json_object_get(numbers, text));
}

/* A path may be in any encoding, which json_dumps would refuse. */
static char *line_of_json(const json_t *value) {
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out || !record_write(value, out) || fclose(out) != 0)
        abort();
    return text;
}

static void find_place(Rewrite *rewrite, const PtxFunction *function, const PtxLocation *location) {
    struct Sites *sites = rewrite->sites;
    json_t *frames = frames_at(function, location);
    json_t *top = json_array_get(frames, 0);
    char *text = line_of_json(frames);
    /* The instances of a template share a line. */
    if (frame_has_line(top)) {
        json_object_del(top, "function");
        json_object_del(top, "inlined");
    }
    char *line = line_of_json(top);
    size_t known = json_object_size(sites->places);
    sites->place = number_of(sites->places, text);
    if (sites->place == known)
        fputs(text, rewrite_section(rewrite, "places"));
    sites->line = number_of(sites->lines, line);
    sites->function = function;
    sites->location = location;
    free(line);
    free(text);
    json_decref(frames);
}

/* A function's static is "kernel(int*)::tile" to the demangler. */
static void write_name(FILE *out, const PtxSymbol *variable) {
    char *name = variable && variable->space != SPACE_LOCAL ? demangle(variable->name) : NULL;
    const char *last = name ? strrchr(name, ':') : NULL;
    if (name)
        fprintf(out, " %s", last ? last + 1 : name);
    free(name);
}

static uint64_t argument_size(const PtxFunction *function) {
    uint64_t size = 0;
    for (size_t i = 0; function->is_kernel && i < function->parameter_count; i++) {
        const PtxSymbol *parameter = function->parameters[i];
        uint64_t align = parameter->align ? parameter->align : 1;
        /* What is aligned further lies where the hardware puts it. */
        if (!parameter->size || align > 2 * sizeof(uint64_t))
            break;
        size = (size + align - 1) / align * align + parameter->size;
    }
    return size < DEEP_ARGUMENT_LIMIT ? size : DEEP_ARGUMENT_LIMIT;
}

uint64_t site_add(Rewrite *rewrite, const PtxFunction *function, const Access *access,
                  const PtxSymbol *variable) {
    if (!rewrite->sites) {
        rewrite->sites = ptx_allocate(rewrite->module, 1, sizeof *rewrite->sites);
        rewrite->sites->places = json_object();
        rewrite->sites->lines = json_object();
    }
    struct Sites *sites = rewrite->sites;
    if (sites->function != function || sites->location != access->statement->location)
        find_place(rewrite, function, access->statement->location);
    FILE *out = rewrite_section(rewrite, "sites");
    fprintf(out, "%u %d", sites->place, (int)access->action);
    write_name(out, variable);
    fputc('\n', out);
    return (sites->count++ & DEEP_SITE_MASK) | (uint64_t)sites->line << DEEP_SITE_BITS |
           argument_size(function) << DEEP_SITE_ARGUMENTS_SHIFT;
}

const char *site_arguments(PtxFunction *function, PtxStatement *before) {
    if (!argument_size(function))
        return "0";
    const char *pointer = ptx_new_register(function, "b64");
    ptx_insert(function, before, "mov.u64 %s, %s; cvta.param.u64 %s, %s;", pointer,
               function->parameters[0]->name, pointer, pointer);
    return pointer;
}

void sites_release(Rewrite *rewrite) {
    if (!rewrite->sites)
        return;
    json_decref(rewrite->sites->places);
    json_decref(rewrite->sites->lines);
    rewrite->sites = NULL;
}
