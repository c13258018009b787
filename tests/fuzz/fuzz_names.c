/* Symbols of C++ and Fortran, and the patterns that name kernels. The input is a line of each. */
#include "common/fortran_name.h"
#include "report/kernel_owner.h"
#include "report/launch_stub.h"
#include "report/rule_match.h"
#include "report/signature.h"
#include "report/text.h"
#include "shim/base/kernel_pattern.h"
#include "shim/base/plain_name.h"
#include "symbolize/demangle.h"
#include "tests/fuzz/tools/fuzz.h"

static void check_signature(const char *symbol) {
    static const char *const owners[] = {"library\n", "lambda\n", "named\n", "untyped\n", NULL};
    static const char *const classes[] = {"pointer\t", "scalar\t", "struct\t", NULL};
    Output reply;
    REQUIRE(signature_write(symbol, output_start(&reply)));
    char *rest = output_end(&reply);
    REQUIRE(text_starts_with_any(rest, owners));
    while (strsep(&rest, "\n") && *rest)
        REQUIRE(text_starts_with_any(rest, classes));
    free(reply.text);
}

static void check_in_library(const char *symbol) {
    FortranName fortran;
    REQUIRE(!fortran_name(symbol, &fortran) || fortran.text[0]);
    may_be_nvfortran_name(symbol);
    REQUIRE(!*symbol || plain_name(symbol).text[0]);
    REQUIRE(strlen(plain_function_name(symbol).text) <= 100);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const uint8_t *end = memchr(data, '\n', size);
    size_t first = end ? (size_t)(end - data) : size;
    char *symbol = input_text(data, first);
    char *pattern = end ? input_text(end + 1, size - first - 1) : strdup(symbol);
    char *name = demangle(symbol);
    REQUIRE(name);
    check_in_library(symbol);
    check_signature(symbol);
    kernel_involves_lambda(name);
    is_host_stub_of(pattern, name);
    is_named_like_kernel(pattern, name);
    Word bare = function_without_parameters(name);
    REQUIRE(is_within((Bytes){(uint8_t *)name, strlen(name)}, bare.start, bare.length));
    kernel_pattern_matches(pattern, symbol, name);
    REQUIRE(!*symbol || kernel_pattern_matches("*", symbol, name));
    free(name);
    free(pattern);
    free(symbol);
    return 0;
}
