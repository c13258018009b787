/* Options, as variables and as flags: one a line, with no prefix. */
#include "cli/flag.h"
#include "common/option_value.h"
#include "common/option_variables.h"
#include "tests/fuzz/tools/mutate.h"

static void check_complaint(const char *line, void *context) {
    (void)context;
    REQUIRE(*line && is_printable(line) && !strchr(line, '\n'));
}

static bool are_same(const Options *options, const Options *other) {
    return memcmp((const char *)options, (const char *)other, sizeof *options) == 0;
}

static void check_value(const Options *options, const Option *option) {
    const void *field = (const char *)options + option->offset;
    if (option->kind == OPTION_KIND_NUMBER)
        REQUIRE(*(const int *)field >= option->lowest && *(const int *)field <= option->highest);
    if (option->kind == OPTION_KIND_CHOICE)
        REQUIRE(word_in_list(option->choices, *(const int *)field).start);
    const Sizes *sizes = option->kind == OPTION_KIND_SIZES ? field : NULL;
    for (size_t i = 0; sizes && i < sizes->count; i++)
        REQUIRE(i < SIZE_RANGE_LIMIT && sizes_hold(sizes, sizes->ranges[i].lowest));
}

/* A wrong value changes nothing, and a flag means what its variable means. */
static void read_setting(Options *options, const char *setting) {
    static Options by_flag;
    memcpy(&by_flag, options, sizeof by_flag);
    char *variable, *argument;
    REQUIRE(asprintf(&variable, OPTION_PREFIX "%s", setting) > 0);
    REQUIRE(asprintf(&argument, "--%s", setting) > 0);
    bool is_wrong =
        options_read_environment(options, (char *[]){variable, NULL}, check_complaint, NULL);
    REQUIRE(!is_wrong || are_same(options, &by_flag));
    Flag flag;
    const Option *option = flag_parse(argument, &flag) ? option_named(flag.name) : NULL;
    Word value = word_trim(word_of(option && flag.value ? flag.value : ""));
    if (option && value.length) {
        REQUIRE(option_set(&by_flag, option, value, SPELL_AS_FLAG, &(Message){0}) == !is_wrong);
        REQUIRE(are_same(options, &by_flag));
        if (!is_wrong)
            check_value(options, option);
    }
    free(argument);
    free(variable);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static Options options;
    options_set_defaults(&options);
    char *text = input_text(data, size);
    for (char *rest = text; rest;)
        read_setting(&options, strsep(&rest, "\n"));
    free(text);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    return mutate_text(data, size, capacity, seed);
}
