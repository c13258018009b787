/* The line tables of CPython's code objects, in both of their forms. */
#include "shim/state/python/line_table.h"
#include "tests/fuzz/tools/fuzz.h"

/* An offset that the first half of a table answers has the same line in the whole, unless a
 * number is cut in two. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    size_t half = size / 2;
    while (half && data[half - 1] & 64)
        half--;
    LineTable whole = {data, data + size, 100}, start = {data, data + half, 100};
    for (unsigned minor = 10; minor <= 11; minor++) {
        for (long offset = -2; offset < 4096; offset += 2 + offset / 2 * (offset > 0)) {
            long line = line_in_table(start, minor, offset);
            long in_whole = line_in_table(whole, minor, offset);
            bool is_cut = minor == 11 && half && data[half - 1] & 128;
            REQUIRE(!line || is_cut || line == in_whole);
        }
    }
    return 0;
}
