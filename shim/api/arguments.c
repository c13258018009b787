#include "shim/api/arguments.h"

#include "shim/base/peek.h"

#include <inttypes.h>
#include <string.h>

enum {
    LARGEST_STRUCT = 512,
    LONGEST_STRING = 200
};

static uint64_t number_in(const ApiMember *member, const char *bytes) {
    uint64_t value = 0;
    memcpy(&value, bytes, member->size < sizeof value ? member->size : sizeof value);
    return value;
}

/* Copies as much of the struct as the table describes. */
static bool peek_struct(char *copy, const ApiType *type, uint64_t address) {
    size_t size = 0;
    for (const ApiMember *field = type->fields; field->name; field++)
        if (size < (size_t)field->place + field->size)
            size = (size_t)field->place + field->size;
    return size && size <= LARGEST_STRUCT && peek(copy, address, size);
}

static void format_value(Text *text, const ApiMember *member, const char *bytes);

static bool is_zero(const char *bytes, size_t size) {
    while (size && !bytes[size - 1])
        size--;
    return !size;
}

/* As in an initializer, fields that are zero are left out. */
static void format_struct(Text *text, const ApiType *type, const char *bytes) {
    const ApiMember *fields = type->fields;
    if (fields[0].name && strcmp(fields[0].name, "x") == 0 && fields[0].size == 4) {
        for (const ApiMember *field = fields; field->name; field++) {
            text_add(text, field == fields ? "(" : ",");
            format_value(text, field, bytes + field->place);
        }
        text_add(text, ")");
        return;
    }
    const char *separator = "";
    text_add(text, fields[0].name ? "{" : "{...");
    for (const ApiMember *field = fields; field->name; field++) {
        if (field->kind != API_ENUM && is_zero(bytes + field->place, field->size))
            continue;
        text_format(text, "%s%s=", separator, field->name);
        format_value(text, field, bytes + field->place);
        separator = ", ";
    }
    text_add(text, "}");
}

static void format_address(Text *text, uint64_t address) {
    if (address)
        text_format(text, "0x%" PRIx64, address);
    else
        text_add(text, "NULL");
}

static void format_pointer(Text *text, const ApiMember *member, uint64_t address, bool follow) {
    char copy[LARGEST_STRUCT];
    if (member->kind == API_STRING && peek_string(copy, LONGEST_STRING, address))
        text_format(text, "\"%s%s\"", copy, strlen(copy) == LONGEST_STRING - 1 ? "..." : "");
    else if (follow && peek_struct(copy, member->type, address))
        format_struct(text, member->type, copy);
    else
        format_address(text, address);
}

static void format_stream(Text *text, uint64_t stream) {
    static const char *const BUILT_IN[] = {"0", "cudaStreamLegacy", "cudaStreamPerThread"};
    if (stream <= STREAM_PER_THREAD)
        text_add(text, BUILT_IN[stream]);
    else
        format_address(text, stream);
}

static void format_float(Text *text, const ApiMember *member, const char *bytes) {
    float narrow;
    double wide;
    if (member->size == sizeof narrow) {
        memcpy(&narrow, bytes, sizeof narrow);
        wide = narrow;
    } else {
        memcpy(&wide, bytes, sizeof wide);
    }
    text_format(text, "%g", wide);
}

static void format_value(Text *text, const ApiMember *member, const char *bytes) {
    uint64_t value = number_in(member, bytes);
    int unused_bits = member->size < 8 ? 64 - 8 * member->size : 0;
    const char *name = member->kind == API_ENUM ? api_constant_name(member->type, value) : NULL;
    if (name)
        text_add(text, name);
    else if (member->kind == API_ENUM || member->kind == API_SIGNED)
        text_format(text, "%" PRId64, (int64_t)(value << unused_bits) >> unused_bits);
    else if (member->kind == API_UNSIGNED)
        text_format(text, "%" PRIu64, value);
    else if (member->kind == API_FLOAT)
        format_float(text, member, bytes);
    else if (member->kind == API_STRUCT)
        format_struct(text, member->type, bytes);
    else if (member->kind == API_STREAM)
        format_stream(text, value);
    else
        format_pointer(text, member, value, false);
}

void argument_format(Text *text, const Call *call, const ApiMember *parameter) {
    if (parameter->kind == API_STRUCT_POINTER)
        format_pointer(text, parameter, call_value(call, parameter), true);
    else
        format_value(text, parameter, call_bytes(call, parameter));
}

Phrase status_name(const ApiFunction *function, uint32_t status) {
    const char *name = api_status_name(function->layer, status);
    return name ? phrase("%s", name) : phrase("error %" PRIu32, status);
}

static void visit_value(const ApiMember *member, const char *name, const char *bytes,
                        ArgumentVisitor *visit, void *context) {
    if (member->kind == API_ADDRESS || member->kind == API_STREAM || member->kind == API_EVENT)
        visit(name, member->kind, number_in(member, bytes), context);
    if (member->kind == API_STRUCT)
        for (const ApiMember *field = member->type->fields; field->name; field++)
            visit_value(field, name, bytes + field->place, visit, context);
}

void arguments_visit(const Call *call, ArgumentVisitor *visit, void *context) {
    for (const ApiMember *parameter = call->function->parameters; parameter->name; parameter++) {
        char copy[LARGEST_STRUCT];
        visit_value(parameter, parameter->name, call_bytes(call, parameter), visit, context);
        if (parameter->kind != API_STRUCT_POINTER ||
            !peek_struct(copy, parameter->type, call_value(call, parameter)))
            continue;
        for (const ApiMember *field = parameter->type->fields; field->name; field++)
            visit_value(field, field->name, copy + field->place, visit, context);
    }
}
