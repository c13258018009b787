#include "report/resolve.h"

#include <inttypes.h>

#include "report/fold.h"
#include "report/kernel_name.h"
#include "report/python_stack.h"
#include "report/quote.h"
#include "report/record.h"

/* Thrust inlines several dozen calls into one address. */
enum {
    DEEPEST_INLINING = 256
};

static json_t *describe_frame(json_t *address, const SourceFrame *source, bool inlined) {
    json_t *frame = json_copy(address);
    frame_describe(frame, source, inlined);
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

/* `callee` is NULL when `frame` called CUDA: the function `call`, or any when that is NULL too. */
static TailCalls find_tail_calls(Binary *binary, const json_t *frame, Binary *callee_binary,
                                 const json_t *callee, const char *call) {
    uint64_t offset, callee_offset;
    if (!binary || !frame_offset(frame, &offset))
        return (TailCalls){0};
    if (!callee)
        return binary_tail_calls_to_cuda(binary, offset, call);
    if (!callee_binary || !frame_offset(callee, &callee_offset))
        return (TailCalls){0};
    return binary_tail_calls(binary, offset, callee_binary, callee_offset);
}

static void append_tail_calls(json_t *frames, Binary *binary, const json_t *caller,
                              const TailCalls *calls) {
    for (size_t i = 0; i < calls->count; i++) {
        char offset[sizeof "0x" + 2 * sizeof(uint64_t)];
        snprintf(offset, sizeof offset, "0x%" PRIx64, calls->addresses[i]);
        json_t *frame = json_pack("{sOsssb}", "module", json_object_get(caller, "module"), "offset",
                                  offset, "tail_call", true);
        if (frame)
            append_symbolized(frames, binary, frame);
        json_decref(frame);
    }
}

static void symbolize_stack(Binaries *binaries, const json_t *finding, json_t *stack,
                            const char *call) {
    json_t *frames = json_array();
    if (!frames)
        return;
    const json_t *callee = NULL;
    Binary *callee_binary = NULL;
    for (size_t i = 0; i < json_array_size(stack); i++) {
        json_t *frame = json_array_get(stack, i);
        if (fold_is_checker(finding, frame)) {
            callee = NULL;
            continue;
        }
        Binary *binary = binaries_find(binaries, frame_module(finding, frame));
        if (is_resolved(frame, callee)) {
            json_array_append(frames, frame);
        } else {
            TailCalls calls = find_tail_calls(binary, frame, callee_binary, callee, call);
            append_tail_calls(frames, binary, frame, &calls);
            append_symbolized(frames, binary, frame);
        }
        if (fold_is_main(json_array_get(frames, json_array_size(frames) - 1)))
            break;
        callee = frame;
        callee_binary = binary;
        call = NULL;
    }
    json_array_clear(stack);
    json_array_extend(stack, frames);
    json_decref(frames);
}

static void resolve_stack(Binaries *binaries, json_t *finding, json_t *stack, const char *call) {
    bool in_full = json_is_true(json_object_get(finding, "full_stacks"));
    json_t *python = python_stack_take(stack);
    if (python && !in_full)
        python_stack_cut(finding, stack);
    symbolize_stack(binaries, finding, stack, call);
    if (python && in_full)
        python_stack_insert(finding, stack, python);
    else if (python)
        python_stack_fold(finding, stack, python);
    else if (!in_full)
        fold_stack(finding, stack);
    quote_first_of_python(binaries, finding, stack);
    json_decref(python);
}

void resolve_related_stack(Binaries *binaries, json_t *finding, json_t *stack) {
    name_kernel(binaries, finding);
    resolve_stack(binaries, finding, stack, NULL);
}

void resolve_without_folding(Binaries *binaries, json_t *finding) {
    const char *call = record_text(json_object_get(finding, "call"), "name");
    name_kernel(binaries, finding);
    json_t *stack = finding_stack(finding, 0);
    json_t *python = python_stack_take(stack);
    symbolize_stack(binaries, finding, stack, finding_blames_launch(finding) ? NULL : call);
    json_array_extend(stack, python);
    json_decref(python);
}

void resolve_finding(Binaries *binaries, json_t *finding) {
    const char *call = record_text(json_object_get(finding, "call"), "name");
    name_kernel(binaries, finding);
    resolve_stack(binaries, finding, finding_stack(finding, 0),
                  finding_blames_launch(finding) ? NULL : call);
    quote_first(binaries, finding, finding_stack(finding, 0));
    quote_first(binaries, finding, finding_device_stack(finding));
    quote_first(binaries, finding, finding_earlier_stack(finding));
    for (size_t i = 1; finding_stack(finding, i); i++)
        resolve_stack(binaries, finding, finding_stack(finding, i), NULL);
}
