/* PTX: what is parsed prints as text that parses to the same, and a refusal has a reason. */
#include "instrument/ptx/link.h"
#include "instrument/ptx/parse.h"
#include "instrument/ptx/print.h"
#include "tests/fuzz/tools/mutate.h"

/* Releases the module. */
static char *printed(PtxModule *module) {
    Output text;
    ptx_print(module, output_start(&text));
    ptx_release(module);
    return output_end(&text);
}

static PtxModule *parsed_again(const char *text) {
    Message problem = {0};
    PtxModule *module = ptx_parse(text, strlen(text), &problem);
    if (!module)
        fprintf(stderr, "%s\n%s\n", text, problem.text);
    REQUIRE(module);
    return module;
}

static void check_round_trip(PtxModule *module, const Message *problem) {
    REQUIRE(module || problem->length);
    if (!module)
        return;
    char *first = printed(module), *second = printed(parsed_again(first));
    if (strcmp(first, second) != 0)
        fprintf(stderr, "%s\n--- became\n%s\n", first, second);
    REQUIRE(strcmp(first, second) == 0);
    free(first);
    free(second);
}

/* Each .version after the first starts another module, to be linked. */
static void link_modules(const char *text) {
    const char *first = strstr(text, ".version");
    const char *second = first ? strstr(first + 1, ".version") : NULL;
    if (!second)
        return;
    char *texts[] = {strndup(text, (size_t)(second - text)), strdup(second)};
    Message reason = {0};
    check_round_trip(ptx_link(texts, 2, &reason), &reason);
    free(texts[0]);
    free(texts[1]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Message problem = {0};
    check_round_trip(ptx_parse((const char *)data, size, &problem), &problem);
    char *text = input_text(data, size);
    link_modules(text);
    free(text);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    return mutate_text(data, size, capacity, seed);
}
