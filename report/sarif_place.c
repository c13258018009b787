#include "report/sarif_place.h"

#include <stdlib.h>
#include <string.h>

#include "report/record.h"
#include "report/source.h"
#include "report/text.h"

static const char PLAIN_IN_URI[] =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ" DECIMAL_DIGITS "-._~/";

/* Braces are doubled (section 3.11.5), and "[...](...)", as in operator[](int), would be a link. */
json_t *sarif_message(const char *text) {
    char *escaped = malloc(2 * strlen(text) + 1);
    char *end = escaped;
    for (; escaped && *text; text++) {
        *end++ = *text;
        if (*text == '{' || *text == '}')
            *end++ = *text;
        else if (*text == ']' && text[1] == '(')
            *end++ = ' ';
    }
    json_t *message = json_object();
    json_object_set_new(message, "text", json_stringn_nocheck(escaped, (size_t)(end - escaped)));
    free(escaped);
    return message;
}

json_t *sarif_uri(const char *path) {
    char *text = malloc(sizeof "file://" + 3 * strlen(path));
    if (!text)
        return NULL;
    char *end = stpcpy(text, *path == '/' ? "file://" : "");
    for (; *path; path++)
        end += sprintf(end, strchr(PLAIN_IN_URI, *path) ? "%c" : "%%%02X", (unsigned char)*path);
    json_t *uri = json_string(text);
    free(text);
    return uri;
}

/* Python names code that has no file <stdin>, <string> and so on. */
static bool is_made_up(const char *path) {
    return text_starts_with(path, "<");
}

static json_t *artifact_at(const char *path, const char *directory) {
    char *shortest = path ? source_short_path(path, directory) : NULL;
    json_t *artifact = json_pack("{so}", "uri", sarif_uri(shortest ? shortest : ""));
    if (directory && shortest && *shortest != '/' && !is_made_up(shortest))
        record_set_text(artifact, "uriBaseId", SARIF_SOURCE_ROOT);
    free(shortest);
    return artifact;
}

static json_t *source_place(const json_t *frame, const char *directory) {
    json_t *region = json_pack("{sO}", "startLine", json_object_get(frame, "line"));
    if (record_text(frame, "source") && !json_is_true(json_object_get(frame, "source_is_newer")))
        json_object_set_new(region, "snippet",
                            json_pack("{sO}", "text", json_object_get(frame, "source")));
    return json_pack("{soso}", "artifactLocation",
                     artifact_at(record_text(frame, "file"), directory), "region", region);
}

static json_t *binary_place(const json_t *module, const json_t *frame, const char *directory) {
    char *path = module_path(module);
    json_t *place = json_pack("{so}", "artifactLocation", artifact_at(path, directory));
    uint64_t offset;
    if (frame_offset(frame, &offset) && offset <= INT64_MAX)
        json_object_set_new(place, "address",
                            json_pack("{sI}", "relativeAddress", (json_int_t)offset));
    free(path);
    return place;
}

static json_t *frame_location(const json_t *finding, const json_t *frame, const char *directory) {
    json_t *location = json_object();
    const json_t *module = frame_module(finding, frame);
    if (frame_has_line(frame))
        json_object_set_new(location, "physicalLocation", source_place(frame, directory));
    else if (module)
        json_object_set_new(location, "physicalLocation", binary_place(module, frame, directory));
    if (record_text(frame, "function"))
        json_object_set_new(location, "logicalLocations",
                            json_pack("[{sOss}]", "fullyQualifiedName",
                                      json_object_get(frame, "function"), "kind", "function"));
    return location;
}

static const json_t *frame_to_show(const json_t *stack) {
    for (size_t i = 0; i < json_array_size(stack); i++) {
        const json_t *frame = json_array_get(stack, i);
        if (frame_has_line(frame) && !is_made_up(record_text(frame, "file")))
            return frame;
    }
    return stack_first_with_line(stack) ? stack_first_with_line(stack) : json_array_get(stack, 0);
}

json_t *sarif_location(const json_t *finding, const json_t *stack, const char *directory) {
    const json_t *frame = frame_to_show(stack);
    return frame ? frame_location(finding, frame, directory) : NULL;
}

json_t *sarif_stack(const json_t *finding, const json_t *stack, const char *directory) {
    json_t *frames = json_array();
    for (size_t i = 0; i < json_array_size(stack); i++) {
        json_t *location = frame_location(finding, json_array_get(stack, i), directory);
        json_array_append_new(frames, json_pack("{so}", "location", location));
    }
    return json_pack("{so}", "frames", frames);
}
