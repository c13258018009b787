/* lcov files: what is read and written reads back the same, and makes a printable table. */
#include "report/lcov/extents.h"
#include "report/lcov/headings.h"
#include "report/lcov/read.h"
#include "report/lcov/table.h"
#include "tests/fuzz/tools/mutate.h"

/* NULL when it is refused. */
static json_t *sources_in(const void *text, size_t size, FILE *foreign) {
    FILE *in = fmemopen((void *)text, size, "r");
    json_t *sources = json_object();
    Message problem = {0};
    bool is_read = tracefile_read(in, sources, foreign, &problem);
    REQUIRE(is_read == !problem.length);
    fclose(in);
    if (!is_read)
        json_decref(sources);
    return is_read ? sources : NULL;
}

static char *written(const json_t *sources) {
    Output text;
    tracefile_write(sources, output_start(&text));
    return output_end(&text);
}

/* In FN:LINE,NAME, one that starts with a number and a comma would be read as a last line. */
static bool has_ambiguous_name(json_t *sources) {
    const char *path, *name;
    json_t *source, *function;
    json_object_foreach(sources, path, source) {
        json_object_foreach(json_object_get(source, "functions"), name, function) {
            const char *rest = name + strspn(name, "0123456789");
            if (rest[0] == ',' && rest[1])
                return true;
        }
    }
    return false;
}

static void check_round_trip(const json_t *sources) {
    char *first = written(sources);
    Output foreign;
    json_t *again = sources_in(first, strlen(first), output_start(&foreign));
    REQUIRE(again && !*output_end(&foreign));
    char *second = written(again);
    REQUIRE(strcmp(first, second) == 0);
    json_decref(again);
    free(foreign.text);
    free(second);
    free(first);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    json_t *sources = sources_in(data, size, NULL), *source;
    if (!sources)
        return 0;
    if (!has_ambiguous_name(sources))
        check_round_trip(sources);
    Output table;
    coverage_table_write(sources, "/src", output_start(&table));
    REQUIRE(is_printable(output_end(&table)));
    free(table.text);
    const char *path;
    json_object_foreach(sources, path, source) {
        char *text = input_text(data, size);
        headings_find(source, text);
        extents_reconcile(source);
        free(text);
    }
    json_decref(sources);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    return mutate_text(data, size, capacity, seed);
}
