#include "shim/api/call.h"

#include "shim/base/text.h"

#include <stdio.h>
#include <string.h>

const void *call_bytes(const Call *call, const ApiMember *parameter) {
    return call_word(call, parameter->place);
}

uint64_t call_value(const Call *call, const ApiMember *parameter) {
    uint64_t word = *(const uint64_t *)call_bytes(call, parameter);
    return parameter->size < 8 ? word & ((UINT64_C(1) << 8 * parameter->size) - 1) : word;
}

const ApiMember *call_parameter(const Call *call, Role role) {
    for (size_t i = 0; i < ROLE_LIMIT; i++)
        if (call->operation->roles[i] == role)
            return &call->function->parameters[i];
    return NULL;
}

const ApiMember *call_parameter_named(const Call *call, const char *name) {
    for (const ApiMember *parameter = call->function->parameters; parameter->name; parameter++)
        if (strcmp(parameter->name, name) == 0)
            return parameter;
    return NULL;
}

uint64_t call_get(const Call *call, Role role) {
    const ApiMember *parameter = call_parameter(call, role);
    return parameter ? call_value(call, parameter) : 0;
}

uint64_t call_output(const Call *call, Role role) {
    const void *place = (const void *)call_get(call, role);
    uint64_t value = 0;
    if (place)
        memcpy(&value, place, sizeof value);
    return value;
}

uint64_t call_stream(const Call *call) {
    const ApiMember *parameter = call->function->parameters;
    while (parameter->name && parameter->kind != API_STREAM)
        parameter++;
    uint64_t stream = parameter->name ? call_value(call, parameter) : 0;
    if (stream)
        return stream;
    return call->per_thread ? STREAM_PER_THREAD : STREAM_LEGACY;
}

uint64_t launch_stream(const Call *call) {
    const LaunchConfig *config = (const LaunchConfig *)call_get(call, ROLE_PARAMS);
    return config && config->stream ? config->stream : call_stream(call);
}

bool call_ends_context(const Call *call) {
    OperationKind kind = call->operation->kind;
    return kind == OP_DESTROY_CONTEXT || kind == OP_RESET_DEVICE || kind == OP_RELEASE_DEVICE ||
           kind == OP_DETACH_CONTEXT;
}

bool call_is_named(const Call *call, const char *name) {
    return strcmp(call->function->name, name) == 0;
}

bool call_moves_data(const Call *call) {
    const char *name = call->function->name;
    return starts_with(name, "cuMemcpy") || starts_with(name, "cuMemset");
}

bool call_is_async(const Call *call) {
    return strstr(call->function->name, "Async");
}

CallName function_name(const ApiFunction *function) {
    const char *name = function->name;
    /* What nvcc generates for <<<>>> is a launch to the user. */
    if (strstr(name, "__cudaLaunchKernel"))
        name = "cudaLaunchKernel";
    size_t length = strspn(name, "_");
    length += strcspn(name + length, "_");
    CallName result;
    snprintf(result.text, sizeof result.text, "%.*s", (int)length, name);
    return result;
}

CallName call_name(const Call *call) {
    const ApiFunction *function = call->root->function;
    return strcmp(function->name, "__cudaGetKernel") == 0 ? (CallName){"the launch"}
                                                          : function_name(function);
}
