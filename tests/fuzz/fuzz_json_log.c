/* JSON logs, through `cudacheck report` and `cudacheck symbolize` in each of their formats. */
#include "cli/report_command.h"
#include "cli/symbolize_command.h"
#include "report/schema.h"
#include "tests/fuzz/tools/mutate.h"

static void check_records(char *text) {
    for (char *rest = text; rest && *rest;) {
        json_t *record = json_loads(strsep(&rest, "\n"), 0, NULL);
        Message problem = {0};
        if (!schema_check(record, &problem))
            fprintf(stderr, "%s\n", problem.text);
        REQUIRE(record && !problem.length);
        json_decref(record);
    }
    free(text);
}

static void check_sarif(char *text) {
    json_t *sarif = json_loads(text, 0, NULL);
    REQUIRE(!*text || json_array_size(json_object_get(sarif, "runs")) == 1);
    json_decref(sarif);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    input_file(data, size);
    int status, other;
    char *text = run_command(report_main, "--format=text", &status);
    REQUIRE(is_printable(text));
    free(text);
    check_records(run_command(report_main, "--format=json", &other));
    REQUIRE(other == status);
    check_sarif(run_command(report_main, "--format=sarif", &other));
    REQUIRE(other == status);
    check_records(run_command(symbolize_main, "--format=json", &status));

    /* Lines that are no records are copied as they are. */
    char *input = input_text(data, size);
    text = run_command(symbolize_main, "--format=text", &status);
    REQUIRE(is_printable(text) || !is_printable(input) || strlen(input) < size);
    free(text);
    free(input);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    return mutate_json(data, size, capacity, seed);
}
