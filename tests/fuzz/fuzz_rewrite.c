/* The rewriting passes: they refuse a module with a reason, or give PTX that parses. */
#include "common/coverage_map.h"
#include "common/options.h"
#include "common/sections.h"
#include "instrument/ptx/parse.h"
#include "instrument/rewriter.h"
#include "report/lcov/from_map.h"
#include "tests/fuzz/tools/mutate.h"

#include <ctype.h>

static void check_ptx(Word ptx) {
    Message problem = {0};
    PtxModule *module = ptx_parse(ptx.start, ptx.length, &problem);
    if (!module)
        fprintf(stderr, "%.*s\n%s\n", (int)ptx.length, ptx.start, problem.text);
    REQUIRE(module);
    ptx_release(module);
}

static void read_map(Word map) {
    char *text = strndup(map.start, map.length);
    json_t *sources = json_object();
    sources_add_map(sources, text, NULL, NULL);
    json_decref(sources);
    free(text);
}

/* A digit before the PTX gives the bits of the checks. With none, all passes run. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const int all = DEEP_CHECK_BOUNDS | DEEP_CHECK_UNINIT | DEEP_CHECK_RACES;
    bool has_digit = size && isdigit(data[0]);
    int checks = has_digit ? data[0] & all : all;
    json_t *registers = json_pack("{si}", "*", 32);
    RewriteOrder order = {.image = {data + has_digit, size - has_digit},
                          .architectures = {90},
                          .architecture_count = 1,
                          .checks = checks,
                          .counts_lines = !has_digit || !checks,
                          .registers = registers};
    size_t length;
    char *result = rewriter_run(&order, &length);
    Word sections = {result, length};
    Word refusal = sections_find(sections, "refusal");
    if (!refusal.length)
        check_ptx(sections_find(sections, "ptx"));
    Word map = sections_find(sections, COVERAGE_MAP_SECTION);
    if (map.start)
        read_map(map);
    free(result);
    json_decref(registers);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    return mutate_text(data, size, capacity, seed);
}
