/* GPU core dumps, with the cubins in them, as the library and the helper read them. */
#include "report/dump_reply.h"
#include "report/text.h"
#include "shim/state/dump_layout.h"
#include "tests/fuzz/tools/mutate.h"

#include <jansson.h>

/* The library splits the reply into lines, and copies the object into its own JSON. */
static void check_line(const char *line) {
    static const char *const others[] = {"kernel ", "grid ", "block ", "arguments ", NULL};
    if (!*line || text_starts_with_any(line, others))
        return;
    REQUIRE(text_starts_with(line, "device "));
    json_t *device = json_loads(line + strlen("device "), 0, NULL);
    REQUIRE(json_is_array(json_object_get(device, "stack")));
    json_decref(device);
}

static bool has_reply(bool is_hang) {
    Output reply;
    bool is_of_use = dump_reply_write(INPUT_PATH, is_hang, output_start(&reply));
    for (char *rest = output_end(&reply); is_of_use && rest;)
        check_line(strsep(&rest, "\n"));
    free(reply.text);
    return is_of_use;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    int file = input_file(data, size);
    dump_layout_exception(file);
    uint64_t end = dump_layout_end(file);
    /* The library does not go on waiting for a dump that the helper can use. */
    bool of_fault = has_reply(false), of_hang = has_reply(true);
    REQUIRE(!(of_fault || of_hang) || (end && end <= size));
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    return mutate_elf(data, size, capacity, seed);
}
