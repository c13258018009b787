/* The line table of a cubin. The input is both .debug_line and .debug_str. */
#include "symbolize/device_lines.h"
#include "tests/fuzz/tools/fuzz.h"

enum {
    LOOKUP_LIMIT = 64
};

static void check_row(const DeviceLines *lines, const DeviceRow *row, Bytes input) {
    const DeviceRow *caller = device_lines_caller(lines, row);
    REQUIRE(row->caller ? caller >= lines->rows && caller < row : !caller);
    const char *symbol = device_lines_symbol(lines, row);
    REQUIRE(!symbol || is_within(input, symbol, strlen(symbol) + 1));
    char *path = device_lines_path(lines, row, row->file);
    REQUIRE(!path || device_lines_file(lines, row, row->file));
    free(path);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Bytes input = {data, size};
    DeviceLines lines = {0};
    device_lines_read(&lines, input, input);
    for (size_t i = 0; i < lines.row_count; i++)
        check_row(&lines, &lines.rows[i], input);
    for (size_t i = 0; i < lines.ranges.count && i < LOOKUP_LIMIT; i++) {
        const DeviceRow *row = device_lines_find(&lines, lines.ranges.items[i].end - 1);
        REQUIRE(!row || (row >= lines.rows && row < lines.rows + lines.row_count));
    }
    device_lines_free(&lines);
    return 0;
}
