#include "report/launch_stub.h"

#include <stdlib.h>
#include <string.h>

#include "common/spelling.h"
#include "report/text.h"
#include "symbolize/demangle.h"

static const char DEVICE_STUB[] = "__device_stub_";
static const char WRAPPER[] = "__wrapper__device_stub_";
static const char ANONYMOUS[] = "(anonymous namespace)";

/* "fill" of "ns::fill<int>(int*)". */
static Word identifier_of(const char *function) {
    for (;;) {
        size_t length =
            text_starts_with(function, ANONYMOUS) ? strlen(ANONYMOUS) : strcspn(function, ":<(");
        if (!text_starts_with(function + length, "::"))
            return (Word){function, length};
        function += length + 2;
    }
}

static bool same_identifier(const char *function, const char *other) {
    Word first = identifier_of(function);
    Word second = identifier_of(other);
    return first.length == second.length && memcmp(first.start, second.start, first.length) == 0;
}

static bool has_parameters(const char *function) {
    return *function && function[strlen(function) - 1] == ')';
}

bool is_device_stub(const char *function) {
    const char *name = function ? identifier_of(function).start : NULL;
    return text_starts_with(name, DEVICE_STUB) || text_starts_with(name, WRAPPER);
}

/* A user's launcher often shares the kernel's identifier, so whole names are compared where there
 * are any. Debug information gives no parameters for a C function or an inlined static one. */
bool is_named_like_kernel(const char *function, const char *kernel) {
    if (!function || !kernel)
        return false;
    if (has_parameters(function))
        return strcmp(function, kernel) == 0;
    return same_identifier(function, kernel);
}

bool is_host_stub_of(const char *function, const char *callee) {
    if (!function || !callee || !is_device_stub(callee))
        return false;
    Word stub = identifier_of(callee);
    if (text_starts_with(stub.start, WRAPPER))
        return same_identifier(function, stub.start + strlen(WRAPPER));
    char *symbol = strndup(stub.start + strlen(DEVICE_STUB), stub.length - strlen(DEVICE_STUB));
    char *kernel = symbol ? demangle(symbol) : NULL;
    bool matches = is_named_like_kernel(function, kernel);
    free(kernel);
    free(symbol);
    return matches;
}
