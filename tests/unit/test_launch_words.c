/* A launch is read from fixed argument words, which must be those that the headers give. */
#include "shim/state/launch.h"
#include "tests/unit/calls.h"

static uint64_t *word_for(uint64_t *words, const char *function, const char *name) {
    const ApiMember *parameter = call_parameter_named(CALL(function, 0), name);
    return parameter ? &words[parameter->place] : NULL;
}

static void check_function(const char *function) {
    static const char *const SIZES[] = {"gridDimX",  "gridDimY",  "gridDimZ",
                                        "blockDimX", "blockDimY", "blockDimZ"};
    uint64_t argument = 77;
    size_t size = sizeof argument;
    uint64_t extra[] = {EXTRA_BUFFER, (uint64_t)&argument, EXTRA_BUFFER_SIZE, (uint64_t)&size,
                        EXTRA_END};
    LaunchConfig config = {.grid = {2, 3, 4}, .block = {5, 6, 7}, .stream = 0x5000};
    uint64_t words[WORD_LIMIT] = {0};
    if (word_for(words, function, "config")) {
        *word_for(words, function, "config") = (uint64_t)&config;
    } else {
        for (size_t i = 0; i < COUNT(SIZES); i++)
            *word_for(words, function, SIZES[i]) = i + 2;
        *word_for(words, function, "hStream") = config.stream;
    }
    /* What lies past a cooperative launch's arguments is not its own. */
    uint64_t *takes_extra = word_for(words, function, "extra");
    *(takes_extra ? takes_extra : word_for(words, function, "kernelParams") + 1) = (uint64_t)extra;
    const Work *work = launch_read(call_of(function, words));
    CHECK_FOR(function, work && work->stream == config.stream);
    CHECK_FOR(function, memcmp(work->grid, config.grid, sizeof work->grid) == 0);
    CHECK_FOR(function, memcmp(work->block, config.block, sizeof work->block) == 0);
    CHECK_FOR(function, work_word(work, 0) == (takes_extra ? argument : 0));
}

int main(void) {
    size_t checked = 0;
    for (const Operation *operation = operations(); operation->names; operation++) {
        char name[64];
        if (operation->kind == OP_LAUNCH && sscanf(operation->names, "%63s", name) == 1 &&
            api_function(name, API_NEWEST)->layer == LAYER_DRIVER) {
            check_function(name);
            checked++;
        }
    }
    CHECK(checked >= 3);
    return 0;
}
