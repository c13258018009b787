#include "report/device_stack.h"

#include "report/fold.h"
#include "report/record.h"

enum {
    CALLS_MAX = 64
};

static void append_frame(void *stack, const SourceFrame *source, bool inlined) {
    json_t *frame = json_object();
    frame_describe(frame, source, inlined);
    json_array_append_new(stack, frame);
}

json_t *device_frames_at(const Grid *grid, uint64_t address) {
    json_t *stack = json_array();
    cubin_symbolize(grid->cubin, address, append_frame, stack);
    fold_device_stack(stack);
    return stack;
}

/* The instruction that made a call. After a jump to nowhere, the driver gives the return address as
 * an offset in the kernel. */
static uint64_t call_before(const Grid *grid, uint64_t return_address) {
    uint64_t address = return_address - 1;
    bool is_offset = return_address && !cubin_function_start(grid->cubin, address) &&
                     cubin_function_start(grid->cubin, grid->entry + address) == grid->entry;
    return is_offset ? grid->entry + address : address;
}

/* A lane runs on after an error, and may have made a call or returned from one. `chain` is where it
 * is now, then its calls; the result is the first of those that led to `address` too. */
static size_t first_caller(const Cubin *cubin, uint64_t address, const uint64_t *chain,
                           size_t count) {
    uint64_t function = cubin_function_start(cubin, address);
    for (size_t i = 0; i < count; i++) {
        if (cubin_function_start(cubin, chain[i]) == function)
            return i + 1;
    }
    return function ? count : 0;
}

static void append_kernel(json_t *stack, const Grid *grid) {
    json_t *frames = json_array();
    cubin_symbolize(grid->cubin, grid->entry, append_frame, frames);
    const json_t *kernel = json_array_get(frames, json_array_size(frames) - 1);
    if (record_text(kernel, "function"))
        append_frame(stack, &(SourceFrame){.function = record_text(kernel, "function")}, false);
    json_decref(frames);
}

json_t *device_stack(const ElfFile *dump, const Grid *grid, const Warp *warp, uint64_t address) {
    uint64_t chain[1 + CALLS_MAX] = {warp->pc};
    size_t count = 1 + dump_backtrace(dump, warp, chain + 1, CALLS_MAX);
    for (size_t i = 1; i < count; i++)
        chain[i] = call_before(grid, chain[i]);

    json_t *stack = json_array();
    cubin_symbolize(grid->cubin, address, append_frame, stack);
    bool has_kernel = cubin_function_start(grid->cubin, address) == grid->entry;
    for (size_t i = first_caller(grid->cubin, address, chain, count); i < count && !has_kernel;
         i++) {
        cubin_symbolize(grid->cubin, chain[i], append_frame, stack);
        has_kernel = cubin_function_start(grid->cubin, chain[i]) == grid->entry;
    }
    if (!has_kernel)
        append_kernel(stack, grid);
    fold_device_stack(stack);
    return stack;
}
