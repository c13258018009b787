/* Host debug information: ranges, scopes, names, lines and tail calls. */
#include "symbolize/binary_parts.h"
#include "symbolize/symbolize.h"
#include "tests/fuzz/tools/mutate.h"

enum {
    FUNCTION_LIMIT = 16,
    STEPS = 8,
    FRAME_LIMIT = 8
};

static void look_up(Binary *binary, uint64_t address, uint64_t callee) {
    SourceFrame frames[FRAME_LIMIT];
    size_t count = binary_symbolize(binary, address, frames, FRAME_LIMIT);
    REQUIRE(count <= FRAME_LIMIT);
    for (size_t i = 0; i < count; i++)
        REQUIRE(!frames[i].line || frames[i].file);
    REQUIRE(binary_tail_calls(binary, address, binary, callee).count <= TAIL_CALLS_MAX);
    REQUIRE(binary_tail_calls_to_cuda(binary, address, NULL).count <= TAIL_CALLS_MAX);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    input_file(data, size);
    Symbolizer *symbolizer = symbolizer_create();
    Binary *binary = symbolizer_open(symbolizer, INPUT_PATH, NULL);
    Spans functions = binary ? binary_parts(binary).symbols->functions : (Spans){0};
    for (size_t i = 0; i < functions.count && i < FUNCTION_LIMIT; i++) {
        Span function = functions.items[i];
        for (uint64_t step = 0; step < STEPS; step++)
            look_up(binary, function.start + (function.end - function.start) / STEPS * step,
                    functions.items[step % functions.count].start);
    }
    symbolizer_destroy(symbolizer);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    return mutate_elf(data, size, capacity, seed);
}
