/* Suppression files, and the rules that are written for a finding. */
#include "report/record.h"
#include "report/rule_match.h"
#include "report/rule_writer.h"
#include "tests/fuzz/tools/mutate.h"

/* Its frame's function and file are both `name`. */
static json_t *finding_in(const char *name) {
    json_t *finding = json_loads("{\"type\":\"finding\",\"id\":\"leak\",\"message\":\"a "
                                 "leak\",\"modules\":[{\"path\":\"/a\"}],"
                                 "\"call\":{\"name\":\"cudaMalloc\",\"result\":\"cudaSuccess\"},"
                                 "\"kernel\":{\"symbol\":\"_Z6reducev\",\"name\":\"reduce()\"},"
                                 "\"stack\":[{\"line\":7},{\"module\":0,\"offset\":\"0x10\"}]}",
                                 0, NULL);
    json_t *frame = json_array_get(finding_stack(finding, 0), 0);
    record_set_text(frame, "function", name);
    record_set_text(frame, "file", name);
    return finding;
}

static size_t count_matches(const json_t *finding, size_t *problem_count) {
    RuleFile file;
    bool is_read = rule_file_read(&file, INPUT_PATH);
    *problem_count = json_array_size(file.problems);
    REQUIRE(is_read || *problem_count == 1);
    json_t *used = rules_matching(&file, finding), *unused = rule_file_unused(&file, used);
    size_t count = json_array_size(used);
    REQUIRE(count + json_array_size(unused) == file.count);
    json_decref(unused);
    json_decref(used);
    rule_file_release(&file);
    return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    size_t problem_count;
    json_t *finding = finding_in("legacy::solve(int)");
    input_file(data, size);
    count_matches(finding, &problem_count);
    json_decref(finding);

    /* Whatever a function is called, the rule that is written for it silences it. */
    char *name = input_text(data, size);
    finding = finding_in(name);
    input_file("", 0);
    REQUIRE(rule_append(INPUT_PATH, finding, NULL));
    REQUIRE(count_matches(finding, &problem_count) == 1 && !problem_count);
    json_decref(finding);
    free(name);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    return mutate_text(data, size, capacity, seed);
}
