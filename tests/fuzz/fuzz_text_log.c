/* Text logs, through `cudacheck symbolize`. */
#include "cli/symbolize_command.h"
#include "tests/fuzz/tools/mutate.h"

#define LAST_LINE "the program's own line\n"

/* A line that belongs to no report comes out as it went in, whatever stands before it. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Output log;
    fwrite(data, 1, size, output_start(&log));
    fputs("\n" LAST_LINE, log.file);
    output_end(&log);
    input_file(log.text, log.size);
    int status;
    char *text = run_command(symbolize_main, "--format=text", &status);
    size_t length = strlen(text), last = strlen(LAST_LINE);
    REQUIRE(status || (length >= last && strcmp(text + length - last, LAST_LINE) == 0));
    free(text);
    free(log.text);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    return mutate_text(data, size, capacity, seed);
}
