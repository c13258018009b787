/* Makes a Call from its argument words, laid out as the dispatcher finds them: six integer
 * registers, two floating-point ones, then the stack. */
#ifndef CUDACHECK_TESTS_UNIT_CALLS_H
#define CUDACHECK_TESTS_UNIT_CALLS_H

#include "shim/api/call.h"
#include "tests/unit/unit.h"

enum {
    STACK = REGISTER_WORDS,
    WORD_LIMIT = STACK + 8
};

/* It lasts until the next one is made. */
#define CALL(name, ...) call_of(name, (const uint64_t[WORD_LIMIT]){__VA_ARGS__})

static inline Call *call_of(const char *name, const uint64_t *words) {
    static uint64_t registers[REGISTER_WORDS];
    static uint64_t stack[1 + WORD_LIMIT - STACK];
    static Call call;
    memcpy(registers, words, sizeof registers);
    memcpy(stack + 1, words + STACK, sizeof stack - sizeof *stack);
    call = (Call){.function = api_function(name, API_NEWEST),
                  .registers = registers,
                  .return_slot = stack,
                  .per_thread = strstr(name, "_pt"),
                  .root = &call};
    CHECK_FOR(name, call.function);
    call.operation = operation_of(call.function);
    return &call;
}

#endif
