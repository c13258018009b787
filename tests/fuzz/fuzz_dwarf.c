/* Host debug information: ranges, scopes, names, lines and tail calls. */
#include "symbolize/binary_parts.h"
#include "symbolize/symbolize.h"
#include "tests/fuzz/tools/mutate.h"

enum {
    FUNCTION_LIMIT = 32,
    BYTE_LIMIT = 400,
    STRIDE = 16,
    FRAME_LIMIT = 8
};

static void look_up(Binary *binary, uint64_t address) {
    SourceFrame frames[FRAME_LIMIT];
    size_t count = binary_symbolize(binary, address, frames, FRAME_LIMIT);
    REQUIRE(count <= FRAME_LIMIT);
    for (size_t i = 0; i < count; i++)
        REQUIRE(!frames[i].line || frames[i].file);
}

/* Any byte may be the last of a call. */
static void walk_function(Binary *binary, Span function, uint64_t callee) {
    for (uint64_t at = 0; at < function.end - function.start && at < BYTE_LIMIT; at++) {
        uint64_t address = function.start + at;
        if (at % STRIDE == 0)
            look_up(binary, address);
        REQUIRE(binary_tail_calls(binary, address, binary, callee).count <= TAIL_CALLS_MAX);
        REQUIRE(binary_tail_calls_to_cuda(binary, address, "cudaFree").count <= TAIL_CALLS_MAX);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    input_file(data, size);
    Symbolizer *symbolizer = symbolizer_create();
    bool is_split = memmem(data, size, ".debug_info.dwo", sizeof ".debug_info.dwo");
    Binary *binary = symbolizer_open(symbolizer, is_split ? "/split" : INPUT_PATH, NULL);
    Spans functions = binary ? binary_parts(binary).symbols->functions : (Spans){0};
    for (size_t i = 0; i < functions.count && i < FUNCTION_LIMIT; i++)
        walk_function(binary, functions.items[i], functions.items[functions.count - 1 - i].start);
    symbolizer_destroy(symbolizer);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    return mutate_elf(data, size, capacity, seed);
}
