#include "report/python_stack.h"

#include <string.h>

#include "report/fold.h"
#include "report/python_packages.h"
#include "report/record.h"
#include "report/text.h"

static const char *const INTERPRETER_FUNCTIONS[] = {"_PyEval_",  "PyEval_",      "_PyObject_",
                                                    "PyObject_", "_PyFunction_", NULL};
static const char *const BINDING_FUNCTIONS[] = {
    "pybind11::", "nanobind::", "c10::", "at::", "torch::", "xla::", "ffi_call", "__Pyx_", NULL};
static const char AUTOGRAD_NODES[] = "torch::autograd::generated::";

json_t *python_stack_take(json_t *stack) {
    json_t *python = NULL;
    for (size_t i = 0; i < json_array_size(stack);) {
        json_t *frame = json_array_get(stack, i);
        if (frame_is_python(frame) && !python)
            python = json_array();
        if (frame_is_python(frame) && json_array_append(python, frame) == 0)
            json_array_remove(stack, i);
        else
            i++;
    }
    return python;
}

static const char *module_of(const json_t *finding, const json_t *frame) {
    return record_text(frame_module(finding, frame), "path");
}

/* A program that embeds the interpreter shows it only by its functions' names. */
static size_t first_of_interpreter(const json_t *finding, const json_t *stack) {
    size_t index = 0;
    for (const json_t *frame; (frame = json_array_get(stack, index)); index++)
        if (module_is_interpreter(module_of(finding, frame)) ||
            text_starts_with_any(record_text(frame, "function"), INTERPRETER_FUNCTIONS))
            break;
    return index;
}

void python_stack_cut(const json_t *finding, json_t *stack) {
    size_t size = first_of_interpreter(finding, stack);
    while (json_array_size(stack) > size)
        json_array_remove(stack, json_array_size(stack) - 1);
}

void python_stack_insert(const json_t *finding, json_t *stack, json_t *python) {
    size_t place = first_of_interpreter(finding, stack);
    for (size_t i = 0; i < json_array_size(python); i++)
        json_array_insert(stack, place + i, json_array_get(python, i));
}

/* Code outside any module is a trampoline, or was compiled by the framework. */
static bool is_users_native(const json_t *finding, const json_t *frame) {
    const char *module = module_of(finding, frame);
    return (module ? !module_is_framework(module) : frame_has_line(frame)) &&
           !text_starts_with_any(record_text(frame, "function"), BINDING_FUNCTIONS) &&
           !file_is_framework(record_text(frame, "file"));
}

/* The node's name is all that says which operation's gradient this is. */
static void explain_backward(json_t *finding, const json_t *stack) {
    const char *node = NULL;
    bool in_backward = false;
    for (size_t i = 0; i < json_array_size(stack); i++) {
        const char *function = record_text(json_array_get(stack, i), "function");
        in_backward |= text_starts_with(function, "torch::autograd::Engine::thread_");
        if (text_starts_with(function, AUTOGRAD_NODES) && strstr(function, "::apply("))
            node = function + strlen(AUTOGRAD_NODES);
    }
    if (!in_backward)
        return;
    if (!json_object_get(finding, "details"))
        json_object_set_new(finding, "details", json_array());
    json_array_insert_new(
        json_object_get(finding, "details"), 0,
        json_sprintf("this is in PyTorch's backward pass%s%.*s; the Python line is where the "
                     "latest pass began",
                     node ? ", in " : "", node ? (int)strcspn(node, ":") : 0, node ? node : ""));
}

static void fold_native(const json_t *finding, json_t *stack) {
    python_stack_cut(finding, stack);
    for (size_t i = json_array_size(stack); i-- > 0;)
        if (!is_users_native(finding, json_array_get(stack, i)))
            json_array_remove(stack, i);
    /* An empty frame stands for the Python ones, since a stack with none of the user's stays. */
    if (json_array_append_new(stack, json_object()) != 0)
        return;
    fold_stack(finding, stack);
    json_array_remove(stack, json_array_size(stack) - 1);
}

static void fold_python(json_t *python) {
    size_t users = 0;
    for (size_t i = 0; i < json_array_size(python); i++)
        users += !file_is_framework(record_text(json_array_get(python, i), "file"));
    for (size_t i = json_array_size(python); users && i-- > 0;)
        if (file_is_framework(record_text(json_array_get(python, i), "file")))
            json_array_remove(python, i);
}

void python_stack_fold(json_t *finding, json_t *stack, json_t *python) {
    if (stack == finding_stack(finding, 0))
        explain_backward(finding, stack);
    fold_native(finding, stack);
    fold_python(python);
    json_array_extend(stack, python);
}
