#include "common/sizes.h"
#include "tests/unit/unit.h"

#include <inttypes.h>

static bool parses(const char *list, Sizes *sizes) {
    Message problem = {0};
    bool parsed = sizes_parse(sizes, word_of(list), &problem);
    CHECK_FOR(list, parsed == (problem.length == 0));
    return parsed;
}

static void test_spellings(void) {
    static const char *const SAME[] = {"2097152",    "2M",    "2m",   "2MB",     "2 MiB",
                                       "2048k",      "2M-2M", "02mb", "1M , 2M", "2097152 bytes",
                                       "2097152,512"};
    for (size_t i = 0; i < COUNT(SAME); i++) {
        Sizes sizes;
        CHECK_FOR(SAME[i], parses(SAME[i], &sizes) && sizes_hold(&sizes, 2 << 20));
        CHECK_FOR(SAME[i],
                  !sizes_hold(&sizes, (2 << 20) - 1) && !sizes_hold(&sizes, (2 << 20) + 1));
    }
}

static void test_open_ends(void) {
    Sizes sizes;
    CHECK(parses("-1K,1G-", &sizes));
    CHECK(sizes_hold(&sizes, 1) && sizes_hold(&sizes, 1024) && !sizes_hold(&sizes, 1025));
    CHECK(!sizes_hold(&sizes, (1 << 30) - 1) && sizes_hold(&sizes, UINT64_MAX));
}

static void test_wrong_list_changes_nothing(void) {
    static const char *const WRONG[] = {
        "-",   ",",     "1,",    ",1",    "1,,2", "M",         "1.5M",      "2X",
        "2-1", "1-2-3", "1-2M-", "0x100", "1 2",  "16777216T", "2,097,152", "18446744073709551616"};
    Sizes sizes;
    CHECK(parses("7", &sizes));
    for (size_t i = 0; i < COUNT(WRONG); i++)
        CHECK_FOR(WRONG[i], !parses(WRONG[i], &sizes) && sizes.count == 1 && sizes_hold(&sizes, 7));
}

static void test_lists_up_to_the_limit(void) {
    char list[2048];
    size_t length = 0;
    for (int count = 1; count <= SIZE_RANGE_LIMIT + 1; count++) {
        uint64_t lowest = random_below(1 << 30);
        uint64_t highest = lowest + random_below(1 << 30);
        length += (size_t)snprintf(list + length, sizeof list - length, "%s%" PRIu64 "-%" PRIu64,
                                   length ? ", " : "", lowest, highest);
        Sizes sizes;
        if (count > SIZE_RANGE_LIMIT)
            CHECK(!parses(list, &sizes));
        else
            CHECK(parses(list, &sizes) && sizes_hold(&sizes, lowest) &&
                  sizes_hold(&sizes, highest));
    }
}

int main(void) {
    test_spellings();
    test_open_ends();
    test_wrong_list_changes_nothing();
    test_lists_up_to_the_limit();
    return 0;
}
